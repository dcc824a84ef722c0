#pragma once

#include <memory>
#include <vector>

#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/arbiter.hpp"
#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/memory/prefetch_unit.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// Serves the L1s' misses, each L1 in its turn. Hits pass earlier misses.
class L2Slice : public Block {
 public:
  L2Slice(Stage& stage, const RunContext& context, int index, Cache& cache);
  std::string state() const override;
  void close_counters(Cycle end) override;

  ResponderPorts<LineRead> l1s{*this};
  RequesterPorts<DramRequest> memory{*this};  // To the channel that each line belongs to.

 private:
  // A request that waits for an MSHR's line.
  struct Target {
    uint16_t tag;
    uint8_t requester;
  };
  // The request that missed. Those that came after it are in `later_targets_`.
  struct FirstTarget {
    uint16_t tag = 0;
    uint8_t requester = 0;
    bool exists : 1 = false;  // A prefetch has none.
    bool has_later : 1 = false;
  };

  // With `Plain`, the cache and the address map are the usual ones, and nothing watches.
  template <bool Plain>
  static constexpr Organisation known = Plain ? Organisation::narrow_sets : Organisation::any;

  Cycle advance(Cycle now, Cycle horizon) override;
  template <bool Plain>
  [[gnu::flatten, gnu::noinline]] Cycle run(Cycle horizon);
  void pass_turn(bool has_backlog, Cycle now);
  template <bool Plain>
  bool read(const LineRead& request, Cycle& now, Cycle horizon);
  template <bool Plain>
  bool wait_for_mshr(Cycle& now, Cycle horizon);
  template <bool Plain>
  Cache::Address address_of(uint32_t line) const;
  template <bool Plain>
  void send_miss(uint32_t line, Cache::Miss miss, FirstTarget first, Cycle now);
  void take_fills(Cycle before);
  void take_fill(Cycle now);
  void reply(Target target, Cycle now) { l1s.responses.send(now, {target.tag}, target.requester); }

  [[gnu::noinline]] void publish(const CacheAccess& access);
  PrefetchUnit::Hooks prefetch_hooks();

  const RunContext& context_;
  const int index_;
  Cache& cache_;
  const std::unique_ptr<PrefetchUnit> prefetcher_;
  const bool plain_;
  const Ticks line_ticks_;

  Cycle free_ = 0;  // For the next read.
  bool stalled_ = false;
  Server data_path_;
  RoundRobinArbiter<LineRead> arbiter_;
  std::vector<FirstTarget> first_targets_;  // By MSHR, as is the next.
  QueuePool<Target> later_targets_;
};

}  // namespace vliw5::timing
