#pragma once

#include "sim/sampling/extrapolation.hpp"

namespace vliw5::sampling {

constexpr double worst_error = 0.04;  // Of an estimate that is worth giving.

// Times more and more, until the error is small or more would not help. Unless the caller counts the work in full, it
// enlarges the survey as far as the cycles depend on it.
Extrapolation extrapolate_in_rounds(const Subject& subject, Survey& survey, bool counts_work);

}  // namespace vliw5::sampling
