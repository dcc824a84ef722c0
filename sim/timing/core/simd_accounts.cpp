// What a SIMD tells of itself: the cause of each idle cycle, and what each wavefront waits for.
#include <fmt/core.h>

#include <utility>

#include "sim/timing/core/simd.hpp"

namespace vliw5::timing {

void Simd::set_wait(Resident& resident, Wait wait) {
  --waiting_[static_cast<size_t>(resident.wait)];
  ++waiting_[static_cast<size_t>(wait)];
  resident.wait = wait;
}

uint64_t& Simd::idle_cause() const {
  events::Counters::SimdCycles& causes = counters_.simd_cycles;
  const auto any_waits_for = [&](Wait wait) { return waiting_[static_cast<size_t>(wait)] > 0; };
  if (residents_.empty()) return causes.empty;
  if (residents_.size() == 1 && (pipe_.busy(0) || pipe_.busy(1))) return causes.pipeline;
  if (any_waits_for(Wait::fetch)) return causes.fetch;
  if (any_waits_for(Wait::write)) return causes.write;
  if (any_waits_for(Wait::data_share)) return causes.lds;
  if (any_waits_for(Wait::constants)) return causes.constants;
  if (any_waits_for(Wait::instructions)) return causes.instructions;
  if (any_waits_for(Wait::barrier)) return causes.barrier;
  return causes.clause_switch;
}

// Nothing that this reads has changed since the last call. The pipe charges the cycles of a busy half.
void Simd::charge_idle(Cycle now) {
  const Cycle from = std::exchange(charged_until_, now);
  const bool even_busy = pipe_.busy(0), odd_busy = pipe_.busy(1);
  if (even_busy && odd_busy) return;
  idle_cause() += even_busy || odd_busy ? pipe_.cycles_of(even_busy ? 1 : 0, from, now) : now - from;
}

// A run that is cut short may find this SIMD a little behind another.
void Simd::close_counters(Cycle end) {
  const int first = pipe_.end(1) < pipe_.end(0) ? 1 : 0;
  for (const int half : {first, 1 - first}) {
    if (!pipe_.busy(half)) continue;
    const Cycle until = std::min(end, pipe_.end(half));
    charge_idle(until);
    pipe_.finish(half, until);
  }
  charge_idle(end);
  pipe_.close_counters();
  for (WavefrontView* view : residents_) static_cast<Resident*>(view)->steps.abandon(execution_.executor);
  scheduler_.report(counters_.policy, end);
}

void Simd::check_finished() const {
  if (alu_queue_.ready.empty() && other_queue_.ready.empty()) return;
  scheduler_.fail(fmt::format("holds a ready wavefront of SIMD {} back, and nothing is left to ask it again", index_));
}

void Simd::notify(void (events::Observer::*method)(const events::WavefrontEvent&), const Resident& resident,
                  Cycle now) const {
  context_.notify(method, events::WavefrontEvent{now, index_, resident.slot, resident.number, resident.group});
}

void Simd::report_start(const Resident& resident, Cycle now) {
  const events::StepEvent step = step_event(resident, now);
  context_.notify(&events::Observer::step_started, step);
  if (step.kind == events::StepKind::alu && context_.observed()) pipe_.watch(step);
}

// Of a step that takes no time.
void Simd::report_end(const Resident& resident, Cycle now) const {
  context_.notify(&events::Observer::step_ended, step_event(resident, now));
}

const char* Simd::activity(const Resident& resident) {
  static constexpr std::array<const char*, kinds_of_wait> reasons = {
      "waits for a fetch",   "waits for a write",      "waits for LDS or GDS",
      "waits for constants", "waits for instructions", "waits at a barrier for its group",
      "waits for its turn"};
  return resident.on_alu ? "runs an ALU clause" : reasons[static_cast<size_t>(resident.wait)];
}

void Simd::add_whereabouts(std::vector<exec::Whereabouts>& all) const {
  for (const WavefrontView* view : residents_) {
    const auto& resident = *static_cast<const Resident*>(view);
    const bool blocked = !resident.on_alu && resident.wait != Wait::sequencer;
    all.push_back({&resident.steps.wavefront(), resident.next.cf_address, blocked ? activity(resident) : ""});
  }
}

std::string Simd::state() const {
  if (residents_.empty()) return {};
  std::string text = fmt::format("holds {} wavefronts", residents_.size());
  for (const WavefrontView* view : residents_) {
    const auto& resident = *static_cast<const Resident*>(view);
    const std::string where = resident.finished
                                  ? fmt::format("wavefront {} after its last instruction", resident.number)
                                  : execution_.executor.describe(resident.steps.wavefront(), resident.next.cf_address);
    text += fmt::format("\n  {} {}", where, activity(resident));
  }
  return text;
}

}  // namespace vliw5::timing
