#pragma once

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

// The request that can start soonest, and of those the oldest. That favours open rows and the bus's present direction.
class FrFcfs final : public SplitDramScheduler {
 public:
  using Queue = std::span<const QueuedRequest>;

  explicit FrFcfs(const Setup& setup);

  DramChoice choose(Queue reads, Queue writes, const DramBanks& banks, Ticks now) override {
    const bool writing = banks.writing();
    const Queue straight_on = writing ? writes : reads, turning = writing ? reads : writes;
    const bool oldest_turns = straight_on.empty() || (!turning.empty() && turning[0].order < straight_on[0].order);
    const Pick oldest{oldest_turns, 0};
    const Pick best = overtakes_ < most_overtakes_ ? soonest(straight_on, turning, banks, now) : oldest;
    const int overtakes = best == oldest ? 0 : 1;
    overtakes_ = (overtakes_ + 1) * overtakes;
    reordered_ += overtakes;
    return {writing != best.turns, best.index};
  }

  void report(PolicyCounters& counters) override;

 private:
  struct Pick {
    bool turns;  // The bus around.
    uint32_t index;
    bool operator==(const Pick&) const = default;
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

  int most_overtakes_, overtakes_ = 0;
  uint64_t reordered_ = 0;
};

}  // namespace vliw5::timing
