#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sim/events/work.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::timing {

// Time in 1/1024 of a cycle, for rates and DRAM timings that are not whole cycles.
using Ticks = uint64_t;
constexpr Ticks ticks_per_cycle = 1024;

inline Ticks to_ticks(double cycles) { return static_cast<Ticks>(std::ceil(cycles * ticks_per_cycle)); }

// Serves one request at a time.
class Port {
 public:
  events::Cycle free() const { return free_ / ticks_per_cycle; }
  events::Cycle busy_cycles() const { return divide_up(busy_, ticks_per_cycle); }

  // Returns the cycle in which the service starts.
  events::Cycle take(events::Cycle now, Ticks cost) {
    const Ticks start = std::max(free_, now * ticks_per_cycle);
    free_ = start + cost;
    busy_ += cost;
    return start / ticks_per_cycle;
  }

 private:
  Ticks free_ = 0, busy_ = 0;
};

}  // namespace vliw5::timing
