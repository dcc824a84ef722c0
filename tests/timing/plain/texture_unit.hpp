#pragma once

#include <algorithm>
#include <deque>

#include "tests/timing/plain/l2_slice.hpp"

namespace vliw5::timing::plain {

// The one after the last is the vertex cache.
class TextureUnit : public Unit {
 public:
  TextureUnit(Chip& whole, Block& owner, int number, std::deque<L2Slice>& slices)
      : Unit(whole, owner, number),
        config_(whole.config),
        vertex_(number == config_.texture_units()),
        slices_(slices),
        l1_{{whole.lines(vertex_ ? config_.vertex.kib : config_.l1.kib), config_.l1.ways, config_.l1.replacement,
             whole.seed(number)}} {}

  void tick() {
    if (free_ <= chip.now && (in_mid_task() || has_request()))
      fetch(in_mid_task() ? tasks.back() : tasks.emplace_back(simds.requests.take()));
    for (; !tasks.empty() && tasks.front().issued() && tasks.front().waits == 0; tasks.pop_front()) {
      const Task& task = tasks.front();
      last_return_ = std::max(task.ready, last_return_ + cycles(task.job, 0, task.instruction));
      complete(task, last_return_);
    }
  }

 private:
  int address_rate() const {
    return vertex_ ? config_.vertex.addresses_per_cycle : config_.texture.addresses_per_cycle;
  }
  int most_misses() const { return config_.l1.misses * address_rate() / config_.texture.addresses_per_cycle; }

  Cycle cycles(const Job& job, size_t from, size_t to) const {
    const auto addresses = divide_up<Cycle>(64, address_rate());
    Cycle sum = 0;
    for (size_t i = from; i < to; ++i) {
      const Job::Instruction& instruction = job.instructions[i];
      const uint64_t bytes = uint64_t{64} * instruction.bytes_per_lane;
      sum += std::max({divide_up(addresses * (16 + instruction.quad_repeats), 16),
                       divide_up(bytes, config_.l1.bytes_per_cycle),
                       instruction.filtered ? divide_up(bytes, config_.texture.filter_bytes_per_cycle) : 0});
    }
    return sum;
  }

  void fetch(Task& task) {
    for (; task.line < task.job.instructions[task.instruction].lines_end; ++task.line)
      if (!read(task)) return;
    free_ = chip.now + cycles(task.job, task.instruction, task.instruction + 1);
    task.ready = std::max(task.ready, free_);
    ++task.instruction;
  }

  bool read(Task& task) {
    const uint32_t line = task.job.lines[task.line].number;
    const bool cached = task.job.instructions[task.instruction].kind != exec::AccessKind::uncached_read;
    if (cached && l1_.tags.hit(line, line)) return true;
    const Task* owner = cached ? nullptr : &task;
    Miss* miss = l1_.find_miss(line, owner);
    if (miss == nullptr) {
      if (std::ssize(l1_.misses) == most_misses()) return false;
      miss = &l1_.misses.emplace_back(Miss{line, owner});
      if (cached) l1_.tags.reserve(miss, line);
      chip.counters.l1.misses += cached ? 1 : 0;
      ask_l2(miss, cached);
    }
    const Cycle rest = cycles(task.job, task.instruction, task.job.instructions.size());
    ++task.waits;
    miss->waiters.emplace_back([&task, rest, this] {
      task.ready = std::max(task.ready, chip.now + rest);
      --task.waits;
    });
    return true;
  }

  void ask_l2(const Miss* miss, bool cached) {
    const size_t slice = config_.l2.per_channel ? chip.channel_of(miss->line) : 0;
    const Latency link = chip.links.l2.latency;
    const Answer fill = chip.answer(link, slice, [=, this] { l1_.end_miss(miss, miss->line); });
    const Cycle sent = miss_path_.use(chip.now, chip.line_ticks(config_.l1.bytes_per_cycle));
    chip.at(sent + link.out, index, [=, this] { slices_[slice].take({miss->line, cached, index, fill}); });
  }

  const config::Config& config_;
  const bool vertex_;
  std::deque<L2Slice>& slices_;
  Cache l1_;
  Port miss_path_;
  Cycle free_ = 0, last_return_ = 0;
};

}  // namespace vliw5::timing::plain
