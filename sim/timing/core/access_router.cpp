#include "sim/timing/core/access_router.hpp"

#include <algorithm>
#include <utility>

namespace vliw5::timing {

using events::StepKind;
using exec::AccessKind;

constexpr int dword_shift = 2;

AccessRouter::Sent AccessRouter::send(const events::StepEvent& step, std::span<const exec::Access> accesses) {
  Job *memory = nullptr, *lds = nullptr, *gds = nullptr;
  const auto opened = [&](Job*& job) -> Job& {
    if (job == nullptr) (job = fabric_.new_job())->step = step;
    return *job;
  };
  for (const exec::Access& access : accesses) {
    if (access.kind == AccessKind::lds) {
      opened(lds).data_share = true;
      use_lds(step, access);
    } else if (access.kind == AccessKind::gds) {
      opened(gds).data_share = true;
      gds->bank_cycles += gds_cycles(access);
    } else {
      add(opened(memory), access);
    }
  }

  Sent sent;
  if (lds != nullptr) {
    fabric_.complete(lds, lds_free_ + fabric_.config.lds.latency, from_lds);
    ++sent.data_shares;
  }
  if (gds != nullptr) {
    fabric_.gds.post(step.start + fabric_.gds_link.out, step.simd, gds);
    ++sent.data_shares;
  }
  if (memory != nullptr && step.kind == StepKind::memory) {
    send_write(memory);
    ++(memory->reads ? sent.fetches : sent.writes);
    sent.acknowledgements = memory->acknowledged ? 1 : 0;
  } else if (memory != nullptr) {
    send_fetches(step, memory);
    ++sent.fetches;
  }
  return sent;
}

Job* AccessRouter::prepare_fetches(std::span<const exec::Access> accesses) {
  Job* job = fabric_.new_job();
  for (const exec::Access& access : accesses) add(*job, access);
  return job;
}

void AccessRouter::add(Job& job, const exec::Access& access) {
  const size_t first = job.lines.size();
  QuadLines quads;
  if (access.kind != AccessKind::none) quads = fabric_.coalescer.append(access, fabric_.map.line_shift(), job.lines);
  if (access.kind == AccessKind::atomic) count_conflicts(access, std::span(job.lines).subspan(first));
  job.instructions.push_back({access.kind, access.filtered, access.bytes_per_lane,
                              quads.repeats(fabric_.config.l1.quad_lines), static_cast<uint32_t>(job.lines.size())});
  job.acknowledged |= access.acknowledged;
  job.reads |= access.kind == AccessKind::uncached_read;
}

const std::vector<Line>& AccessRouter::dwords_of(const exec::Access& access) {
  dwords_.clear();
  fabric_.coalescer.append(access, dword_shift, dwords_);
  return dwords_;
}

void AccessRouter::count_conflicts(const exec::Access& access, std::span<Line> lines) {
  if (std::cmp_equal(lines.size(), std::popcount(access.lanes))) return;
  for (const Line& dword : dwords_of(access)) {
    if (dword.lanes <= 1) continue;
    Line& line = *std::ranges::find(lines, dword.number >> (fabric_.map.line_shift() - dword_shift), &Line::number);
    line.conflicts = std::max<uint16_t>(line.conflicts, dword.lanes - 1);
  }
}

// The busiest bank's different dwords.
uint32_t AccessRouter::gds_cycles(const exec::Access& access) {
  std::array<uint32_t, isa::wavefront_lanes> loads{};
  uint32_t busiest = 1;
  for (const Line& dword : dwords_of(access))
    busiest = std::max(busiest, ++loads[dword.number & (fabric_.config.gds.banks - 1U)]);
  return busiest;
}

// Each bank serves one lane a cycle. A waterfall takes four passes, and a broadcast a quarter of one (R700 ISA 2.6.2).
void AccessRouter::use_lds(const events::StepEvent& step, const exec::Access& access) {
  const auto pass = static_cast<uint32_t>(isa::wavefront_lanes / fabric_.config.lds.banks);
  const uint32_t cycles = access.broadcast ? (pass + 3) / 4 : access.waterfall ? 4 * pass : pass;
  const uint32_t conflict = cycles - std::min(cycles, pass);
  const Cycle start = std::max(lds_free_, step.start);
  lds_free_ = start + cycles;
  fabric_.counters.lds.busy_cycles += cycles;
  fabric_.counters.lds.conflict_cycles += conflict;
  fabric_.notify(&events::Observer::lds_access, events::LdsEvent{start, step.simd, step.wavefront, cycles, conflict});
}

void AccessRouter::send_fetches(const events::StepEvent& step, Job* job) {
  const config::Config& config = fabric_.config;
  job->step = step;
  job->reads = true;
  __builtin_prefetch(job->instructions.data());
  for (size_t i = 0; i < job->lines.size(); i += 64 / sizeof(Line)) __builtin_prefetch(&job->lines[i]);
  const bool vertex = step.kind == StepKind::vertex && config.vertex.kib > 0;
  const int unit = vertex ? config.texture_units() : config.texture.shared ? 0 : step.simd;
  fabric_.fetches[unit].post(step.start + fabric_.l1_link.out, step.simd, job);
}

void AccessRouter::send_write(Job* job) {
  job->holders += job->acknowledged ? 2 : 1;
  fabric_.exports[fabric_.engine_of(job->step.simd)].post(job->step.start + fabric_.export_link.out, job->step.simd,
                                                          job);
}

}  // namespace vliw5::timing
