#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "sim/exec/ahead/groups_ahead.hpp"
#include "sim/timing/core/code_layout.hpp"
#include "sim/timing/core/job_pool.hpp"
#include "sim/timing/core/step_recorder.hpp"
#include "sim/timing/ticks.hpp"

namespace vliw5::timing {

// What the SIMDs of a stage execute with. None of it is hardware.
struct ExecutionContext {
  exec::Executor& executor;
  CodeLayout code;
  StepRecorder recorder;
  bool may_execute_early;
  exec::GroupsAhead* ahead = nullptr;  // If other threads execute the groups.
  StepPlayer player;
  JobPool jobs;
};

using StartedGroup = exec::GroupsAhead::Resident;

// Gives a SIMD the steps of one wavefront, as if each were executed when it issues.
//
// Many are executed earlier and replayed from a tape, though no result depends on that. With several host threads, all
// are. With one, the resident wavefronts' registers are together many times the host's cache, so each wavefront runs on
// through its independent steps while its own are at hand.
class StepStream {
 public:
  exec::Tape& tape() { return tape_; }
  void open(StartedGroup& group, int member);
  const exec::Wavefront& wavefront() const { return *wavefront_; }

  // Sets `next` to what the wavefront will do.
  void peek(ExecutionContext& context, exec::Next& next);
  // Throws ProgramFault or GaveUp. The spans last until the next call of any stream.
  Step execute(ExecutionContext& context, Cycle now, int half);
  // For a run that is cut short: the steps that never had their turn do not count.
  void abandon(exec::Executor& executor);

 private:
  void execute_early(ExecutionContext& context);
  bool await_steps(exec::GroupsAhead& ahead);
  void arrive_at_barrier(exec::Outcome& outcome, const exec::GroupsAhead& ahead);

  struct Fault {
    exec::Next step;
    std::exception_ptr error;
  };

  exec::Wavefront* wavefront_ = nullptr;
  std::unique_ptr<Fault> fault_;  // Of early execution, in the step after the tape's last.
  size_t replayed_ = 0;
  exec::Tape tape_;
  StartedGroup* group_ = nullptr;
  std::vector<exec::Receipt> receipts_;  // What each early step added to the launch's counts.
};

}  // namespace vliw5::timing
