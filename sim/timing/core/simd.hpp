#pragma once

#include <array>
#include <deque>
#include <vector>

#include "sim/exec/whereabouts.hpp"
#include "sim/timing/core/access_router.hpp"
#include "sim/timing/core/alu_pipe.hpp"
#include "sim/timing/core/constant_cache.hpp"
#include "sim/timing/core/dispatcher.hpp"
#include "sim/timing/core/step_stream.hpp"

namespace vliw5::timing {

// A SIMD's sequencer, which decides when each resident wavefront takes its next step.
//
// After each step a wavefront is blocked, until what it waits for has come. It then sleeps on a timer for its latency,
// and is ready from then on. The scheduler picks among the ready ones. SimdRunner says which cycles are simulated when.
class Simd {
 public:
  // `block` is what the ports wake.
  Simd(Block& block, const RunContext& context, ExecutionContext& execution, int index, const GroupSupply& supply);

  ResponderPorts<GroupRequest> dispatcher;
  AccessRouter memory;

  // Its wavefronts start one after another from `now`.
  void start_group(const GroupRequest& request, Cycle now);
  // The two parts of a cycle: whatever ends or arrives in it, and then the steps that issue.
  void wake_up(Cycle now);
  void issue(Cycle now);
  // The first cycle from `from` in which anything happens.
  Cycle next_action(Cycle from) const;

  // Has the host fetch what its next response will need.
  void prefetch() const;

  // What it declares, so that it may be run ahead of the others.
  bool has_room() const { return resident_groups_ < supply_.per_simd; }
  bool awaits_memory() const { return responses_awaited_ > 0; }
  bool may_issue_outside() const;  // Whether issue() could now send a request, or end a wavefront.

  Cycle reached() const { return charged_until_; }
  int resident_groups() const { return resident_groups_; }
  void check_finished() const;
  // Charges the cycles up to the end of the run.
  void close_counters(Cycle end);
  std::string state() const;
  void add_whereabouts(std::vector<exec::Whereabouts>& all) const;

 private:
  // Why a wavefront is not issuing. An idle cycle is charged to the first that any wavefront has.
  enum class Wait : uint8_t { fetch, write, data_share, constants, instructions, barrier, sequencer, nothing };
  static constexpr size_t kinds_of_wait = static_cast<size_t>(Wait::nothing);

  struct ResidentGroup;
  struct Progress : WavefrontView {
    ResidentGroup* home = nullptr;
    Wait wait = Wait::sequencer;
    Cycle earliest_issue = 0;  // Of any next instruction.
    Cycle alu_results_at = 0;  // Of one that waits for the last ALU clause.
    int outstanding_writes = 0, outstanding_data_shares = 0, outstanding_acknowledgements = 0;
    bool unblocked = false;  // It is on a timer, or ready.
    bool awaits_code = false;
    bool on_alu = false, mid_clause = false, at_barrier = false, finished = false;
  };
  struct alignas(host_line_bytes) Resident : Progress {
    StepStream steps;  // It keeps its storage for the slot's next wavefront.
  };
  struct ResidentGroup {
    StartedGroup started;
    std::vector<Resident> wavefronts;
    GroupRequest request{};
    int number = 0, unfinished = 0;
    bool releasing = false;  // All have reached the barrier, but some are still on their way through the pipeline.
  };
  // The unblocked wavefronts that want one kind of unit.
  struct IssueQueue {
    TimedQueue<Resident*> timers;
    std::vector<WavefrontView*> ready;  // Oldest last, if `by_age`.
    bool by_age = true;

    void make_ready(Resident& resident);
    Resident& take_ready(size_t place);
  };

  ResidentGroup& free_group();
  void begin_execution(ResidentGroup& group);
  void retire(Resident& resident, Cycle now);

  Wait blocker(const Resident& resident) const;
  void unblock_if_possible(Resident& resident, Cycle now);
  void take_response(Cycle now);
  void end_segment(int half, Cycle now);
  void release_if_gathered(ResidentGroup& group, Cycle now);

  void issue_alu(Cycle now);
  Resident* pick(IssueQueue& queue, Cycle now);
  void note_hold(size_t chosen, size_t choices, Cycle now);
  void issue_step(Resident& resident, Cycle now);
  events::StepEvent step_event(const Resident& resident, Cycle now) const;
  void execute(Resident& resident, Cycle now);
  void await(Resident& resident, const Outstanding& sent);
  void find_next(Resident& resident, Cycle now);
  void ask_for_code(Resident& resident, Cycle now);

  void set_wait(Resident& resident, Wait wait);
  uint64_t& idle_cause() const;
  void charge_idle(Cycle now);
  void notify(void (events::Observer::*method)(const events::WavefrontEvent&), const Resident& resident,
              Cycle now) const;
  [[gnu::noinline]] void report_start(const Resident& resident, Cycle now);
  [[gnu::noinline]] void report_end(const Resident& resident, Cycle now) const;
  static const char* activity(const Resident& resident);

  const RunContext& context_;
  const config::Config::Simd& timing_;
  events::Counters& counters_;
  ExecutionContext& execution_;
  const int index_;
  const GroupSupply supply_;
  Hosted<Scheduler> scheduler_;
  const bool is_usual_scheduler_;
  AluPipe pipe_;
  ConstantCache constants_;

  std::deque<ResidentGroup> groups_;
  std::vector<ResidentGroup*> free_groups_;
  int resident_groups_ = 0, responses_awaited_ = 0;
  std::vector<Resident*> by_slot_;
  std::vector<WavefrontView*> residents_;  // Oldest first.
  IssueQueue alu_queue_, other_queue_;
  bool alu_held_ = false;  // By the scheduler.
  Cycle retry_ = never;    // When the scheduler wants to be asked again.
  std::array<Resident*, 2> on_half_{};
  std::array<int, kinds_of_wait> waiting_{};  // Wavefronts.
  Cycle charged_until_ = 0;
};

}  // namespace vliw5::timing
