#pragma once

#include <cstdint>

#include "sim/config/config.hpp"
#include "sim/events/counters.hpp"

// Counts of a part, made to stand for more.
namespace vliw5::sampling {

// Each count is rounded down, so no parts add up to more than their whole.
events::Work scaled(const events::Work& work, uint64_t numerator, uint64_t denominator);
events::Counters scaled(const events::Counters& counters, double factor);

// Sets the cycles, and shares them out again: the ALU gets what the work takes, and the other causes keep their ratios.
void set_cycles(events::Counters& counters, double cycles, const events::Work& work, const config::Config& config);

}  // namespace vliw5::sampling
