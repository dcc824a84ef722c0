#pragma once

#include "sim/exec/ahead/recorder.hpp"
#include "sim/timing/core/transfers.hpp"

namespace vliw5::timing {

// All that timing needs of a step.
struct Step {
  exec::Outcome outcome;  // But for its accesses.
  Transfers transfers;
};

// How a step that was executed before its time begins on a tape. Its lists follow.
struct StepRecord {
  uint32_t cf_address;
  uint32_t passes, stall_passes;
  uint16_t lds_uses, instructions, share_uses;
  exec::Unit unit;
  bool mid_clause : 1, at_barrier : 1, finished : 1, acknowledged : 1, reads : 1;
};

class StepRecorder final : public exec::Recorder {
 public:
  explicit StepRecorder(const config::Config& config) : maker(config) {}
  void record(uint32_t cf_address, exec::Unit unit, const exec::Outcome& outcome, exec::Tape& tape) override;

  TransferMaker maker;
};

// Takes a step from the tape. At a barrier it waits: whether it is the last to arrive depends on the timing.
inline Step replay(exec::Tape& tape) {
  const StepRecord& record = tape.read<StepRecord>(1).front();
  Step step{{.passes = record.passes,
             .stall_passes = record.stall_passes,
             .lds = tape.read<exec::LdsUse>(record.lds_uses),
             .mid_clause = record.mid_clause,
             .waits_for_group = record.at_barrier,
             .finished = record.finished}};
  Transfers& transfers = step.transfers;
  transfers.share_uses = tape.read<ShareUse>(record.share_uses);
  if (record.instructions == 0) return step;
  transfers.instructions = tape.read<Job::Instruction>(record.instructions);
  transfers.lines = tape.read<Line>(transfers.instructions.back().lines_end);
  transfers.acknowledged = record.acknowledged;
  transfers.reads = record.reads;
  return step;
}

}  // namespace vliw5::timing
