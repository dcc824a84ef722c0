#pragma once

#include "sim/events/counters.hpp"
#include "sim/events/work.hpp"

namespace vliw5::sampling {

struct Estimate {
  events::Work work;
  events::Counters counters;
  double share = 0;       // Of the work, the part that was timed.
  double error = 0;       // Half the width of a 95% interval on the cycles, as a share of them.
  bool executed = false;  // All of the work was, so its counts are exact and its outputs are whole.
};

}  // namespace vliw5::sampling
