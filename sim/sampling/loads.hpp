#pragma once

#include "sim/config/config.hpp"
#include "sim/events/counters.hpp"

namespace vliw5::sampling {

// The share of a run's time for which its busiest unit was busy: of those that run passes, of those that serve
// accesses, and of those among the latter that all SIMDs share.
struct Loads {
  static constexpr double busy = 0.6;

  double passes = 0, accesses = 0, shared = 0;
  double dram = 0;

  Loads() = default;
  Loads(const events::Counters& counters, const config::Config& config);
  double idle() const;
  bool is_shared_unit_busy() const { return shared > busy; }
  bool is_dram_busy() const { return dram > busy; }
  // The mean of three figures for a time, which hold if passes, accesses or latency set the rate. One that is not
  // finite is left out.
  double blend(double by_passes, double by_accesses, double by_latency) const;
};

}  // namespace vliw5::sampling
