#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vliw5::il {

enum class Opcode : uint8_t {
#define IL_GROUP(...)
#define IL_OP(name, ...) name,
#include "frontend_il/opcodes.inc"
#undef IL_OP
#undef IL_GROUP
};

// The suffixes that an instruction may carry, beside _sat, _x2 and their like.
namespace option {
constexpr uint32_t none = 0, ieee = 1U << 0, zeroop = 1U << 1, relop = 1U << 2, cmpval = 1U << 3, nrm3 = 1U << 4;
constexpr uint32_t nrm4 = 1U << 5, normalize = 1U << 6, matrix = 1U << 7, fine = 1U << 8, id = 1U << 9;
constexpr uint32_t sampler = 1U << 10, offset = 1U << 11, coordtype = 1U << 12, compselect = 1U << 13;
constexpr uint32_t uint = 1U << 14, uav = 1U << 15, caching = 1U << 16, size = 1U << 17, arena = 1U << 18;
constexpr uint32_t neighbor_exchange = 1U << 19, sharing_mode = 1U << 20, lds_offset = 1U << 21, repeat = 1U << 22;
constexpr uint32_t fence_threads = 1U << 23, fence_lds = 1U << 24, fence_memory = 1U << 25, fence_sr = 1U << 26;
constexpr uint32_t fence_gds = 1U << 27, macro_in = 1U << 28, macro_out = 1U << 29, outline = 1U << 30;
constexpr uint32_t stage = 1U << 31;  // A resource and the sampler of the same number.
constexpr uint32_t sampling = id | sampler | offset | coordtype;
constexpr uint32_t fences = fence_threads | fence_lds | fence_memory | fence_sr | fence_gds;
}  // namespace option

// What an instruction asks of the chip or the kernel.
enum class Needs : uint8_t { any, pixel, doubles, r700, lds, banked_lds, evergreen };

// When an if, break, continue, call, ret or discard takes effect. Each looks at position x.
enum class Test : uint8_t { always, nonzero, zero, relop };

enum class Atomic : uint8_t {
  none,
  add,
  sub,
  rsub,
  inc,
  dec,
  min,
  max,
  umin,
  umax,
  and_,
  or_,
  xor_,
  mskor,
  xchg,
  cmp_xchg,  // The sources are (address, compare, value) in LDS and GDS, but (address, value, compare) in a UAV.
};

// One way to write an instruction.
struct Spelling {
  std::string name;
  Opcode op = Opcode::nop;
  std::string_view signature;  // See opcodes.inc.
  uint32_t options = 0;
  Needs needs = Needs::any;
  Test test = Test::always;
  Atomic atomic = Atomic::none;

  char result_type() const { return signature[0] == ':' ? '\0' : signature[0]; }
  std::string_view source_types() const { return signature.substr(signature.find(':') + 1); }
};

const std::vector<Spelling>& spellings();

// Takes a name in lower case; null if there is none such.
const Spelling* find_spelling(std::string_view name);

}  // namespace vliw5::il
