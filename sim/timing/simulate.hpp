#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/events/counters.hpp"
#include "sim/events/observer.hpp"
#include "sim/exec/executor.hpp"

namespace vliw5::timing {

struct CacheContents;

// What L1 and L2 hold between launches of one chip. Used only if cache.warm is set; reset it to flush.
using WarmCaches = std::shared_ptr<CacheContents>;

struct SimulationOptions {
  exec::RunControl control;  // max_cycles = 0 is no limit.
  std::vector<events::Observer*> observers;
  WarmCaches* warm = nullptr;
  exec::GroupsAhead* ahead = nullptr;  // simulate() sets it.
};

struct RunResult {
  events::Counters counters;  // Complete and valid up to the end, whatever ended the run.
  // Set if the run did not finish: a ProgramFault (with the state of every block after a hang or the cycle limit), or
  // whatever the progress callback or an observer threw.
  std::exception_ptr failure;
};

// Runs one launch on the SystemC model. Any thread may call it; calls take turns.
// Throws InputError if a group does not fit on a SIMD.
RunResult simulate(exec::Executor& executor, const config::Config& config, const SimulationOptions& options = {});

}  // namespace vliw5::timing
