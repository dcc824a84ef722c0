#pragma once

#include <cmath>
#include <span>

#include "sim/sampling/survey.hpp"
#include "sim/sampling/window.hpp"

namespace vliw5::sampling {

// A stretch of the launch order, and the window that stands for it.
struct Section {
  Amount amount;
  double groups = 0, surveyed_groups = 0;
  double doubt_about_waiting = 0;
  Window window;
};

// The timing of a whole launch. Errors are half the width of a 95% interval, as a share of the cycles.
struct Extrapolation {
  double cycles = 0, timed_cost = 0;
  events::Counters counters;  // Their ratios hold, but their cycles are not yet those above.
  double waiting_share = 0;   // Of the cycles: they go with the number of groups, and not with their work.
  double rate_error = 0;      // What more timing would reduce.
  double other_error = 0;
  double drift_error = 0;  // It widens the interval, but no more timing would lessen it, so error() leaves it out.
  bool needs_whole_waves = false, needs_more_windows = false;

  double error() const { return std::hypot(rate_error, other_error); }
};

// It makes one more trial, of a group alone.
Extrapolation extrapolate(const Subject& subject, const Survey& survey, std::span<const Section> sections,
                          double survey_error);

// Where groups retire in order, a long one holds back the next wave, which only whole waves show. This is the share of
// the cycles that a window without any may miss.
double doubt_about_waiting(const Subject& subject, std::span<const Survey::Point> points);

// From 0 for the same blend of passes and accesses to 1 for none in common.
double difference_in_kind(const Amount& a, const Amount& b);
constexpr double another_kind = 0.1;

}  // namespace vliw5::sampling
