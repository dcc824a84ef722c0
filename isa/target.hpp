#pragma once

#include <cstdint>
#include <string>

namespace vliw5::isa {

constexpr int wavefront_lanes = 64;
constexpr int channels = 4;
constexpr int max_slots = 5;
constexpr int t_slot = 4;
constexpr int addressable_gprs = 128;
constexpr int word_bytes = 4, register_bytes = channels * word_bytes;
constexpr int constant_buffers = 16, constants_per_buffer = 4096, loop_constants = 32;
constexpr uint32_t max_group_threads = 1024;

// The encoding of the machine code. RV670 is r600.
enum class Generation : uint8_t { r600, r700, evergreen };

enum class LdsKind : uint8_t {
  none,
  owned,   // R700's: a thread writes only its own area, from fetch clauses.
  banked,  // Evergreen's: any address, from ALU clauses.
};

// What the assembler, the compiler and the loader know of a chip. The defaults are RV670's.
struct Target {
  std::string name = "hd3870";  // For messages.
  Generation generation = Generation::r600;
  int slots = max_slots;
  bool doubles = true;
  bool global_buffer = true;
  bool compute = false;
  LdsKind lds = LdsKind::none;
  int lds_bytes = 0;
  int register_pool = 192;  // 128-bit registers for each lane position of a SIMD.
  int clause_temporaries = 4;
  int stack_entries = 256;
  bool wrap_shifts = true;  // Shift counts use their low five bits.
  bool operator==(const Target&) const = default;
};

}  // namespace vliw5::isa
