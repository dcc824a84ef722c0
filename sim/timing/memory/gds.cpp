#include "sim/timing/memory/gds.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

Cycle Gds::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const Cycle next = std::max(free_, fabric_.gds.next());
    if (next >= horizon) return next;
    Job* job = fabric_.gds.take();
    free_ = next + job->bank_cycles;
    fabric_.counters.gds.busy_cycles += job->bank_cycles;
    fabric_.complete(job, free_ + fabric_.gds_link.back, from_gds);
  }
}

std::string Gds::state() const {
  return fabric_.gds.size() == 0 ? "" : fmt::format("{} clauses queued; free from cycle {}", fabric_.gds.size(), free_);
}

}  // namespace vliw5::timing
