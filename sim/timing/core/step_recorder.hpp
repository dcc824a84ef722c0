#pragma once

#include "sim/exec/ahead/recorder.hpp"
#include "sim/timing/core/transfers.hpp"

namespace vliw5::timing {

// All that timing needs of a step.
struct Step {
  const exec::Outcome& outcome;
  const Transfers* transfers = nullptr;  // They stand for the outcome's accesses, if it has any.
};

// How a step that was executed before its time begins on a tape. Its lists follow.
struct StepRecord {
  uint32_t cf_address;
  uint32_t passes, stall_passes;
  uint16_t lds_uses, instructions, share_uses;
  exec::Unit unit;
  bool mid_clause, at_barrier, finished, acknowledged, reads;
};

class StepRecorder final : public exec::Recorder {
 public:
  explicit StepRecorder(const config::Config& config) : maker_(config) {}

  void record(uint32_t cf_address, exec::Unit unit, const exec::Outcome& outcome, exec::Tape& tape) override;
  // It lasts until the next call.
  Step describe(const exec::Outcome& outcome) {
    return {outcome, outcome.accesses.empty() ? nullptr : &maker_.make(outcome.accesses)};
  }

 private:
  TransferMaker maker_;
};

// Takes steps from tapes.
struct StepPlayer {
  exec::Outcome outcome;
  Transfers transfers;

  // At a barrier the step waits: whether it is the last to arrive depends on the timing.
  Step replay(exec::Tape& tape) {
    const StepRecord& record = tape.read<StepRecord>(1).front();
    outcome.passes = record.passes;
    outcome.stall_passes = record.stall_passes;
    outcome.lds = tape.read<exec::LdsUse>(record.lds_uses);
    outcome.mid_clause = record.mid_clause;
    outcome.waits_for_group = record.at_barrier;
    outcome.releases_group = false;
    outcome.finished = record.finished;
    if (record.instructions + record.share_uses == 0) return {outcome};

    transfers.share_uses = tape.read<ShareUse>(record.share_uses);
    transfers.instructions = tape.read<Job::Instruction>(record.instructions);
    transfers.lines = tape.read<Line>(record.instructions > 0 ? transfers.instructions.back().lines_end : 0);
    transfers.acknowledged = record.acknowledged;
    transfers.reads = record.reads;
    return {outcome, &transfers};
  }
};

}  // namespace vliw5::timing
