#pragma once

#include <algorithm>
#include <chrono>

#include "sim/timing/ticks.hpp"

namespace vliw5::timing {

// Judges whether the chip runs faster split than whole. That depends on the kernel, on how far apart the host's cores
// are and on what else they do, so it can only be tried.
class Payoff {
 public:
  using Clock = std::chrono::steady_clock;
  struct Moment {
    Clock::time_point host;
    Cycle cycle = 0;
  };

  explicit Payoff(Moment start) : since_(start), next_try_(start.host + shortest_rest) {}

  bool may_split(Clock::time_point now) const { return now >= next_try_; }

  void begin_interval(Moment now) {
    whole_pace_ = pace(now);
    since_ = now;
  }

  // An interval ends in time for the whole chip's pace to be taken again.
  bool may_go_on(Moment now) const { return pays(now) && now.host - since_.host < longest_interval; }

  void end_interval(Moment now) {
    rest_factor_ = pays(now) ? 0 : longer(rest_factor_);
    next_try_ = now.host + std::max(shortest_rest, rest_factor_ * (now.host - since_.host));
    missed_factor_ = 0;
    since_ = now;
  }

  // The partner came, spun and left. On a busy host it may have done so on this thread's core.
  void note_missed_partner(Clock::time_point now) {
    constexpr Clock::duration lost = std::chrono::microseconds(50);
    next_try_ = std::max(next_try_, now + missed_factor_ * lost);
    missed_factor_ = longer(missed_factor_);
  }

 private:
  static constexpr double least_gain = 1.03;  // Less is within the noise.
  static constexpr Clock::duration shortest_rest = std::chrono::milliseconds(1);
  static constexpr Clock::duration longest_interval = std::chrono::milliseconds(40);

  // Each loss in a row earns a longer rest, so that trials take a small share of the run.
  static int longer(int rest_factor) { return std::min(4 * rest_factor + 2, 64); }

  // In cycles a second.
  double pace(Moment now) const {
    const std::chrono::duration<double> took = now.host - since_.host;
    return static_cast<double>(now.cycle - since_.cycle) / took.count();
  }
  bool pays(Moment now) const { return pace(now) > least_gain * whole_pace_; }

  Moment since_;
  Clock::time_point next_try_;
  double whole_pace_ = 0;
  int rest_factor_ = 0, missed_factor_ = 0;
};

}  // namespace vliw5::timing
