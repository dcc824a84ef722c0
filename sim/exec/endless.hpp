#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <optional>

#include "sim/exec/wavefront.hpp"

// The guard against endless loops. A cheap detector raises a suspicion, and a trial run proves or drops it.
namespace vliw5::exec {

struct LaunchState;

// Whether all that a wavefront holds is the same. `hint` remembers the register that differed last.
bool same_state(const Wavefront& a, const Wavefront& b, size_t& hint);

// Finds a cycle in a sequence of states, with one copy that it renews after 1, 2, 4... steps (Brent's method).
template <class State>
class CycleSearch {
 public:
  explicit CycleSearch(uint64_t first_copy = 1) : first_copy_(first_copy) {}

  // Call after each step. is_back_at(earlier) compares the present state, and copy() gives it.
  bool repeats(auto is_back_at, auto copy) {
    if (earlier_ && is_back_at(*earlier_)) return true;
    if (++steps_ >= first_copy_ && std::has_single_bit(steps_)) earlier_ = copy();
    return false;
  }

 private:
  uint64_t first_copy_, steps_ = 0;
  std::optional<State> earlier_;
};

// A copy of a wavefront that runs ahead of it, for as long as its steps are independent.
class Scout {
 public:
  explicit Scout(const Wavefront& wavefront) : ahead_(wavefront) {}

  bool can_go_on() const { return ahead_.next.independent; }
  // Goes on for so many steps and passes. True if its state repeats.
  bool repeats(LaunchState& launch, uint64_t budget);

 private:
  Wavefront ahead_;
  CycleSearch<Wavefront> search_;
  size_t hint_ = 0;
};

// Follows one wavefront at a time, and notices when it comes back to a state that it had.
class RepeatDetector {
 public:
  // The launch takes `sharers` steps for each one that this sees.
  explicit RepeatDetector(LaunchState& launch, uint64_t first_interval = 2048, uint64_t sharers = 1)
      : countdown_(first_interval), interval_(first_interval), launch_(launch), sharers_(sharers) {}

  void after_step(const Wavefront& wavefront) {
    if (--countdown_ == 0 || &wavefront == followed_) [[unlikely]]
      look(wavefront);
  }

  bool suspicious() const { return suspect_ != nullptr; }
  // Whether the launch can never end. It leaves the launch as it found it, and clears the suspicion.
  bool prove(bool more_groups_may_start);

 private:
  void look(const Wavefront& wavefront);
  void follow(const Wavefront& wavefront);
  void scout(const Wavefront& wavefront);

  // In steps of all wavefronts.
  uint64_t countdown_, interval_, steps_ = 0, next_trial_ = 0;
  const Wavefront *followed_ = nullptr, *suspect_ = nullptr;
  uint64_t followed_group_ = 0, period_ = 0;
  Wavefront earlier_;
  size_t hint_ = 0;
  LaunchState& launch_;
  const uint64_t sharers_;
  std::unique_ptr<Scout> scout_;
  bool proved_ = false;
};

}  // namespace vliw5::exec
