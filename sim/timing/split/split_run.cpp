#include "sim/timing/split/split_run.hpp"

#include <algorithm>

namespace vliw5::timing {
namespace {

Cycle window_of(const Links& links) {
  return std::min({links.l2.latency.out, links.l2.latency.back, links.write.latency.out, links.write.latency.back});
}

}  // namespace

template <class Read, class Write>
void SplitRun::Report<Read, Write>::deliver() const {
  Mailbox<Read>::prefetch(reads);
  Mailbox<Write>::prefetch(writes);
  Mailbox<Read>::deliver(reads);
  Mailbox<Write>::deliver(writes);
}

template <class Read, class Write>
void SplitRun::Side<Read, Write>::part_from(const std::vector<Stage*>& others) {
  reads.set_in_service(true);
  writes.set_in_service(true);
  for (Stage* stage : stages) stage->part_from(others, window_start);
}

template <class Read, class Write>
void SplitRun::Side<Read, Write>::rejoin() {
  reads.set_in_service(false);
  writes.set_in_service(false);
  for (Stage* stage : stages) stage->rejoin();
}

template <class Read, class Write>
Cycle SplitRun::Side<Read, Write>::next_due() const {
  Cycle due = never;
  for (const Stage* stage : stages) due = sooner(due, stage->due());
  return due;
}

template <class Read, class Write>
SplitRun::Report<Read, Write> SplitRun::Side<Read, Write>::run_window(Cycle start, Cycle last_cycle) {
  window_start = start;
  reads.begin_window();
  writes.begin_window();
  for (Stage* stage : stages)
    if (stage->due() != never) stage->activate(last_cycle);
  return {reads.end_window(), writes.end_window(), next_due()};
}

// Any other link with ends on both sides would need a mailbox too.
bool SplitRun::suits(const WiredChip& chip) { return chip.inserted.empty() && chip.stages.icache.blocks().empty(); }

SplitRun::SplitRun(WiredChip& chip, exec::Crew& crew, Cycle last_cycle, bool eager)
    : crew_(crew),
      last_cycle_(last_cycle),
      window_(window_of(chip.links)),
      eager_(eager),
      far_{{&chip.stages.l2, &chip.stages.writes, &chip.stages.dram}},
      near_{{&chip.stages.texture, &chip.stages.exports, &chip.stages.gds, &chip.stages.shader}} {
  for (const auto& end : chip.links.l2.requesters) near_.reads.add(*end.requests);
  for (const auto& end : chip.links.l2.responders) far_.reads.add(*end.responses);
  for (const auto& end : chip.links.write.requesters) near_.writes.add(*end.requests);
  for (const auto& end : chip.links.write.responders) far_.writes.add(*end.responses);
}

void SplitRun::invite() {
  if (meeting_->lockstep.missed_partner()) payoff_.note_missed_partner(Payoff::Clock::now());
  wants_partner_ = crew_.members() > 1 && (eager_ || payoff_.may_split(Payoff::Clock::now()));
  if (!wants_partner_ || !meeting_->lockstep.invite()) return;
  // `this` is used only within a window, which the run waits for.
  crew_.post([this, &crew = crew_, meeting = meeting_](size_t member) {
    meeting->lockstep.serve([&] { run_far_window(); }, [&] { return member == 0 || crew.is_behind(); });
  });
  if (eager_) meeting_->lockstep.await_answer();
}

void SplitRun::run_interval() {
  NearReport near{.next = near_.next_due()};
  FarReport far{.next = far_.next_due()};
  near_.window_start = sooner(near.next, far.next);
  if (near_.window_start == never) return;

  payoff_.begin_interval(now());
  near_.part_from(far_.stages);
  far_.part_from(near_.stages);
  try {
    run_windows(near, far);
  } catch (...) {
    meeting_->lockstep.await_partner();
    throw;
  }
  near.deliver();
  far.deliver();
  near_.rejoin();
  far_.rejoin();
  payoff_.end_interval(now());
}

// It leaves the last window's messages undelivered.
void SplitRun::run_windows(NearReport& near, FarReport& far) {
  constexpr size_t between_judgements = 256;
  auto& [lockstep, report] = *meeting_;
  for (size_t window = 1; window % between_judgements != 0 || payoff_.may_go_on(now()); ++window) {
    const Cycle first_arrival = near.empty() && far.empty() ? never : near_.window_start + window_;
    const Cycle start = std::min({near.next, far.next, first_arrival});
    if (start == never) return;
    report = NearReport{near.reads, near.writes, start};
    if (!lockstep.begin_window()) return;

    far.deliver();
    near = near_.run_window(start, last_cycle_);
    lockstep.await_partner();
    if (const auto* failure = std::get_if<std::exception_ptr>(&report)) std::rethrow_exception(*failure);
    far = std::get<FarReport>(report);
  }
}

// On the partner's thread.
void SplitRun::run_far_window() {
  auto& report = meeting_->report;
  try {
    const NearReport near = std::get<NearReport>(report);
    near.deliver();
    report = far_.run_window(near.next, last_cycle_);
  } catch (...) {
    report = std::current_exception();
  }
}

}  // namespace vliw5::timing
