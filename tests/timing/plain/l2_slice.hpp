#pragma once

#include <algorithm>
#include <list>
#include <utility>

#include "tests/timing/plain/dram.hpp"

namespace vliw5::timing::plain {

class L2Slice {
 public:
  struct Read {
    uint32_t line = 0;
    bool cached = true;
    size_t source = 0;
    Answer answer;
  };

  L2Slice(Chip& chip, Memory& memory, int caches_before)
      : chip_(chip),
        memory_(memory),
        l2_(chip.config.l2),
        cache_{{chip.lines(l2_.kib) / chip.config.l2_slices(), l2_.ways, l2_.replacement, chip.seed(caches_before)}} {}

  void take(const Read& read) {
    queue_.push_back(read);
    arrived_.push_back(read.source);
  }

  void tick() {
    while (!queue_.empty() && port_.free() <= chip_.now) {
      for (const size_t source : std::exchange(arrived_, {}))
        if (std::ranges::count(turns_, source) == 0) turns_.push_back(source);
      const size_t source = turns_.front();
      const auto read = std::ranges::find(queue_, source, &Read::source);
      if (!serve(*read)) return;
      port_.use(chip_.now, chip_.line_ticks(l2_.bytes_per_cycle));
      queue_.erase(read);
      turns_.pop_front();
      if (std::ranges::count(queue_, source, &Read::source) > 0) turns_.push_back(source);
    }
  }

 private:
  uint32_t index_of(uint32_t line) const {
    const config::Config& config = chip_.config;
    const uint32_t per_run = config.dram.interleave_bytes / config.cache.line_bytes;
    return l2_.per_channel ? chip_.run_of(line) / config.dram.channels * per_run + line % per_run : line;
  }

  bool serve(const Read& read) {
    const uint32_t index = index_of(read.line);
    if (read.cached && cache_.tags.hit(read.line, index)) {
      read.answer(chip_.now);
      return true;
    }
    Miss* miss = read.cached ? cache_.find_miss(read.line) : nullptr;
    if (miss == nullptr) {
      if (std::ssize(cache_.misses) == l2_.misses) return false;
      miss = &cache_.misses.emplace_back(Miss{read.line, read.cached ? nullptr : this});
      if (read.cached) cache_.tags.reserve(miss, index);
      chip_.counters.l2.misses += read.cached ? 1 : 0;
      memory_.read(read.line, 0, [=, this] { cache_.end_miss(miss, index); });
    }
    miss->waiters.emplace_back([=, this] { read.answer(chip_.now); });
    return true;
  }

  Chip& chip_;
  Memory& memory_;
  const config::Config::L2& l2_;
  Cache cache_;
  Port port_;
  std::list<Read> queue_;
  std::list<size_t> turns_, arrived_;  // The sources that wait for a turn, and those of new reads.
};

}  // namespace vliw5::timing::plain
