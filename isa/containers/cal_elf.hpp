#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "isa/containers/elf.hpp"

// The layout of AMD's CAL ELF, which is both a CAL image and the inner file of an OpenCL binary.
namespace vliw5::isa::cal_elf {

constexpr uint16_t machine = 0x7D;
constexpr uint32_t dictionary_segment = 0x70000002;
constexpr size_t most_encodings = 64;
constexpr int uavs = 12;

// One version of a kernel, as IL or as machine code: it owns the segments and sections in its range.
struct Encoding {
  uint32_t machine;  // 1 plus CAL's number for the chip.
  uint32_t type;
  uint32_t offset, size, flags;
  bool owns(uint32_t file_offset) const { return file_offset >= offset && file_offset - offset < size; }
};

constexpr uint32_t pixel_type = 0, compute_type = 4;

enum class Note : uint32_t {
  program_info = 1,
  inputs = 2,
  outputs = 3,
  global_buffers = 9,
  constant_buffers = 10,
  samplers = 11,
  uavs = 16,
  metadata = 0x76,  // Ours: the generation in one word, and then the text of isa/metadata_text.hpp.
};

// Program-info keys. Those for resources are followed by one for each further UAV.
namespace key {
constexpr uint32_t scratch_vectors = 0x80000002, resources = 0xA235, resources_2 = 0xA236;
constexpr uint32_t gprs = 0x80000080, lds_dwords = 0x80000082, stack_entries = 0x80000084;
constexpr uint32_t uncached = 0x80000040, cached_32 = 0x80000050, returned = 0x80000060;
constexpr uint32_t cached_64 = 0x80000090, cached_128 = 0x800000A0;
}  // namespace key

using ProgramInfo = std::map<uint32_t, uint32_t>;

// .data holds 256 float constants, the loop constants and 32 booleans.
constexpr size_t loop_constants_offset = 4096, data_bytes = 4736;

// Each throws InputError for what lies outside the file.
std::vector<Encoding> encodings(const Elf& elf);
std::string_view note_of(const Elf& elf, const Encoding& encoding, Note type);  // Empty if it has none.
const Elf32_Shdr* find_section(const Elf& elf, const Encoding& encoding, std::string_view name);
std::string_view section_of(const Elf& elf, const Encoding& encoding, std::string_view name);
// Empty for IL. The machine number does not tell code from IL.
ProgramInfo program_info(const Elf& elf, const Encoding& encoding);
// The code that AMD's compiler left in an encoding, with what its program info says.
Program amd_program(const Elf& elf, const Encoding& encoding, Generation generation);

}  // namespace vliw5::isa::cal_elf
