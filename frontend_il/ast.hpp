#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend_il/opcodes.hpp"
#include "isa/program.hpp"
#include "support/errors.hpp"

// An IL program as it was written, with blocks nested and literals looked up.
namespace vliw5::il {

enum class RegisterKind : uint8_t {
  temporary,        // rN
  literal,          // lN; also cN, iN and bN, which def and defb define
  constant_buffer,  // cbN[...]
  global,           // g[...]
  indexed,          // xN[...]
  shared,           // srN
  input,            // vN, vWinCoord
  output,           // oN
  macro_in,
  macro_out,
  mem,  // Only carries a write mask.
  absolute_id,
  absolute_id_flat,
  id_in_group,
  id_in_group_flat,
  group_id,
  group_id_flat,
  timer,
};

// In a swizzle, what each position reads. In a write mask, channel c has Select(c), zero, one (1.0f) or skip.
enum class Select : uint8_t { x, y, z, w, zero, one, skip };

struct Place {
  int line = 0, column = 0;
};

struct Operand {
  RegisterKind kind = RegisterKind::temporary;
  uint32_t number = 0;
  // A short swizzle has had its last letter repeated.
  std::array<Select, 4> select{Select::x, Select::y, Select::z, Select::w};
  // Source modifiers, in the order in which they apply.
  bool invert = false, bias = false, x2 = false, sign = false;
  uint8_t divide_by = 0;  // _divcomp: the position, 1 to 3, that divides those before it.
  bool abs = false;
  uint8_t neg = 0;  // A bit for each position after the swizzle.
  bool saturate = false;
  // The element in brackets is position x of `index`, if it has an entry, plus `offset`.
  std::vector<Operand> index;
  int32_t offset = 0;
  std::array<uint32_t, 4> bits{};  // A literal's value.
  uint8_t floats = 0;              // A bit for each of its channels that was written as a float.
  Place place;
};

// Whether a write mask takes the instruction's result in a channel.
inline bool takes(const Operand& destination, size_t channel) { return destination.select[channel] <= Select::w; }

enum class Relop : uint8_t { eq, ne, lt, le, gt, ge };
enum class ZeroOp : uint8_t { zero, fltmax, infinity };

struct Instruction {
  const Spelling* spelling = nullptr;
  Opcode op = Opcode::nop;
  std::vector<Operand> results, sources;  // Only mcall has several results.
  uint32_t label = 0;                     // Of a call, func, mcall or mdef; the value of a case.

  int8_t scale_log2 = 0;  // _x2 to _x8, _d2 to _d8.
  bool saturate = false;
  uint32_t options = 0;  // Those that were written; their arguments follow.
  Relop relop = Relop::eq;
  ZeroOp zeroop = ZeroOp::fltmax;
  float compare_value = 0;
  uint32_t id = 0, sampler = 0;  // `id` is _id or _resource.
  std::array<int8_t, 3> offset_half_texels{};
  std::optional<bool> normalized;  // _coordtype.
  uint8_t component = 0;           // _compselect.
  uint8_t size_bytes = 4;
  bool cached = false;  // A load goes through the caches, though the kernel writes its UAV.
  uint8_t matrix_columns = 4, matrix_rows = 4;
  uint32_t lds_offset = 0;  // In dwords.
  bool lds_absolute = false;
  uint32_t macro_inputs = 0, macro_outputs = 0;

  // Of an if, loop or switch. A switch holds its case and default labels among its instructions. Closing words, such as
  // else, endif and endfunc, are not kept.
  std::vector<Instruction> body, else_body;
  Place place;

  bool has(uint32_t option) const { return (options & option) != 0; }
};

struct Macro {
  uint32_t inputs = 0, outputs = 0;
  std::vector<Instruction> body;
};

struct Resource {
  uint8_t dimensions = 2;  // An array's layer counts as one.
  bool buffer = false, layered = false, normalized = true;
};

// A UAV, SRV, LDS or GDS.
struct Buffer {
  enum class Layout : uint8_t { raw, structured, typed, arena };
  Layout layout = Layout::raw;
  uint32_t stride_bytes = 0;  // Structured.
  uint32_t size_bytes = 0;    // LDS and GDS.
  uint8_t dimensions = 1;     // Typed.
  Place place;
};

enum class Stage : uint8_t { pixel, compute, graphics };  // Vertex shaders and the rest parse, but do not compile.

constexpr uint32_t max_output = 7;
constexpr size_t max_instructions = 400'000;  // As written, and with calls inlined.

struct Declarations {
  std::map<uint32_t, uint32_t> constant_buffers, indexed_arrays;  // Sizes, in vectors.
  std::map<uint32_t, Resource> resources;
  std::map<uint32_t, Buffer> uavs, srvs, lds, gds;
  std::set<uint32_t> inputs{0}, outputs;  // The position needs no declaration.
  std::optional<std::array<uint32_t, 3>> group;
  uint32_t largest_group = 1;  // In threads.
  uint32_t shared_registers = 0;
  uint32_t lds_dwords_per_thread = 0;
  bool lds_absolute = false;
  bool whole_positions = false;          // The position is (x, y), not (x + 0.5, y + 0.5).
  std::optional<Place> graphics_option;  // The first that only a rasteriser or another stage could serve.
  Place group_place, shared_place, lds_per_thread_place;
};

// Where generated IL comes from. Messages and the machine code name that source's lines.
struct Origin {
  std::string context;          // Opens each message.
  std::vector<uint32_t> lines;  // By the number of the IL's line.
};

struct Module {
  const Origin* origin = nullptr;
  isa::Metadata metadata;   // From comments that start with "vliw5:".
  bool amd_shapes = false;  // From one of them too; see ir::Function.
  std::string source_name;
  std::vector<std::string> lines;
  Stage stage = Stage::pixel;
  Place header;
  Declarations declared;
  std::vector<Instruction> main;
  std::map<uint32_t, std::vector<Instruction>> functions;
  std::map<uint32_t, Macro> macros;

  // Calls visit(instructions) for main, each function and each macro.
  template <class Visit>
  void for_each_routine(Visit visit) const {
    visit(main);
    for (const auto& [label, body] : functions) visit(body);
    for (const auto& [label, macro] : macros) visit(macro.body);
  }

  // Throws InputError.
  [[noreturn]] void fail(Place place, const std::string& cause) const;
};

}  // namespace vliw5::il
