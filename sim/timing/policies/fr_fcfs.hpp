#pragma once

#include <utility>

#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

// The request that can start soonest, and of those the oldest. That favours open rows and the bus's present direction.
class FrFcfs : public DramScheduler {
 public:
  explicit FrFcfs(const config::Config& config) : most_overtakes_(config.dram.overtakes) {}

  size_t pick(std::span<const QueuedRequest> queue, const DramBanks& banks, Ticks now) override {
    // The wait and the index share a word, so that no branch depends on which is least.
    constexpr uint64_t places = 1024;
    const auto rank = [&](size_t i) { return (banks.start(queue[i]) - now) * places + i; };
    uint64_t least = overtakes_ < most_overtakes_ ? rank(0) : 0;
    for (size_t i = 1; i < queue.size() && least >= places; ++i) least = std::min(least, rank(i));
    const size_t best = least % places;
    overtakes_ = best == 0 ? 0 : overtakes_ + 1;
    reordered_ += best == 0 ? 0 : 1;
    return best;
  }

  void report(PolicyCounters& counters) override { counters["dram.reordered"] += std::exchange(reordered_, 0); }

 private:
  int most_overtakes_, overtakes_ = 0;
  uint64_t reordered_ = 0;
};

inline const Offer<FrFcfs> fr_fcfs_offer("fr-fcfs");

}  // namespace vliw5::timing
