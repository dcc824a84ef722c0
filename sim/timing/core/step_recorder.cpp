#include "sim/timing/core/step_recorder.hpp"

#include <new>

namespace vliw5::timing {

[[gnu::flatten]] void StepRecorder::record(uint32_t cf_address, exec::Unit unit, const exec::Outcome& outcome,
                                           exec::Tape& tape) {
  static constexpr Transfers none;
  const Transfers* made = describe(outcome).transfers;
  const Transfers& transfers = made != nullptr ? *made : none;
  new (tape.extend(sizeof(StepRecord))) StepRecord{.cf_address = cf_address,
                                                   .passes = outcome.passes,
                                                   .stall_passes = outcome.stall_passes,
                                                   .lds_uses = static_cast<uint16_t>(outcome.lds.size()),
                                                   .instructions = static_cast<uint16_t>(transfers.instructions.size()),
                                                   .share_uses = static_cast<uint16_t>(transfers.share_uses.size()),
                                                   .unit = unit,
                                                   .mid_clause = outcome.mid_clause,
                                                   .at_barrier = outcome.waits_for_group || outcome.releases_group,
                                                   .finished = outcome.finished,
                                                   .acknowledged = transfers.acknowledged,
                                                   .reads = transfers.reads};
  tape.write(outcome.lds);
  if (made == nullptr) return;
  tape.write(transfers.share_uses);
  tape.write(transfers.instructions);
  tape.write(transfers.lines);
}

}  // namespace vliw5::timing
