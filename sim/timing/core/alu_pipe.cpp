#include "sim/timing/core/alu_pipe.hpp"

#include <bit>

namespace vliw5::timing {

AluPipe::AluPipe(Fabric& fabric, int simd)
    : fabric_(fabric),
      simd_(simd),
      pass_cycles_(static_cast<Cycle>(fabric.config.pass_cycles())),
      turn_cycles_(2 * pass_cycles_),
      pass_shift_(std::countr_zero(pass_cycles_)) {}

Cycle AluPipe::next_start(Cycle from) const {
  if (from == never || (busy(0) && busy(1))) return never;
  const Cycle aligned = (from + pass_cycles_ - 1) & ~(pass_cycles_ - 1);
  return busy(half_at(aligned)) ? aligned + pass_cycles_ : aligned;
}

Cycle AluPipe::next_use(const Progress& progress, int half) const {
  const Half& running = halves_[half];
  if (progress.used[half] == running.use_count) return never;
  return running.step.start + running.uses[progress.used[half]].pass * turn_cycles_ + progress.delay[half];
}

// Serves both halves in time order. A wavefront's next pass waits until the banks have finished with this one.
template <class OnUse>
void AluPipe::use_banks(Progress& progress, Cycle before, OnUse on_use) const {
  for (;;) {
    const Cycle even = next_use(progress, 0), odd = next_use(progress, 1), issue = std::min(even, odd);
    if (issue >= before) return;
    const int half = odd < even ? 1 : 0;
    const exec::LdsUse& use = halves_[half].uses[progress.used[half]++];
    const Cycle start = std::max(issue, progress.banks_free);
    const Cycle cycles =
        std::max(Cycle{use.cycles} * (use.atomic ? fabric_.config.lds.atomic_cycles : 1), pass_cycles_);
    progress.banks_free = start + cycles;
    const Cycle done = progress.banks_free + (use.atomic && use.returns ? fabric_.config.lds.latency : 0);
    progress.delay[half] += (done - issue - 1) & ~(turn_cycles_ - 1);
    on_use(half, start, cycles);
  }
}

void AluPipe::commit_uses(Cycle before) {
  use_banks(committed_, before, [&](int half, Cycle start, Cycle cycles) {
    fabric_.counters.lds.busy_cycles += cycles;
    fabric_.counters.lds.conflict_cycles += cycles - pass_cycles_;
    if (!fabric_.observed()) return;
    halves_[half].delays.push_back(committed_.delay[half]);
    fabric_.notify(&events::Observer::lds_access,
                   events::LdsEvent{start, simd_, halves_[half].step.wavefront, static_cast<uint32_t>(cycles),
                                    static_cast<uint32_t>(cycles - pass_cycles_)});
  });
}

void AluPipe::start(const events::StepEvent& step, const exec::Outcome& outcome) {
  Half& half = halves_[step.half];
  half.step = step;
  half.passes = outcome.passes;
  half.stall_passes = outcome.stall_passes;
  half.end = step.start + half.passes * turn_cycles_;
  if (outcome.lds.empty()) return;

  commit_uses(step.start);
  half.use_count = outcome.lds.size();
  if (half.uses.size() < half.use_count) half.uses.resize(half.use_count);
  std::ranges::copy(outcome.lds, half.uses.begin());
  Progress forecast = committed_;
  use_banks(forecast, never, [](int /*half*/, Cycle /*start*/, Cycle /*cycles*/) {});
  for (int h = 0; h < 2; ++h) {
    if (busy(h)) halves_[h].end = halves_[h].step.start + halves_[h].passes * turn_cycles_ + forecast.delay[h];
  }
}

void AluPipe::finish(int half, Cycle now) {
  Half& done = halves_[half];
  if (done.use_count > 0) commit_uses(now);
  events::Counters::SimdCycles& causes = fabric_.counters.simd_cycles;
  const Cycle held = share(half, done.step.start, now);
  const Cycle waited = std::min(held, committed_.delay[half] / 2);
  const Cycle issued = std::min(held - waited, (done.passes - done.stall_passes) * pass_cycles_);
  causes.alu += issued;
  causes.lds += waited;
  causes.alu_stall += held - waited - issued;
  if (fabric_.observed()) report(done, now);

  done.end = never;
  done.use_count = 0;
  done.delays.clear();
  committed_.used[half] = committed_.delay[half] = 0;
}

void AluPipe::report(const Half& half, Cycle now) {
  issue_cycles_.clear();
  size_t uses_before = 0;
  for (uint32_t pass = 0; pass < half.passes; ++pass) {
    while (uses_before < half.delays.size() && half.uses[uses_before].pass < pass) ++uses_before;
    const Cycle cycle = half.step.start + pass * turn_cycles_ + (uses_before == 0 ? 0 : half.delays[uses_before - 1]);
    if (cycle < now) issue_cycles_.push_back(cycle);
  }
  events::StepEvent step = half.step;
  step.end = now;
  step.pass_cycles = issue_cycles_;
  fabric_.notify(&events::Observer::step_ended, step);
}

}  // namespace vliw5::timing
