#include "sim/timing/memory/export_unit.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

// An instruction sends all its lines in one cycle, unless too many are on their way. Then the next answer lets it go
// on.
[[gnu::flatten]] Cycle ExportUnit::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const bool resumes = stalled();
    const bool has_work = job_ != nullptr || !waiting_.empty();
    const Cycle next_instruction = has_work ? free_ : later(free_, simds.requests.next());
    const Cycle now = resumes ? memory.responses.next() : next_instruction;
    take_answers(sooner(now + 1, horizon));
    if (now >= horizon) return sooner(now, memory.responses.next());

    if (resumes)
      counters_.exports.stall_cycles += now - free_;
    else
      begin_instruction(now);
    free_ = now;
    send_lines();
    if (!stalled()) end_instruction();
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

void ExportUnit::send_lines() {
  for (; line_ != lines_end_ && room_ > 0; ++line_, --room_) {
    const Line line = *line_;
    const LineWrite request{.wavefront = static_cast<uint32_t>(job_->step.wavefront),
                            .line = line.number,
                            .tag = place_,
                            .bytes = static_cast<uint16_t>(line.lanes * instruction_->bytes_per_lane),
                            .lanes = static_cast<uint8_t>(line.lanes),
                            .conflicts = static_cast<uint8_t>(line.conflicts),
                            .kind = instruction_->kind};
    memory.requests.send(free_ + duration_, request, context_.addresses.locate(line.number).channel);
  }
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
  for (Cycle now = memory.responses.next(); now < before; now = memory.responses.next()) {
    const auto place = static_cast<uint16_t>(memory.responses.take().tag);
    ++room_;
    extend_launch_to(now);
    if (--exports_[place].unanswered == 0) finish(place, now);
  }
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
