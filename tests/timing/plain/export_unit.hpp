#pragma once

#include <algorithm>
#include <deque>
#include <list>

#include "tests/timing/plain/write_path.hpp"

namespace vliw5::timing::plain {

class ExportUnit : public Unit {
 public:
  ExportUnit(Chip& whole, Block& owner, size_t engine, std::deque<WritePath>& paths)
      : Unit(whole, owner, engine), exports_(whole.config.exports), paths_(paths) {}

  void tick() {
    while (has_request()) waiting_.push_back(simds.requests.take());
    if (free_ > chip.now || (!in_mid_task() && waiting_.empty())) return;
    if (!in_mid_task()) begin_task();

    Task& task = tasks.back();
    const Job::Instruction& instruction = task.job.instructions[task.instruction];
    const Cycle done = chip.now + cycles(instruction);
    for (; task.line < instruction.lines_end; ++task.line) {
      if (lines_out_ == exports_.lines) return;
      send(task, done);
    }
    free_ = done;
    ++task.instruction;
    if (task.issued() && !task.job.reads) complete(task, done);
    acknowledge(task, done);
  }

 private:
  void begin_task() {
    const auto wavefront = [](const JobRequest& request) { return request.job->step.wavefront; };
    const auto next = exports_.oldest_first ? std::ranges::min_element(waiting_, {}, wavefront) : waiting_.begin();
    tasks.emplace_back(*next);
    waiting_.erase(next);
  }

  Cycle cycles(const Job::Instruction& instruction) const {
    const uint64_t per_lane = instruction.kind == exec::AccessKind::pixel_write ? instruction.bytes_per_lane : 16;
    return std::max(divide_up<Cycle>(64, exports_.pixels_per_cycle),
                    divide_up(64 * per_lane, exports_.bytes_per_cycle));
  }

  void send(Task& task, Cycle cycle) {
    ++lines_out_;
    ++task.waits;
    const Job::Instruction& instruction = task.job.instructions[task.instruction];
    const Line line = task.job.lines[task.line];
    const size_t channel = chip.channel_of(line.number);
    const Latency link = chip.links.write.latency;
    const Action taken = [&task, this] {
      --lines_out_;
      --task.waits;
      acknowledge(task, chip.now);
    };
    const WritePath::Request request{.line = line.number,
                                     .kind = instruction.kind,
                                     .lanes = line.lanes,
                                     .bytes = static_cast<int>(line.lanes * instruction.bytes_per_lane),
                                     .conflicts = line.conflicts,
                                     .answer = chip.answer(link, channel, taken)};
    chip.at(cycle + link.out, index, [=, this] { paths_[channel].take(request); });
  }

  void acknowledge(const Task& task, Cycle cycle) {
    if (!task.issued() || task.waits > 0) return;
    if (task.job.reads) complete(task, cycle);
    if (task.job.acknowledged) complete(task, cycle, true);
    tasks.remove_if([&](const Task& each) { return &each == &task; });
  }

  const config::Config::Exports& exports_;
  std::deque<WritePath>& paths_;
  std::list<JobRequest> waiting_;
  Cycle free_ = 0;
  int lines_out_ = 0;
};

}  // namespace vliw5::timing::plain
