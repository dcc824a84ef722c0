#include "sim/timing/core/simd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/timing/policies/oldest_group.hpp"

namespace vliw5::timing {

using events::Observer;
using exec::Unit;

static_assert(static_cast<int>(events::StepKind::wait_ack) == static_cast<int>(Unit::wait_ack));

Simd::Simd(Block& block, const RunContext& context, ExecutionContext& execution, int index, const GroupSupply& supply)
    : dispatcher(block),
      memory(block, context, execution.jobs),
      context_(context),
      timing_(context.config.simd),
      counters_(block.stage().counters()),
      execution_(execution),
      index_(index),
      supply_(supply),
      scheduler_(timing_.scheduler, Setup(context.config, "simd.scheduler", index)),
      is_usual_scheduler_(timing_.scheduler == OldestGroup::name),
      pipe_(context, counters_, index, supply.wavefronts),
      constants_(context, counters_.kcache, index) {
  memory.reports_accesses = scheduler_.wants_details();
  alu_queue_.by_age = other_queue_.by_age = scheduler_->ready_by_age_;
}

// Groups.

Simd::ResidentGroup& Simd::free_group() {
  if (free_groups_.empty()) {
    by_slot_.resize(by_slot_.size() + supply_.wavefronts);
    ResidentGroup& group = groups_.emplace_back(ResidentGroup{.number = static_cast<int>(groups_.size())});
    group.wavefronts.resize(supply_.wavefronts);
    for (Resident& resident : group.wavefronts) group.started.tapes.push_back(&resident.steps.tape());
    return group;
  }
  ResidentGroup& group = *free_groups_.back();
  free_groups_.pop_back();
  return group;
}

void Simd::begin_execution(ResidentGroup& group) {
  if (execution_.ahead != nullptr)
    execution_.ahead->start(group.started, group.request.group, index_);
  else
    group.started.group = &execution_.executor.start(group.request.group, index_);
}

void Simd::start_group(const GroupRequest& request, Cycle now) {
  charge_idle(now);
  ResidentGroup& group = free_group();
  group.request = request;
  begin_execution(group);
  group.unfinished = supply_.wavefronts;
  group.releasing = false;
  ++resident_groups_;

  const config::Config::Dispatch& dispatch = context_.config.dispatch;
  for (int i = 0; i < supply_.wavefronts; ++i) {
    Resident& resident = group.wavefronts[i];
    static_cast<Progress&>(resident) = {};
    resident.number = request.group * supply_.wavefronts + i;
    resident.launch_order = request.launched_before * supply_.wavefronts + i;
    resident.group = request.group;
    resident.slot = group.number * supply_.wavefronts + i;
    resident.home = &group;
    resident.earliest_issue = now + static_cast<Cycle>(i) * dispatch.wavefront_cycles + dispatch.latency;
    resident.steps.open(group.started, i);
    find_next(resident, now);
    by_slot_[resident.slot] = &resident;
    residents_.push_back(&resident);
    ++waiting_[static_cast<size_t>(resident.wait)];
    notify(&Observer::wavefront_started, resident, now);
    unblock_if_possible(resident, now);
  }
}

void Simd::retire(Resident& resident, Cycle now) {
  notify(&Observer::wavefront_ended, resident, now);
  --waiting_[static_cast<size_t>(resident.wait)];
  residents_.erase(std::find(residents_.begin(), residents_.end(), &resident));
  ResidentGroup& group = *resident.home;
  if (--group.unfinished > 0) return;
  execution_.executor.finish(*group.started.group);
  free_groups_.push_back(&group);
  --resident_groups_;
  dispatcher.responses.send(now, {group.request.tag}, group.request.requester);
}

// Waking up.

void Simd::wake_up(Cycle now) {
  charge_idle(now);
  retry_ = never;
  if (const int half = pipe_.half_at(now); pipe_.end(half) == now) end_segment(half, now);
  while (memory.responses.next() == now) take_response(now);
  while (other_queue_.timers.next() == now) other_queue_.make_ready(*other_queue_.timers.take());
}

// A wavefront that wants the ALU needs no attention until a half can take it.
Cycle Simd::next_action(Cycle from) const {
  const bool alu_wanted_now = !alu_queue_.ready.empty() && !alu_held_;
  const Cycle alu_wanted = alu_wanted_now ? from : later(from, alu_queue_.timers.next());
  const Cycle pipe = sooner(pipe_.next_start(alu_wanted), sooner(pipe_.end(0), pipe_.end(1)));
  const Cycle timer = sooner(other_queue_.timers.next(), retry_);
  return sooner(pipe, sooner(memory.responses.next(), timer));
}

void Simd::prefetch() const {
  if (memory.responses.next() == never) return;
  const uint32_t job = memory.responses.front().tag;
  __builtin_prefetch(&execution_.jobs[job]);
  const auto* resident = reinterpret_cast<const std::byte*>(by_slot_[execution_.jobs.slot_of(job)]);
  for (size_t offset = 0; offset < sizeof(Resident); offset += host_line_bytes) __builtin_prefetch(resident + offset);
}

// Wait::nothing if only time stands between a wavefront and its next step.
Simd::Wait Simd::blocker(const Resident& resident) const {
  const exec::Next& next = resident.next;
  if (resident.on_alu && (next.barrier || next.unit == Unit::alu || resident.at_barrier)) return Wait::sequencer;
  if (resident.at_barrier) return Wait::barrier;
  if (next.barrier) {
    if (resident.outstanding_fetches > 0) return Wait::fetch;
    if (resident.outstanding_writes > 0) return Wait::write;
    if (resident.outstanding_data_shares > 0) return Wait::data_share;
  }
  if (resident.awaits_code) return Wait::instructions;
  const bool awaits_acknowledgements =
      next.unit == Unit::wait_ack && std::cmp_greater(resident.outstanding_acknowledgements, next.allowed_acks);
  return awaits_acknowledgements ? Wait::write : Wait::nothing;
}

void Simd::unblock_if_possible(Resident& resident, Cycle now) {
  if (resident.unblocked) return;
  if (const Wait wait = blocker(resident); wait != Wait::nothing) return set_wait(resident, wait);

  const exec::Next& next = resident.next;
  const bool alu = next.unit == Unit::alu;
  const Cycle operands_ready = alu || next.barrier ? resident.alu_results_at : 0;
  const Cycle ready = later(later(now, resident.earliest_issue), operands_ready);
  const bool locks_constants = alu && !resident.mid_clause && !next.constant_lines.empty();
  const Cycle constants_ready = locks_constants ? constants_.request(next.constant_lines, resident.number, now) : 0;
  set_wait(resident, constants_ready > ready ? Wait::constants : Wait::sequencer);
  resident.unblocked = true;
  (alu ? alu_queue_ : other_queue_).timers.push_at(later(ready, constants_ready), &resident);
}

void Simd::take_response(Cycle now) {
  const Response response = memory.responses.take();
  Job& job = execution_.jobs[response.tag];
  Resident& resident = *by_slot_[execution_.jobs.slot_of(response.tag)];
  --responses_awaited_;
  if (response.acknowledgement)
    --resident.outstanding_acknowledgements;
  else if (job.code)
    resident.awaits_code = false;
  else if (job.data_share)
    --resident.outstanding_data_shares;
  else if (job.reads)
    --resident.outstanding_fetches;
  else
    --resident.outstanding_writes;

  if (job.reports_accesses) [[unlikely]] {
    for (const CacheAccess& access : job.accesses) scheduler_.call(now, [&](Scheduler& it) { it.accessed(access); });
    job.accesses.clear();
  }
  if (context_.observed() && !response.acknowledgement && !job.code) {
    events::StepEvent step = job.step;
    step.end = now - timing_.clause_latency;
    context_.notify(&Observer::step_ended, step);
  }
  if (--job.responses_due == 0) execution_.jobs.release(job);
  unblock_if_possible(resident, now);
}

void Simd::end_segment(int half, Cycle now) {
  Resident& resident = *on_half_[half];
  pipe_.finish(half, now);
  resident.on_alu = false;
  resident.alu_results_at = now + timing_.clause_latency;
  if (resident.home->releasing) release_if_gathered(*resident.home, now);
  unblock_if_possible(resident, now);
}

// A barrier opens when its last wavefront has left the pipeline.
void Simd::release_if_gathered(ResidentGroup& group, Cycle now) {
  for (int half = 0; half < 2; ++half) {
    if (pipe_.busy(half) && on_half_[half]->home == &group && on_half_[half]->at_barrier) return;
  }
  group.releasing = false;
  for (Resident& resident : group.wavefronts) {
    if (!std::exchange(resident.at_barrier, false)) continue;
    resident.earliest_issue = std::max(resident.earliest_issue, now + timing_.clause_latency);
    unblock_if_possible(resident, now);
  }
}

void Simd::IssueQueue::make_ready(Resident& resident) {
  size_t place = ready.size();
  ready.emplace_back();
  for (; by_age && place > 0 && ready[place - 1]->launch_order < resident.launch_order; --place)
    ready[place] = ready[place - 1];
  ready[place] = &resident;
}

Simd::Resident& Simd::IssueQueue::take_ready(size_t place) {
  auto& resident = static_cast<Resident&>(*ready[place]);
  if (by_age && place + 1 < ready.size())
    std::shift_left(ready.begin() + static_cast<std::ptrdiff_t>(place), ready.end(), 1);
  else
    ready[place] = ready.back();
  ready.pop_back();
  return resident;
}

// Issuing.

bool Simd::may_issue_outside() const {
  const auto outside = [](const WavefrontView* wavefront) { return wavefront->next.unit != Unit::control; };
  return !other_queue_.ready.empty() && std::ranges::any_of(other_queue_.ready, outside);
}

// Any number of other steps may issue in a cycle, but only one ALU segment.
void Simd::issue(Cycle now) {
  while (Resident* resident = pick(other_queue_, now)) {
    if (resident->finished)
      retire(*resident, now);
    else
      issue_step(*resident, now);
  }
  issue_alu(now);
}

void Simd::issue_alu(Cycle now) {
  alu_held_ = false;
  if (!pipe_.can_start(now)) return;
  while (alu_queue_.timers.next() <= now) {
    Resident& resident = *alu_queue_.timers.take();
    if (resident.wait != Wait::sequencer) set_wait(resident, Wait::sequencer);
    alu_queue_.make_ready(resident);
  }
  Resident* resident = pick(alu_queue_, now);
  alu_held_ = resident == nullptr;
  if (resident != nullptr) issue_step(*resident, now);
}

// Null if none is ready, or the scheduler holds.
Simd::Resident* Simd::pick(IssueQueue& queue, Cycle now) {
  std::vector<WavefrontView*>& ready = queue.ready;
  if (ready.empty()) return nullptr;
  if (is_usual_scheduler_) return &queue.take_ready(OldestGroup::choose(ready));
  const size_t chosen = scheduler_.call(now, [&](Scheduler& policy) { return policy.pick(ready, residents_); });
  if (chosen >= ready.size()) [[unlikely]] {
    note_hold(chosen, ready.size(), now);
    return nullptr;
  }
  return &queue.take_ready(chosen);
}

[[gnu::noinline]] void Simd::note_hold(size_t chosen, size_t choices, Cycle now) {
  if (chosen != Scheduler::hold)
    scheduler_.fail(fmt::format("picked a wavefront that is not ready: index {}, where {} are ready", chosen, choices));
  const Cycle retry = std::exchange(scheduler_->retry_, never);
  if (retry <= now) scheduler_.fail(fmt::format("holds until cycle {}, which is not in the future", retry));
  retry_ = std::min(retry_, retry);
}

events::StepEvent Simd::step_event(const Resident& resident, Cycle now) const {
  return {.start = now,
          .end = now,
          .simd = index_,
          .slot = resident.slot,
          .wavefront = resident.number,
          .cf_address = resident.next.cf_address,
          .kind = static_cast<events::StepKind>(resident.next.unit),
          .half = resident.next.unit == Unit::alu ? pipe_.half_at(now) : 0,
          .continues = resident.mid_clause};
}

void Simd::issue_step(Resident& resident, Cycle now) {
  if (context_.has_observers()) [[unlikely]]
    report_start(resident, now);
  resident.last_issue = now;
  resident.earliest_issue = now + timing_.issue_cycles;
  resident.unblocked = false;
  execute(resident, now);
  find_next(resident, now);
  if (resident.home->releasing) release_if_gathered(*resident.home, now);
  unblock_if_possible(resident, now);
}

void Simd::execute(Resident& resident, Cycle now) {
  const int half = pipe_.half_at(now);
  const auto [outcome, transfers] = resident.steps.execute(execution_, now, half);
  if (transfers != nullptr) {
    await(resident, memory.send(step_event(resident, now), *transfers));
  } else if (outcome.passes > 0) {
    pipe_.start(half, now, outcome);
    on_half_[half] = &resident;
    resident.on_alu = true;
  } else {
    // Control flow. Nothing follows the last instruction, so that has nothing to delay.
    resident.earliest_issue = now + (outcome.finished ? 1 : timing_.control_latency);
    if (context_.observed()) [[unlikely]]
      report_end(resident, now);
  }

  resident.mid_clause = outcome.mid_clause;
  resident.finished = outcome.finished;
  resident.at_barrier = !outcome.finished && (outcome.waits_for_group || outcome.releases_group);
  if (outcome.releases_group) resident.home->releasing = true;
}

void Simd::await(Resident& resident, const Outstanding& sent) {
  resident.outstanding_fetches += sent.fetches;
  resident.outstanding_writes += sent.writes;
  resident.outstanding_data_shares += sent.data_shares;
  resident.outstanding_acknowledgements += sent.acknowledgements;
  responses_awaited_ += sent.total();
}

// A wavefront ends as if by a last instruction that waits for everything.
void Simd::find_next(Resident& resident, Cycle now) {
  if (resident.finished)
    resident.next = {.unit = Unit::wait_ack, .cf_address = resident.next.cf_address};
  else
    resident.steps.peek(execution_, resident.next);
  if (memory.instructions.connected()) [[unlikely]]
    ask_for_code(resident, now);
}

// The sequencer asks for an ALU clause as soon as it knows that it comes next.
[[gnu::noinline]] void Simd::ask_for_code(Resident& resident, Cycle now) {
  if (resident.next.unit != Unit::alu || resident.mid_clause) return;
  const events::StepEvent step{.start = now, .simd = index_, .slot = resident.slot, .wavefront = resident.number};
  memory.ask_for_code(step, execution_.code.lines_of(resident.next.cf_address));
  resident.awaits_code = true;
  ++responses_awaited_;
}

}  // namespace vliw5::timing
