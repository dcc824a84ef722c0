#include "sim/timing/core/simd_runner.hpp"

namespace vliw5::timing {

// For a SIMD that awaits nothing. The counters of a run that is cut short may be off by this much.
constexpr Cycle longest_run_ahead = 2048;

Cycle SimdRunner::advance(Cycle now, Cycle horizon) {
  if (now < simd.reached()) [[unlikely]]
    throw_causality_error(*this, now, simd.reached());
  if (simd.dispatcher.requests.next() == now) {
    take_groups(now);
    resume_ = std::min(resume_, simd.memory.responses.next());
    if (resume_ > now) return std::min(resume_, simd.dispatcher.requests.next());
  }
  resume_ = run(now, horizon);
  simd.prefetch();
  return std::min(resume_, simd.dispatcher.requests.next());
}

[[gnu::flatten]] void SimdRunner::take_groups(Cycle now) {
  while (simd.dispatcher.requests.next() == now) {
    const GroupRequest request = simd.dispatcher.requests.take();
    if (request.group == no_more_groups) {
      more_groups_may_come_ = false;
      continue;
    }
    simd.start_group(request, now);
    resume_ = std::min(resume_, simd.next_action(now));
  }
}

[[gnu::flatten]] Cycle SimdRunner::run(Cycle now, Cycle horizon) {
  const Cycle far = context_.strict_order() ? horizon : std::min(now + longest_run_ahead, context_.last_cycle + 1);
  for (Cycle cycle = now;;) {
    extend_launch_to(cycle);
    simd.wake_up(cycle);
    const bool is_ahead = cycle != now;
    if (is_ahead && simd.may_issue_outside()) return cycle;
    simd.issue(cycle);

    cycle = simd.next_action(cycle + 1);
    const bool group_may_arrive = more_groups_may_come_ && simd.has_room();
    if (group_may_arrive || cycle >= (simd.awaits_memory() ? horizon : far)) return cycle;
  }
}

}  // namespace vliw5::timing
