#include "sim/timing/memory/export_unit.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

// An instruction sends all its lines in one cycle, unless too many are on their way. Then the next answer lets it go
// on.
[[gnu::flatten]] Cycle ExportUnit::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    if (!stalled()) {
      const bool has_work = job_ != nullptr || !waiting_.empty();
      const Cycle next_instruction = has_work ? free_ : later(free_, simds.requests.next());
      if (next_instruction >= horizon) {
        take_answers(horizon);
        return sooner(next_instruction, memory.responses.next());
      }
      free_ = next_instruction;
      begin_instruction(free_);
    }
    send_lines(horizon);
    if (stalled()) return memory.responses.next();
    take_answers(free_ + 1);
    end_instruction();
  }
}

// A memory instruction moves a whole register for each lane, whatever its mask.
uint32_t ExportUnit::cycles(const Job::Instruction& instruction) const {
  const uint64_t bytes =
      instruction.kind == exec::AccessKind::pixel_write ? instruction.bytes_per_lane : isa::register_bytes;
  const uint64_t lanes = context_.config.simd.lanes;
  const config::Config::Exports& rates = context_.config.exports;
  return static_cast<uint32_t>(
      std::max(divide_up(lanes, rates.pixels_per_cycle), divide_up(bytes * lanes, rates.bytes_per_cycle)));
}

JobRequest ExportUnit::take_job(Cycle now) {
  if (!context_.config.exports.oldest_first) return simds.requests.take();
  for (; simds.requests.next() <= now; ++arrivals_) {
    const JobRequest request = simds.requests.take();
    waiting_.push({{request.job->step.wavefront, arrivals_}, request});
  }
  const JobRequest oldest = waiting_.top().request;
  waiting_.pop();
  return oldest;
}

void ExportUnit::begin_job(const JobRequest& request) {
  if (free_places_.empty()) {
    free_places_.push_back(static_cast<uint16_t>(exports_.size()));
    exports_.emplace_back();
  }
  place_ = free_places_.back();
  free_places_.pop_back();
  job_ = request.job;
  const auto unanswered = static_cast<uint32_t>(job_->lines.size() + 1);
  exports_[place_] = {request.tag, request.requester, job_->reads, job_->acknowledged, unanswered};
  instruction_ = job_->instructions.data();
  line_ = job_->lines.data();
}

[[gnu::noinline]] void ExportUnit::begin_instruction(Cycle now) {
  if (job_ == nullptr) begin_job(take_job(now));
  lines_end_ = job_->lines.data() + instruction_->lines_end;
  duration_ = cycles(*instruction_);
}

// It stops at a line for which no room comes before the horizon.
void ExportUnit::send_lines(Cycle horizon) {
  const auto wavefront = static_cast<uint32_t>(job_->step.wavefront);
  const Job::Instruction instruction = *instruction_;
  Cycle now = free_;
  const Line* line = line_;
  for (; line != lines_end_; ++line, --room_) {
    if (room_ == 0) {
      const Cycle answer = memory.responses.next();
      if (answer >= horizon) break;
      now = later(now, answer);
      take_answer(answer);
    }
    const LineWrite request{.wavefront = wavefront,
                            .line = line->number,
                            .tag = place_,
                            .bytes = static_cast<uint16_t>(line->lanes * instruction.bytes_per_lane),
                            .lanes = static_cast<uint8_t>(line->lanes),
                            .conflicts = static_cast<uint8_t>(line->conflicts),
                            .kind = instruction.kind};
    memory.requests.send(now + duration_, request, context_.addresses.locate(request.line).channel);
  }
  line_ = line;
  counters_.exports.stall_cycles += now - std::exchange(free_, now);
}

[[gnu::noinline]] void ExportUnit::end_instruction() {
  free_ += duration_;
  counters_.exports.busy_cycles += duration_;
  if (instruction_++ != &job_->instructions.back()) return;
  job_ = nullptr;
  Export& sent = exports_[place_];
  if (!sent.reads) simds.responses.send(free_, {sent.tag}, sent.requester);
  if (--sent.unanswered == 0) finish(place_, free_);
}

void ExportUnit::take_answers(Cycle before) {
  for (Cycle now = memory.responses.next(); now < before; now = memory.responses.next()) take_answer(now);
}

void ExportUnit::take_answer(Cycle now) {
  const auto place = static_cast<uint16_t>(memory.responses.take().tag);
  ++room_;
  if (--exports_[place].unanswered == 0) finish(place, now);
  extend_launch_to(now);
}

[[gnu::noinline]] void ExportUnit::finish(uint16_t place, Cycle now) {
  const Export& done = exports_[place];
  if (done.reads) simds.responses.send(now, {done.tag}, done.requester);
  if (done.acknowledged) simds.responses.send(now, {.tag = done.tag, .acknowledgement = true}, done.requester);
  free_places_.push_back(place);
}

std::string ExportUnit::state() const {
  const int lines_out = context_.config.exports.lines - room_;
  const size_t queued = simds.requests.size() + waiting_.size();
  if (queued == 0 && job_ == nullptr && lines_out == 0) return {};
  return fmt::format("{} exports queued; waits for the channels to take {} lines{}", queued, lines_out,
                     stalled() ? "; stalled at exports.lines" : "");
}

}  // namespace vliw5::timing
