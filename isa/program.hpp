#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "isa/images.hpp"
#include "isa/resource.hpp"
#include "isa/target.hpp"

namespace vliw5::isa {

// Decides what the first registers hold at launch.
enum class Stage : uint8_t {
  pixel,    // R0 = (x + 0.5, y + 0.5, 0, 1).
  compute,  // R0.xyz = the thread's id in its group, R1.xyz = the group's id.
  vertex,   // Vertex and geometry programs assemble, but do not run.
  bare,     // One pasted run of bundles: a thread for each row of its register inputs.
};

// Who laid out the kernel's arguments and launch constants.
// Our own is AMD's, but for __constant arguments: they point into global memory, and `target` may be 0 for no buffer.
enum class Convention : uint8_t { none, amd_opencl, llvm, own };

enum class Rounding : uint8_t { nearest_even, up, down, toward_zero };

// Only a chip with Features::float_modes can leave the defaults.
struct FloatMode {
  Rounding single_rounding = Rounding::nearest_even, double_rounding = Rounding::nearest_even;
  bool single_denormals_in = false, single_denormals_out = false;
  bool double_denormals_in = false, double_denormals_out = false;
  bool operator==(const FloatMode&) const = default;
};

// What the driver would put behind a vertex-fetch buffer number. A number without one reads "fcN".
struct FetchBuffer {
  Resource source;
  uint32_t stride_bytes = 16;
  uint8_t element_dwords = 4;  // What a fetch reads when it takes its format from the resource.
  bool cached = true;
  bool operator==(const FetchBuffer&) const = default;
};

// Where the driver's description of a texture says more than its shape does.
enum class TextureKind : uint8_t { array_1d, array_2d, volume };

struct Argument {
  enum class Kind : uint8_t { value, global, constant, local, read_image, write_image, sampler };
  std::string name;
  Kind kind = Kind::value;
  uint8_t constant_buffer = 1;  // Where the value or pointer goes.
  uint32_t offset_bytes = 0;
  uint32_t size_bytes = 4;
  // The UAV that a global pointer points into, the constant buffer of a constant one, or the number of the texture, the
  // typed UAV or the sampler.
  uint8_t target = 0;
  std::string type;  // AMD's word for a value, a texel or what is pointed at: "i32", "float". Empty if unknown.
  std::string source_type, qualifiers;  // As the source has them, if it is known: "float4*", "restrict const".
  ImageType image_type{};

  bool is_image() const { return kind == Kind::read_image || kind == Kind::write_image; }
  bool operator==(const Argument&) const = default;
};

// A name in a shader's source, and where a launch puts what is given under it.
struct Variable {
  enum class Kind : uint8_t { buffer, texture, constants, member, varying, size, counter, sampler, output };
  struct Axis {
    uint32_t count = 0, stride_bytes = 0;  // With a count of 0, the launch's array gives the length.
    bool operator==(const Axis&) const = default;
  };
  std::string name;
  Kind kind = Kind::buffer;
  std::string port;  // The launch's own name, such as "uav0" or "cb1". Empty if the code does not use the variable.
  std::string type;  // Of its numbers, such as "float32". Empty if they differ.
  uint32_t offset_bytes = 0;
  std::vector<Axis> axes;  // Where its numbers lie from there, outermost first.
  ImageType image_type{};
  bool operator==(const Variable&) const = default;
};

// How the buffer of printf is parted (isa/launch_constants.hpp).
enum class Printing : uint8_t { none, shared, by_thread };

struct LoopConstant {
  uint32_t count = 0;
  int32_t start = 0, step = 0;
  bool operator==(const LoopConstant&) const = default;
};

// What a launch needs beside the code.
struct Metadata {
  std::string name;
  Stage stage = Stage::pixel;
  bool stage_stated = false;         // If it was only inferred, a launch may choose another.
  std::optional<int> gprs;           // Unstated: those that the code reads or fetches into, or the launch binds.
  std::optional<int> stack_entries;  // Unstated: as deep as the code nests.
  int shared_gprs = 0;
  int scratch_vectors = 0;  // 128-bit elements for each thread.
  uint32_t lds_bytes = 0;   // For each group, local arguments aside.
  std::optional<std::array<uint32_t, 3>> group;
  FloatMode float_mode;
  std::map<int, LoopConstant> loop_constants;  // Defaults; a launch may override them.
  std::map<int, FetchBuffer> fetch_buffers;
  std::map<int, TextureKind> texture_kinds;
  std::set<int> typed_uavs;  // RATs addressed by x, y and z rather than by dword.
  Resource global_space;     // What MEM_EXPORT and MEM_RD_SCATTER reach. R700's one UAV is its global buffer.
  std::map<int, std::vector<uint32_t>> constant_data;  // Constant buffers that the program brings with it.
  // The constant buffer that the launch fills as AMD's OpenCL runtime does: constants 0, 1 and 2 hold the grid, the
  // group and the number of groups.
  std::optional<int> launch_buffer;
  Convention convention = Convention::none;
  std::vector<Argument> arguments;
  std::vector<Variable> variables;
  std::vector<uint32_t> tables;                // __constant variables, in global memory.
  uint32_t thread_memory_bytes = 0;            // Private arrays that lie in global memory.
  std::optional<uint32_t> group_memory_bytes;  // If __local memory lies there, the kernel's own arrays.
  std::optional<uint32_t> largest_group;       // In threads, if the code is wrong for a larger one.
  std::map<int, Sampler> samplers;             // Those that the program defines.
  Printing printing = Printing::none;
  std::string attributes;                    // Of an OpenCL kernel, as its source has them.
  std::map<std::string, std::string> notes;  // Footer keys that mean nothing to us, kept as found.
  bool operator==(const Metadata&) const = default;
};

// Real machine code, and what goes with it.
struct Program {
  Generation generation = Generation::r600;
  std::vector<uint32_t> code;
  Metadata metadata;
  std::string source_name;
  std::vector<uint32_t> source_lines;  // One for each 8 bytes of code, 0 if unknown; or empty.
  std::vector<std::string> warnings;   // The compiler's, each as "file:line: warning: ...". Binaries do not keep them.
};

}  // namespace vliw5::isa
