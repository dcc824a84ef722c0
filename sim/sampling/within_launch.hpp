#pragma once

#include <functional>

#include "sim/sampling/estimate.hpp"
#include "sim/sampling/snapshot.hpp"
#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// Estimates a launch from parts of itself: a survey gives its work, timed windows the rate, and a model its tail.
// `execute`, if there is one, runs the whole launch without timing, and is called last. `lines_per_access` tells what
// timing costs the host. Throws Unsuitable, or what ended a trial; the memory may then have changed.
Estimate estimate_from_parts(const Subject& subject, const Snapshot& memory, double lines_per_access,
                             const std::function<events::Work()>& execute);

// Whether timing so much work takes the host long enough for trials to pay.
bool is_long(const Amount& amount, double lines_per_access);

}  // namespace vliw5::sampling
