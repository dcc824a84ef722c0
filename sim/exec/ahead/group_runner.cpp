#include "sim/exec/ahead/group_runner.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "sim/exec/alu/float_mode.hpp"

namespace vliw5::exec {

RunningGroup::RunningGroup(const LaunchState& launch) : footprint(launch.demand.wavefronts, launch.demand.lds_bytes) {
  add_members(launch, group);
}

GroupRunner::GroupRunner(LaunchState& launch, std::deque<Region>& regions, bool guesses,
                         std::unique_ptr<Recorder> recorder)
    : context_(launch), guard_(regions, guesses), recorder_(std::move(recorder)), members_(launch.demand.wavefronts) {
  context_.guard = &guard_;
}

std::unique_ptr<RunningGroup> GroupRunner::begin(uint64_t group) {
  if (spare_.empty()) spare_.push_back(std::make_unique<RunningGroup>(context_.launch));
  std::unique_ptr<RunningGroup> running = std::move(spare_.back());
  spare_.pop_back();
  running->group.index = group;
  begin_group(context_, running->group);
  running->footprint.begin_group();
  running->repeats.reset();
  return running;
}

// False if it can take no step.
bool GroupRunner::advance(RunningGroup& running, Wavefront& wavefront, size_t quota) {
  Member& member = members_[wavefront.index_in_group];
  const auto may_step = [&] {
    return !wavefront.finished && !wavefront.at_barrier && member.spent + member.tape.size() < quota;
  };
  if (!may_step()) return false;
  guard_.follow(wavefront, running.footprint);
  do {
    const uint32_t cf_address = wavefront.next.cf_address;
    const Unit unit = wavefront.next.unit;
    const Outcome& outcome = step(context_, wavefront);
    member.spent += 2 * (size_t{outcome.passes} + 1);
    if (recorder_) recorder_->record(cf_address, unit, outcome, member.tape);
    if (outcome.releases_group) running.footprint.pass_barrier();
    if (running.repeats) running.repeats->after_step(wavefront);
  } while (may_step());
  return true;
}

void GroupRunner::run(Turn& turn, size_t quota, Tape& tape) {
  if (!turn.running) turn.running = begin(turn.group);
  RunningGroup& running = *turn.running;
  const std::vector<Wavefront*>& wavefronts = running.group.members;
  if (constexpr uint64_t soon = 64; turn.watch_among > 0)
    running.repeats = std::make_unique<RepeatDetector>(context_.launch, soon, turn.watch_among);
  for (size_t i = 0; i < members_.size(); ++i) {
    members_[i].tape.clear();
    members_[i].spent = (turn.resting >> i & 1) != 0 ? quota : 0;
  }

  const UsualFloatScope scope(context_.in_usual_mode);
  for (bool any = true; std::exchange(any, false);)
    for (Wavefront* wavefront : wavefronts) any |= advance(running, *wavefront, quota);
  if (running.repeats && running.repeats->suspicious()) throw SeemsEndless();

  turn.working = running.group.working;
  turn.tape_offset = tape.size();
  for (const Wavefront* wavefront : wavefronts) {
    const Tape& steps = members_[wavefront->index_in_group].tape;
    const Next& next = wavefront->next;
    new (tape.extend(sizeof(TurnHeader)))
        TurnHeader{static_cast<uint32_t>(steps.size()), next.cf_address, next.unit, wavefront->finished};
    tape.write(steps.bytes());
    turn.effort += wavefront->effort;
  }
  if (!std::ranges::all_of(wavefronts, &Wavefront::finished)) return;
  guard_.end_group();
  spare_.push_back(std::move(turn.running));
}

}  // namespace vliw5::exec
