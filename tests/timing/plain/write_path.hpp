#pragma once

#include <algorithm>
#include <list>

#include "tests/timing/plain/dram.hpp"

namespace vliw5::timing::plain {

class WritePath {
 public:
  struct Request {
    uint32_t line = 0;
    exec::AccessKind kind = exec::AccessKind::none;
    int lanes = 0, bytes = 0, conflicts = 0;
    Answer answer;
  };

  WritePath(Chip& chip, Memory& memory)
      : chip_(chip), memory_(memory), write_(chip.config.write), cache_{{chip.lines(write_.cache_kib), 0, "lru", 0}} {}

  bool idle() const { return queue_.empty() && combiner_.empty(); }
  void take(const Request& request) { queue_.push_back(request); }

  void tick() {
    while (in_flight_ < write_.queue) {
      if (!queue_.empty() && port_.free() <= chip_.now) {
        serve(queue_.front());
        queue_.pop_front();
      } else if (!combiner_.empty() && last_store_ + write_.combine_cycles <= chip_.now) {
        flush(combiner_.begin());
      } else {
        return;
      }
    }
  }

 private:
  static constexpr size_t source = 1;  // After L2, and before the instruction caches.

  void serve(const Request& request) {
    using enum exec::AccessKind;
    const double lane_cycles = request.kind == atomic           ? write_.atomic_cycles
                               : request.kind == complete_write ? write_.store_cycles
                                                                : 0;
    const Ticks lanes = request.lanes * to_ticks(lane_cycles) + request.conflicts * to_ticks(write_.conflict_cycles);
    port_.use(chip_.now, std::max(chip_.line_ticks(chip_.config.l2.bytes_per_cycle), lanes));
    if (request.kind == atomic || request.kind == uncached_read) return modify(request);
    combine(request);
    request.answer(port_.free());
  }

  void combine(const Request& request) {
    const int whole = chip_.config.cache.line_bytes;
    last_store_ = chip_.now;
    if (request.bytes >= whole) return write_line(request.line, request.lanes == 1);
    const auto part = std::ranges::find(combiner_, request.line, &Request::line);
    if (part != combiner_.end()) {
      part->lanes += request.lanes + 1;
      part->bytes += request.bytes;
      if (part->bytes >= whole) flush(part);
      return;
    }
    combiner_.push_back(request);
    if (std::ssize(combiner_) > write_.combiner_lines) flush(combiner_.begin());
  }

  void modify(const Request& request) {
    const Cycle served = port_.free();
    modified_ |= request.kind == exec::AccessKind::atomic;
    if (cache_.tags.hit(request.line, 0)) return request.answer(served);
    Miss* miss = cache_.find_miss(request.line);
    if (miss == nullptr) {
      miss = &cache_.misses.emplace_back(Miss{request.line, nullptr});
      ++in_flight_;
      memory_.read(request.line, source, [=, this] {
        --in_flight_;
        cache_.end_miss(miss, 0);
      });
      if (const auto evicted = cache_.tags.reserve(miss, 0); evicted && modified_) write_line(*evicted, false);
    }
    miss->waiters.emplace_back([=, this] { request.answer(std::max(served, chip_.now)); });
  }

  void flush(std::list<Request>::iterator part) {
    write_line(part->line, part->lanes == 1);
    combiner_.erase(part);
  }

  void write_line(uint32_t line, bool one_lane) {
    ++in_flight_;
    memory_.write(line, one_lane, source, [this] { --in_flight_; });
  }

  Chip& chip_;
  Memory& memory_;
  const config::Config::Write& write_;
  Cache cache_;
  Port port_;
  std::list<Request> queue_, combiner_;
  Cycle last_store_ = 0;
  int in_flight_ = 0;
  bool modified_ = false;
};

}  // namespace vliw5::timing::plain
