#pragma once

#include <exception>
#include <vector>

#include "sim/exec/executor.hpp"
#include "sim/timing/core/access_router.hpp"

namespace vliw5::timing {

// The steps that a wavefront has executed before their turn. Together the resident wavefronts' registers are many
// times the host's cache, so each runs on while its own are at hand. It does that only through independent steps, so
// nothing that the model gives depends on it.
class Lead {
 public:
  // What timing needs of a step.
  struct Step {
    uint32_t cf_address = 0, passes = 0, stall_passes = 0;
    exec::Unit unit = exec::Unit::control;
    Job* fetches = nullptr;
  };

  bool empty() const { return taken_ == steps_.size(); }

  const Step& next() const {
    const Step& step = steps_[taken_];
    // The host has long forgotten these.
    __builtin_prefetch(&step + 2);
    if (step.fetches != nullptr) {
      __builtin_prefetch(step.fetches);
      __builtin_prefetch(&step.fetches->lines);
    }
    return step;
  }

  // Throws the step's fault, if it had one.
  const Step& take() {
    if (++taken_ == steps_.size() && fault_) std::rethrow_exception(fault_);
    return steps_[taken_ - 1];
  }

  // Call when empty.
  void extend(exec::Executor& executor, exec::Wavefront& wavefront, AccessRouter& router);
  // For a run that is cut short: the steps that never had their turn do not count.
  void abandon(exec::Executor& executor);

 private:
  std::vector<Step> steps_;
  std::vector<exec::Receipt> receipts_;
  size_t taken_ = 0;
  std::exception_ptr fault_;  // Of the last step.
};

}  // namespace vliw5::timing
