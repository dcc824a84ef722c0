#pragma once

#include <cstdint>

#include "sim/exec/wavefront.hpp"

// The guard against endless loops. A cheap detector raises a suspicion, and a trial run proves or drops it.
namespace vliw5::exec {

struct LaunchState;

// Whether all that a wavefront holds is the same. `hint` remembers the register that differed last.
bool same_state(const Wavefront& a, const Wavefront& b, size_t& hint);

// Follows one wavefront at a time, and notices when it comes back to a state that it had (Brent's method).
class RepeatDetector {
 public:
  explicit RepeatDetector(uint64_t first_interval = 2048) : countdown_(first_interval), interval_(first_interval) {}

  void after_step(const Wavefront& wavefront) {
    if (--countdown_ == 0 || &wavefront == followed_) [[unlikely]]
      look(wavefront);
  }

  bool suspicious() const { return suspect_ != nullptr; }
  // Whether the launch can never end. It leaves the launch as it found it, and clears the suspicion.
  bool prove(LaunchState& launch, bool more_groups_may_start);

 private:
  void look(const Wavefront& wavefront);
  void follow(const Wavefront& wavefront);

  // In steps of all wavefronts.
  uint64_t countdown_, interval_, steps_ = 0, next_trial_ = 0;
  const Wavefront *followed_ = nullptr, *suspect_ = nullptr;
  uint64_t followed_group_ = 0, period_ = 0;
  Wavefront earlier_;
  size_t hint_ = 0;
};

}  // namespace vliw5::exec
