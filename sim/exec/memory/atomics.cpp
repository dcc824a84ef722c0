#include "sim/exec/memory/atomics.hpp"

#include <algorithm>
#include <cstring>

#include "sim/exec/lane_tools.hpp"

namespace vliw5::exec {
namespace {

using Word = uint32_t;

bool less_signed(Word a, Word b) { return static_cast<int32_t>(a) < static_cast<int32_t>(b); }

// On bits, so that the host's denormal mode has no say.
bool equal_floats(Word a, Word b) { return ((a | b) << 1) == 0 || (a == b && (a << 1) <= 0xFF000000); }

}  // namespace

void apply_atomic(Atomic atomic, std::byte* memory, const Lanes& offsets, LaneMask lanes, const Lanes& first,
                  const Lanes& second, Lanes& old) {
  const auto each = [&](auto update) {
    for_each_lane(lanes, [&](int lane) {
      Word value = 0;
      std::memcpy(&value, memory + offsets[lane], sizeof value);
      const Word updated = update(value, first[lane], second[lane]);
      if (atomic != Atomic::read) std::memcpy(memory + offsets[lane], &updated, sizeof updated);
      old[lane] = value;
    });
  };
  switch (atomic) {
    using enum Atomic;
    case add: return each([](Word m, Word a, Word) { return m + a; });
    case sub: return each([](Word m, Word a, Word) { return m - a; });
    case rsub: return each([](Word m, Word a, Word) { return a - m; });
    case inc: return each([](Word m, Word a, Word) { return m >= a ? 0 : m + 1; });
    case dec: return each([](Word m, Word a, Word) { return m == 0 || m > a ? a : m - 1; });
    case min_int: return each([](Word m, Word a, Word) { return less_signed(a, m) ? a : m; });
    case max_int: return each([](Word m, Word a, Word) { return less_signed(m, a) ? a : m; });
    case min_uint: return each([](Word m, Word a, Word) { return std::min(m, a); });
    case max_uint: return each([](Word m, Word a, Word) { return std::max(m, a); });
    case bit_and: return each([](Word m, Word a, Word) { return m & a; });
    case bit_or: return each([](Word m, Word a, Word) { return m | a; });
    case bit_xor: return each([](Word m, Word a, Word) { return m ^ a; });
    case mskor: return each([](Word m, Word a, Word b) { return (m & ~a) | b; });
    case exchange: return each([](Word, Word a, Word) { return a; });
    case exchange_flushed: return each([](Word, Word a, Word) { return flush_denormal(a); });
    case compare_int: return each([](Word m, Word a, Word b) { return m == a ? b : m; });
    case compare_float: return each([](Word m, Word a, Word b) { return equal_floats(m, a) ? b : m; });
    case compare_flushed:
      return each([](Word m, Word a, Word b) {
        return equal_floats(flush_denormal(m), flush_denormal(a)) ? flush_denormal(b) : m;
      });
    case read: return each([](Word m, Word, Word) { return m; });
  }
}

}  // namespace vliw5::exec
