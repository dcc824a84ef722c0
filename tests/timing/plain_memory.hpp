#pragma once

#include <functional>
#include <vector>

#include "sim/events/counters.hpp"
#include "sim/exec/executor.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

struct Links;

// Runs the real dispatcher and SIMDs over a second memory system, written to be obviously right: it ticks every cycle,
// makes one event of each request, searches its caches, and never looks ahead. `adjust` may change the latencies.
// The `remote` lines lie in host memory.
events::Counters run_on_plain_memory(exec::Executor& executor, const config::Config& config,
                                     const std::function<void(Links&)>& adjust = {},
                                     const std::vector<LineRange>& remote = {});

}  // namespace vliw5::timing
