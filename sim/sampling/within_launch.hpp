#pragma once

#include <functional>

#include "sim/sampling/estimate.hpp"
#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// What tells whether trials would pay.
struct Shortness {
  double lines_per_access = 1;    // Timing costs the host something for each.
  double cost_timed_in_full = 0;  // Of a like launch, for which they did not.

  void check(const Amount& amount) const;  // Throws Unsuitable.
};

// Estimates a launch from parts of itself: a survey gives its work, timed windows the rate, and a model its tail.
// `execute`, if there is one, runs the whole launch without timing, and is called last.
// Throws Unsuitable, or what ended a trial.
Estimate estimate_from_parts(const Subject& subject, const Shortness& shortness,
                             const std::function<events::Work()>& execute);

}  // namespace vliw5::sampling
