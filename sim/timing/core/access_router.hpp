#pragma once

#include "sim/timing/core/job_pool.hpp"
#include "sim/timing/core/transfers.hpp"
#include "sim/timing/links/link.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// The responses that a wavefront still awaits.
struct Outstanding {
  int fetches = 0, writes = 0, data_shares = 0, acknowledgements = 0;

  int total() const { return fetches + writes + data_shares + acknowledgements; }
};

// A SIMD's side of its links to memory: sends each of a step's accesses to its unit, as a job. R700's LDS, which
// belongs to the SIMD, is served here.
class AccessRouter {
 public:
  AccessRouter(Block& block, const RunContext& context, JobPool& jobs)
      : responses(block), context_(context), counters_(block.stage().counters().lds), jobs_(jobs) {}

  Port<JobRequest> texture, vertex, exports, gds;  // A chip may lack a vertex cache, or a GDS.
  Port<JobRequest> instructions;                   // Only if the code does not fit their cache.
  Inbox<Response> responses;                       // From all. The clause switch is part of their latency.
  bool reports_accesses = false;

  Outstanding send(const events::StepEvent& step, const Transfers& transfers);
  void ask_for_code(const events::StepEvent& step, LineRange lines);

 private:
  int send_share_uses(const events::StepEvent& step, std::span<const ShareUse> uses);
  void use_lds(const events::StepEvent& step, uint32_t cycles);

  const RunContext& context_;
  events::Counters::Lds& counters_;
  JobPool& jobs_;
  Cycle lds_free_ = 0;
};

}  // namespace vliw5::timing
