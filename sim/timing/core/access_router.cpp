#include "sim/timing/core/access_router.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"

namespace vliw5::timing {

Outstanding AccessRouter::send(const events::StepEvent& step, const Transfers& transfers) {
  Outstanding sent;
  if (!transfers.share_uses.empty()) sent.data_shares = send_share_uses(step, transfers.share_uses);
  if (transfers.instructions.empty()) return sent;

  Job& job = jobs_.open(step);
  job.instructions.assign(transfers.instructions.begin(), transfers.instructions.end());
  job.lines.assign(transfers.lines.begin(), transfers.lines.end());
  if (step.kind == events::StepKind::memory) {
    job.reads = transfers.reads;
    job.acknowledged = transfers.acknowledged;
    ++(job.reads ? sent.fetches : sent.writes);
    sent.acknowledgements = job.acknowledged ? 1 : 0;
    job.responses_due += sent.acknowledgements;
    exports.send(step.start, {&job, job.id});
  } else {
    job.reads = true;
    job.reports_accesses = reports_accesses;
    ++sent.fetches;
    const bool to_vertex_cache = step.kind == events::StepKind::vertex && vertex.connected();
    (to_vertex_cache ? vertex : texture).send(step.start, {&job, job.id});
  }
  return sent;
}

// Gives the number of responses that will come: one from the LDS, one from the GDS, or both.
[[gnu::noinline]] int AccessRouter::send_share_uses(const events::StepEvent& step, std::span<const ShareUse> uses) {
  Job *lds_job = nullptr, *gds_job = nullptr;
  for (const auto [kind, bank_cycles] : uses) {
    Job*& job = kind == exec::AccessKind::lds ? lds_job : gds_job;
    if (job == nullptr) job = &jobs_.open(step);
    job->data_share = true;
    if (kind == exec::AccessKind::lds)
      use_lds(step, bank_cycles);
    else
      job->bank_cycles += bank_cycles;
  }
  if (lds_job != nullptr)
    responses.push_at(lds_free_ + context_.config.lds.latency + context_.config.simd.clause_latency, {lds_job->id});
  if (gds_job != nullptr) gds.send(step.start, {gds_job, gds_job->id});
  return (lds_job != nullptr ? 1 : 0) + (gds_job != nullptr ? 1 : 0);
}

void AccessRouter::ask_for_code(const events::StepEvent& step, LineRange lines) {
  Job& job = jobs_.open(step);
  job.code = job.reads = true;
  for (uint32_t i = 0; i < lines.count; ++i) job.lines.push_back({lines.first + i});
  instructions.send(step.start, {&job, job.id});
}

void AccessRouter::use_lds(const events::StepEvent& step, uint32_t cycles) {
  const auto sweep = divide_up<uint32_t>(context_.config.simd.lanes, context_.config.lds.banks);
  const uint32_t conflict = cycles - std::min(cycles, sweep);
  const Cycle start = std::max(lds_free_, step.start);
  lds_free_ = start + cycles;
  counters_.busy_cycles += cycles;
  counters_.conflict_cycles += conflict;
  context_.notify(&events::Observer::lds_access, events::LdsEvent{start, step.simd, step.wavefront, cycles, conflict});
}

}  // namespace vliw5::timing
