#pragma once

#include <cstdint>

#include "sim/events/counters.hpp"
#include "sim/sampling/loads.hpp"
#include "sim/sampling/pace.hpp"
#include "sim/sampling/subject.hpp"
#include "sim/sampling/tail.hpp"

namespace vliw5::sampling {

// A timed run of consecutive groups on an empty chip, which is stopped once it has shown their rate.
struct Window {
  struct Plan {
    uint64_t first_group = 0, groups = 0;
    double cost = 0;          // It runs for at least this much work.
    bool whole_wave = false;  // And until a wave has followed the first.
  };

  events::Work work;
  events::Counters counters;
  Pace::Steady steady;
  Sharing sharing;
  Loads loads;

  // The time for other work at its rate, going by what its busiest units did.
  double cycles_for(const Amount& amount) const;
};

// Both throw what ends the run early.
Window time_window(const Subject& subject, const Window::Plan& plan);
// The cost that a group gets through in a cycle when it has the chip to itself.
double rate_alone(const Subject& subject, uint64_t group, double most_cost);

}  // namespace vliw5::sampling
