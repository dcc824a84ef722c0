#pragma once

#include "sim/config/config.hpp"
#include "sim/cost/parts.hpp"
#include "sim/events/counters.hpp"
#include "sim/events/work.hpp"

namespace vliw5::cost {

// The board's energy over a run. It is linear in the counts, so it adds up over launches. No measurement validates it;
// see docs/model.md.
Parts joules(const config::Config& chip, const events::Work& work, const events::Counters& counters);

}  // namespace vliw5::cost
