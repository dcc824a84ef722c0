#pragma once

#include <systemc>

#include "sim/timing/block.hpp"

namespace vliw5::timing {

// Maps the cycles of a launch to SystemC time.
struct Clock {
  sc_core::sc_time::value_type origin = 0, period = 1;

  static sc_core::sc_time::value_type now() { return sc_core::sc_time_stamp().value(); }
  Cycle cycle() const { return (now() - origin) / period; }
  sc_core::sc_time until(Cycle cycle) const { return sc_core::sc_time::from_value(origin + cycle * period - now()); }
};

}  // namespace vliw5::timing
