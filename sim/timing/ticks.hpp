#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "sim/events/work.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::timing {

using events::Cycle;

// A cycle and a rank within it share one word, so that one comparison puts both in order.
using Turn = uint64_t;
constexpr int rank_bits = 12;
constexpr Cycle never = std::numeric_limits<Cycle>::max() >> rank_bits;
constexpr Turn turn_of(Cycle cycle, size_t rank) { return cycle << rank_bits | rank; }
constexpr Cycle cycle_of(Turn turn) { return turn >> rank_bits; }
constexpr size_t rank_of(Turn turn) { return turn & (turn_of(1, 0) - 1); }

// Of two times. GCC makes a branch of the references of std::max and std::min, which the host cannot predict.
constexpr uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }
constexpr uint64_t sooner(uint64_t a, uint64_t b) { return a < b ? a : b; }

// Time in 1/1024 of a cycle, for rates and DRAM timings that are not whole cycles.
using Ticks = uint64_t;
constexpr Ticks ticks_per_cycle = 1024;

inline Ticks to_ticks(double cycles) { return static_cast<Ticks>(std::ceil(cycles * ticks_per_cycle)); }

// A data path that serves one request at a time.
class Server {
 public:
  Cycle free() const { return free_ / ticks_per_cycle; }
  Cycle busy_cycles() const { return divide_up(busy_, ticks_per_cycle); }

  // Returns the cycle in which the service starts.
  Cycle take(Cycle now, Ticks cost) {
    const Ticks start = later(free_, now * ticks_per_cycle);
    free_ = start + cost;
    busy_ += cost;
    return start / ticks_per_cycle;
  }

 private:
  Ticks free_ = 0, busy_ = 0;
};

}  // namespace vliw5::timing
