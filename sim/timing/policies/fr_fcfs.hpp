#pragma once

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

// The request that can start soonest, and of those the oldest. That favours open rows and the bus's present direction.
class FrFcfs final : public SplitDramScheduler {
 public:
  using Queue = std::span<const QueuedRequest>;

  explicit FrFcfs(const Setup& setup);

  DramChoice choose(Queue reads, Queue writes, const DramBanks& banks, Ticks now) override {
    return banks.writing() ? choose_from(writes, reads, banks, now) : choose_from(reads, writes, banks, now);
  }

  // The requests that go the way the bus does, and those that would turn it around.
  DramChoice choose_from(Queue straight_on, Queue turning, const DramBanks& banks, Ticks now) {
    const bool oldest_turns = straight_on.empty() || (!turning.empty() && turning[0].order < straight_on[0].order);
    const Pick oldest{oldest_turns, 0};
    const Pick best = overtakes_ < most_overtakes_ ? soonest(straight_on, turning, banks, now) : oldest;
    const uint32_t overtakes = (best.index | (best.turns ^ oldest.turns)) != 0 ? 1 : 0;
    overtakes_ = (overtakes_ + 1) & -overtakes;
    reordered_ += overtakes;
    return {banks.writing() != (best.turns != 0), best.index};
  }

  void report(PolicyCounters& counters) override;

 private:
  struct Pick {
    uint32_t turns;  // 1 if it turns the bus around.
    uint32_t index;
  };
  struct Candidate {
    Ticks start = ~Ticks{0};
    uint32_t index = 0;
  };

  // The search ends at a request that can start as soon as the bus can.
  static Candidate soonest(Queue queue, const DramBanks& banks, Ticks bus_ready) {
    Candidate best;
    uint32_t index = 0;
    for (const QueuedRequest& queued : queue) {
      if (banks.row_open(queued)) return {bus_ready, index};
      const Ticks row_ready = banks.row_ready(queued);
      if (row_ready <= bus_ready) return {bus_ready, index};
      best.index = row_ready < best.start ? index : best.index;
      best.start = sooner(row_ready, best.start);
      ++index;
    }
    return best;
  }

  static Pick soonest(Queue straight_on, Queue turning, const DramBanks& banks, Ticks now) {
    const Candidate first = soonest(straight_on, banks, now);
    if (first.start < banks.bus_ready(true)) return {false, first.index};
    const Candidate second = soonest(turning, banks, later(banks.bus_ready(true), now));
    const bool tie = second.start == first.start;
    const bool turns = tie ? turning[second.index].order < straight_on[first.index].order : second.start < first.start;
    return {turns, turns ? second.index : first.index};
  }

  uint32_t most_overtakes_, overtakes_ = 0;
  uint64_t reordered_ = 0;
};

}  // namespace vliw5::timing
