#include "sim/timing/memory/export_unit.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

ExportUnit::ExportUnit(Fabric& fabric, int index)
    : Block(fabric.stages.exports, "export", index),
      fabric_(fabric),
      index_(index),
      jobs_(fabric.exports[index]),
      acks_(fabric.export_acks[index]) {
  jobs_.read_by(*this);
  acks_.read_by(*this);
}

[[gnu::flatten]] Cycle ExportUnit::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const Cycle next_send = stalled_ ? never : current_ != nullptr ? free_ : std::max(free_, jobs_.next());
    const Cycle next = std::min(acks_.next(), next_send);
    if (next >= horizon) return next;
    next == acks_.next() ? take_ack(next) : send(next);
  }
}

// A memory instruction moves a whole register for each lane, whatever its mask.
uint32_t ExportUnit::cycles(const Job::Instruction& instruction) const {
  const uint64_t bytes =
      instruction.kind == exec::AccessKind::pixel_write ? instruction.bytes_per_lane : isa::register_bytes;
  const config::Config::Exports& rates = fabric_.config.exports;
  return static_cast<uint32_t>(std::max(divide_up<uint64_t>(isa::wavefront_lanes, rates.pixels_per_cycle),
                                        divide_up(bytes * isa::wavefront_lanes, rates.bytes_per_cycle)));
}

void ExportUnit::send(Cycle now) {
  if (current_ == nullptr) {
    current_ = jobs_.take();
    instruction_ = line_ = 0;
  }
  Job& job = *current_;
  const Job::Instruction& instruction = job.instructions[instruction_];
  const uint32_t duration = cycles(instruction);
  free_ = now;
  for (; line_ < instruction.lines_end; ++line_) {
    stalled_ = lines_out_ == fabric_.config.exports.lines;
    if (stalled_) return;
    const Line line = job.lines[line_];
    ++lines_out_;
    ++job.lines_out;
    fabric_.writes[fabric_.map.channel(line.number)].post(
        now + duration + fabric_.l2_link.out, index_,
        {&job, line.number, static_cast<uint16_t>(line.lanes * instruction.bytes_per_lane),
         static_cast<uint8_t>(line.lanes), static_cast<uint8_t>(line.conflicts), static_cast<uint8_t>(index_),
         instruction.kind});
  }
  free_ += duration;
  fabric_.counters.exports.busy_cycles += duration;
  if (++instruction_ < job.instructions.size()) return;
  current_ = nullptr;
  if (!job.reads) fabric_.complete(&job, free_ + fabric_.export_link.back, from_export);
  finish_if_answered(&job, free_);
}

void ExportUnit::take_ack(Cycle now) {
  Job* job = acks_.take();
  --lines_out_;
  --job->lines_out;
  fabric_.reach(now);
  if (job != current_) finish_if_answered(job, now);
  if (stalled_) {
    fabric_.counters.exports.stall_cycles += now - free_;
    free_ = now;
    stalled_ = false;
  }
}

void ExportUnit::finish_if_answered(Job* job, Cycle now) {
  if (job->lines_out > 0) return;
  const Cycle arrival = now + fabric_.export_link.back;
  if (job->reads) fabric_.complete(job, arrival, from_export);
  if (job->acknowledged) fabric_.complete(job, arrival, from_export, true);
  fabric_.release(job);
}

std::string ExportUnit::state() const {
  if (jobs_.size() == 0 && current_ == nullptr && lines_out_ == 0) return {};
  return fmt::format("{} exports queued; waits for the channels to take {} lines{}", jobs_.size(), lines_out_,
                     stalled_ ? "; stalled at exports.lines" : "");
}

}  // namespace vliw5::timing
