#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {
namespace {

const Param<int> most_overtakes("dram.overtakes", 64, {1, 4096}, "requests",
                                "How many requests fr-fcfs lets pass the oldest", {.plausible = {16, 256}});
const Counter reordered("dram.reordered", "lines", "Transfers that passed an older request");

// The request that can start soonest, and of those the oldest. That favours open rows and the bus's present direction.
class FrFcfs : public DramScheduler {
 public:
  explicit FrFcfs(const Setup& setup) : most_overtakes_(most_overtakes(setup)) {}

  size_t pick(std::span<const QueuedRequest> queue, const DramBanks& banks, Ticks now) override {
    const size_t best = overtakes_ < most_overtakes_ ? soonest(queue, banks, now) : 0;
    overtakes_ = best == 0 ? 0 : overtakes_ + 1;
    count(reordered, best == 0 ? 0 : 1);
    return best;
  }

 private:
  static size_t soonest(std::span<const QueuedRequest> queue, const DramBanks& banks, Ticks now) {
    // The wait and the index share a word, so that no branch depends on which is least.
    constexpr uint64_t places = 1024;
    uint64_t least = ~uint64_t{0};
    // Each search ends as soon as no later request of its direction could do better.
    for (const bool turning : {false, true}) {
      const uint64_t bound = (std::max(banks.bus_ready(turning), now) - now) * places;
      for (size_t i = 0; i < queue.size() && least > bound + i; ++i)
        if (banks.turns_around(queue[i]) == turning)
          least = std::min(least, (banks.start(queue[i]) - now) * places + i);
    }
    return least % places;
  }

  int most_overtakes_, overtakes_ = 0;
};

const Register<FrFcfs> fr_fcfs("fr-fcfs", {.stateless = true});

}  // namespace
}  // namespace vliw5::timing
