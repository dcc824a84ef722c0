#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "sim/bind/binder.hpp"
#include "sim/exec/executor.hpp"
#include "sim/result.hpp"
#include "sim/sampling/sampler.hpp"
#include "sim/timing/extension/probes.hpp"
#include "sim/warm_state.hpp"

namespace vliw5 {

// What a chip keeps from one launch to the next.
struct ChipState {
  config::Config config;
  bind::AddressSpace addresses;
  WarmState warm{config};
  sampling::Knowledge sampled;
  bool notice_given = false;
};

// A launch from the binding of its arrays to its Result. Device and Gpu each run it in their own way in between.
class BoundLaunch {
 public:
  // The kernel is of the chip, and both it and the launch outlast this. Throws InputError.
  BoundLaunch(ChipState& chip, const Kernel& kernel, const Launch& launch);

  exec::Executor& executor() { return executor_; }
  timing::SimulationOptions simulation_options();

  // Each throws what ended the run early, with the counters so far.
  Result finish(timing::RunResult run);
  Result run_timed();
  Result run_functional();
  Result run_sampled();

 private:
  exec::Options execution_options();
  std::string_view why_no_sampling() const;
  Result estimated_result(sampling::Estimate estimate);
  Result result(events::Work work, const std::exception_ptr& failure = nullptr);

  ChipState& chip_;
  const RunOptions& options_;
  const isa::Stage stage_;
  const exec::Kernel& code_;
  const bind::Binder binder_;
  std::optional<timing::Probes> probes_;  // Only in a timed run with some.
  exec::Executor executor_;
  exec::RunControl control_;
  Result result_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace vliw5
