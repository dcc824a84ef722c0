#include "sim/timing/core/alu_pipe.hpp"

#include <bit>

#include "support/arithmetic.hpp"

namespace vliw5::timing {
namespace {

constexpr auto unreported = [](int /*half*/, Cycle /*start*/, Cycle /*cycles*/) {};

}  // namespace

uint32_t barrier_passes(const config::Config& config, int group_wavefronts) {
  return group_wavefronts > 1 ? divide_up(config.simd.barrier_cycles, 2 * config.pass_cycles()) : 0;
}

AluPipe::AluPipe(const RunContext& context, events::Counters& counters, int simd, int group_wavefronts)
    : context_(context),
      counters_(counters),
      simd_(simd),
      pass_cycles_(static_cast<Cycle>(context.config.pass_cycles())),
      issue_interval_(2 * pass_cycles_),
      pass_shift_(std::countr_zero(pass_cycles_)),
      barrier_passes_(barrier_passes(context.config, group_wavefronts)) {}

Cycle AluPipe::next_start(Cycle from) const {
  if (from == never || (busy(0) && busy(1))) return never;
  const Cycle next_pass = (from + pass_cycles_ - 1) & ~(pass_cycles_ - 1);
  return busy(half_at(next_pass)) ? next_pass + pass_cycles_ : next_pass;
}

void AluPipe::start(int half, Cycle now, const exec::Outcome& outcome) {
  Half& begun = halves_[half];
  begun.start = now;
  begun.passes = outcome.passes;
  begun.stall_passes = outcome.stall_passes;
  begun.barrier_passes = outcome.waits_for_group || outcome.releases_group ? barrier_passes_ : 0;
  ends_[half] = unstalled_end(begun);
  if (outcome.lds.empty()) return;

  commit_lds(now);
  begun.lds_count = outcome.lds.size();
  if (begun.lds_accesses.size() < begun.lds_count) begun.lds_accesses.resize(begun.lds_count);
  std::ranges::copy(outcome.lds, begun.lds_accesses.begin());
  predict_ends();
}

void AluPipe::finish(int half, Cycle now) {
  Half& done = halves_[half];
  if (done.lds_count > 0) commit_lds(now);
  // Every other pass belongs to the other half.
  const Cycle held = now == ends_[half] ? (now - done.start) / 2 : cycles_of(half, done.start, now);
  const Cycle waited_for_lds = sooner(held, lds_.stall[half] / 2);
  const Cycle issued = sooner(held - waited_for_lds, (done.passes - done.stall_passes) * pass_cycles_);
  counters_.simd_cycles.alu += issued;
  counters_.simd_cycles.lds += waited_for_lds;
  counters_.simd_cycles.alu_stall += held - waited_for_lds - issued;
  if (context_.observed()) [[unlikely]]
    report(half, now);

  ends_[half] = never;
  done.lds_count = 0;
  lds_.served[half] = forecast_.served[half] = 0;
  lds_.stall[half] = forecast_.stall[half] = 0;
}

Cycle AluPipe::next_lds_issue(const LdsState& lds, int half) const {
  const Half& running = halves_[half];
  if (lds.served[half] == running.lds_count) return never;
  return unstalled_issue(running, running.lds_accesses[lds.served[half]].pass) + lds.stall[half];
}

// Serves both halves' accesses in time order. A wavefront's next pass waits until the banks have finished with this
// one.
template <class OnAccess>
void AluPipe::serve_lds(LdsState& lds, Cycle before, OnAccess on_access) const {
  const config::Config::Lds& timing = context_.config.lds;
  for (;;) {
    const Cycle even = next_lds_issue(lds, 0), odd = next_lds_issue(lds, 1);
    const Cycle issue = std::min(even, odd);
    if (issue >= before) return;
    const int half = odd < even ? 1 : 0;
    const exec::LdsUse& access = halves_[half].lds_accesses[lds.served[half]++];

    const Cycle start = std::max(issue, lds.banks_free);
    const Cycle cycles = std::max(Cycle{access.cycles} * (access.atomic ? timing.atomic_cycles : 1), pass_cycles_);
    lds.last_issue = issue;
    lds.banks_free = start + cycles;
    lds.busy_cycles += cycles;
    lds.conflict_cycles += cycles - pass_cycles_;
    const Cycle done = lds.banks_free + (access.atomic && access.returns ? timing.latency : 0);
    // The stall is a whole number of issue intervals, and the first is free.
    lds.stall[half] += (done - issue - 1) & ~(issue_interval_ - 1);
    on_access(half, start, cycles);
  }
}

void AluPipe::commit_lds(Cycle before) {
  if (context_.observed()) [[unlikely]]
    serve_lds(lds_, before, [&](int half, Cycle start, Cycle cycles) { report_lds(half, start, cycles); });
  else if (forecast_.last_issue < before)
    lds_ = forecast_;
  else
    serve_lds(lds_, before, unreported);
}

void AluPipe::close_counters() {
  counters_.lds.busy_cycles += lds_.busy_cycles;
  counters_.lds.conflict_cycles += lds_.conflict_cycles;
}

void AluPipe::predict_ends() {
  forecast_ = lds_;
  serve_lds(forecast_, never, unreported);
  for (int half = 0; half < 2; ++half) {
    if (busy(half)) ends_[half] = unstalled_end(halves_[half]) + forecast_.stall[half];
  }
}

[[gnu::noinline]] void AluPipe::report_lds(int half, Cycle start, Cycle cycles) {
  watched_[half].stalls.push_back(lds_.stall[half]);
  context_.notify(&events::Observer::lds_access,
                  events::LdsEvent{start, simd_, watched_[half].step.wavefront, static_cast<uint32_t>(cycles),
                                   static_cast<uint32_t>(cycles - pass_cycles_)});
}

[[gnu::noinline]] void AluPipe::report(int half, Cycle now) {
  const Half& done = halves_[half];
  auto& [step, stalls] = watched_[half];
  issue_cycles_.clear();
  size_t accesses_before = 0;
  Cycle stall = 0;
  for (uint32_t pass = 0; pass < done.passes; ++pass) {
    while (accesses_before < stalls.size() && done.lds_accesses[accesses_before].pass < pass)
      stall = stalls[accesses_before++];
    const Cycle cycle = unstalled_issue(done, pass) + stall;
    if (cycle < now) issue_cycles_.push_back(cycle);
  }
  stalls.clear();
  step.end = now;
  step.barrier_passes = now == ends_[half] ? done.barrier_passes : 0;
  step.pass_cycles = issue_cycles_;
  context_.notify(&events::Observer::step_ended, step);
}

}  // namespace vliw5::timing
