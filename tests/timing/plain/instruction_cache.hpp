#pragma once

#include "tests/timing/plain/dram.hpp"

namespace vliw5::timing::plain {

class InstructionCache : public Unit {
 public:
  InstructionCache(Chip& whole, Block& owner, size_t engine, Memory& memory, uint32_t first_line)
      : Unit(whole, owner, engine), memory_(memory), cache_{{whole.lines(whole.config.icache.kib), 0, "lru", 0}} {
    Tags& tags = cache_.tags;
    for (uint32_t way = 0; way < tags.ways; ++way) tags.sets[0].push_back({first_line + way, ++tags.clock, nullptr});
  }

  void tick() {
    for (;;) {
      if (tasks.empty() || all_asked(tasks.back())) {
        if (!has_request()) break;
        tasks.emplace_back(simds.requests.take());
      }
      if (!read(tasks.back())) break;
      ++tasks.back().line;
    }
    tasks.remove_if([&](const Task& task) {
      const bool done = all_asked(task) && task.waits == 0;
      if (done) complete(task, chip.now);
      return done;
    });
  }

 private:
  static bool all_asked(const Task& task) { return task.line == task.job.lines.size(); }

  bool read(Task& task) {
    const uint32_t line = task.job.lines[task.line].number;
    if (cache_.tags.hit(line, 0)) return true;
    Miss* miss = cache_.find_miss(line);
    if (miss == nullptr) {
      if (std::ssize(cache_.misses) == chip.config.icache.misses) return false;
      miss = &cache_.misses.emplace_back(Miss{line, nullptr});
      cache_.tags.reserve(miss, 0);
      ++chip.counters.icache.misses;
      memory_.read(line, 2 + index, [=, this] { cache_.end_miss(miss, 0); });
    }
    ++task.waits;
    miss->waiters.emplace_back([&task] { --task.waits; });
    return true;
  }

  Memory& memory_;
  Cache cache_;
};

}  // namespace vliw5::timing::plain
