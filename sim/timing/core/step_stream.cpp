#include "sim/timing/core/step_stream.hpp"

#include "sim/exec/wavefront.hpp"
#include "support/errors.hpp"

namespace vliw5::timing {

void StepStream::open(StartedGroup& group, int member) {
  group_ = &group;
  wavefront_ = group.group->members[member];
}

void StepStream::peek(ExecutionContext& context, exec::Next& next) {
  if (tape_.empty()) {
    next = fault_ ? fault_->step : wavefront_->next;
    const bool gains = next.unit != exec::Unit::control;
    if (!next.independent || !gains || !context.may_execute_early || fault_) return;
    execute_early(context);
    return;
  }
  const auto& record = tape_.front<StepRecord>();
  next = context.executor.instruction(record.cf_address);
  next.unit = record.unit;
  // The host has long forgotten these.
  __builtin_prefetch(tape_.bytes().data() + 64);
  __builtin_prefetch(tape_.bytes().data() + 128);
}

Step StepStream::execute(ExecutionContext& context, Cycle now, int half) {
  if (tape_.empty()) {
    if (context.ahead == nullptr) {
      if (fault_) std::rethrow_exception(fault_->error);
      return context.recorder.describe(context.executor.step(*wavefront_, now, half));
    }
    static constexpr exec::Outcome cut_short{.releases_group = true, .finished = true};
    if (!await_steps(*context.ahead)) return {cut_short};
  }
  ++replayed_;
  const Step step = context.player.replay(tape_);
  if (step.outcome.waits_for_group) arrive_at_barrier(context.player.outcome, *context.ahead);
  return step;
}

// False if the run winds down, and the wavefront has to end where it is.
[[gnu::noinline]] bool StepStream::await_steps(exec::GroupsAhead& ahead) {
  while (tape_.empty() && group_->batch != nullptr) ahead.take_turn(*group_);
  return !tape_.empty();
}

// While the run winds down, some wavefronts will never arrive.
void StepStream::arrive_at_barrier(exec::Outcome& outcome, const exec::GroupsAhead& ahead) {
  exec::Group& group = *group_->group;
  if (++group.at_barrier < group.working && !ahead.winding_down()) return;
  group.at_barrier = 0;
  outcome.waits_for_group = false;
  outcome.releases_group = true;
}

void StepStream::execute_early(ExecutionContext& context) {
  constexpr size_t most_steps = 48, most_bytes = 4096;
  tape_.clear();
  receipts_.clear();
  replayed_ = 0;
  const auto scope = context.executor.hold_float_mode();
  const exec::Next& next = wavefront_->next;
  while (receipts_.size() < most_steps && tape_.size() < most_bytes && next.independent) {
    const uint32_t cf_address = next.cf_address;
    const exec::Unit unit = next.unit;
    try {
      const exec::Outcome& outcome = context.executor.step_early(*wavefront_, receipts_.emplace_back());
      context.recorder.record(cf_address, unit, outcome, tape_);
    } catch (const ProgramFault&) {
      fault_ = std::make_unique<Fault>(Fault{context.executor.instruction(cf_address), std::current_exception()});
      fault_->step.unit = unit;
      return;
    }
  }
}

void StepStream::abandon(exec::Executor& executor) {
  for (; replayed_ < receipts_.size(); ++replayed_) executor.take_back(receipts_[replayed_]);
}

}  // namespace vliw5::timing
