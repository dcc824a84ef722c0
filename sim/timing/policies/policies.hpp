#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/exec/step.hpp"
#include "sim/timing/extension/cache_access.hpp"
#include "sim/timing/extension/register.hpp"
#include "sim/timing/memory/dram_banks.hpp"

// The kinds of policy. Those in this folder are written as a plug-in's are; see docs/extending.md.
namespace vliw5::timing {

template <class Class>
using Offer = Register<Class>;  // Its name in 0.2.0.

// What a scheduler knows of a wavefront.
struct WavefrontView {
  uint64_t number = 0;        // Its group's number x the wavefronts in a group, plus its place there.
  uint64_t launch_order = 0;  // The lower, the older. The same as `number` under dispatch.order=in-order.
  uint64_t group = 0;
  int slot = 0;
  exec::Next next;
  Cycle last_issue = 0;
  int outstanding_fetches = 0;  // Clauses.
};

using WavefrontViews = std::span<WavefrontView* const>;

// simd.scheduler. One for each SIMD.
class Scheduler : public Policy {
 public:
  static constexpr const char* kind = "scheduler";
  static constexpr size_t hold = ~size_t{0};

  // The index in `ready`, which has the oldest last, of the wavefront to issue. Either all of them want the ALU or none
  // does. After `hold`, the SIMD asks again when anything else happens on it. `resident` has the oldest first.
  virtual size_t pick(WavefrontViews ready, WavefrontViews resident) = 0;
  // When a fetch clause of this SIMD returns, each of its requests to L1.
  virtual void accessed(const CacheAccess& /*access*/) {}

  template <class Class>
  static constexpr bool inherits_detail_hook = requires {
    { &Class::accessed } -> std::same_as<void (Scheduler::*)(const CacheAccess&)>;
  };

 protected:
  // A scheduler that does not need `ready` in order of age may clear this, to save the host the sorting.
  bool ready_by_age_ = true;

  // Return this from pick() to hold, and to be asked again in `cycle` at the latest.
  size_t hold_until(Cycle cycle) {
    retry_ = cycle;
    return hold;
  }

  // The index of the wavefront with the least key.
  template <class Key>
  static size_t least(WavefrontViews ready, Key key) {
    size_t best = 0;
    auto best_key = key(*ready[0]);
    for (size_t i = 1; i < ready.size(); ++i) {
      const auto its_key = key(*ready[i]);
      const bool better = its_key < best_key;
      best = better ? i : best;
      best_key = better ? its_key : best_key;
    }
    return best;
  }

 private:
  friend class Simd;
  Cycle retry_ = never;
};

// dispatch.order. One for the chip.
class DispatchOrder : public Policy {
 public:
  static constexpr const char* kind = "dispatch order";
  static constexpr uint64_t hold = ~uint64_t{0};

  // The group to start now on a SIMD that has room and holds `resident` groups. `launched` have been started so far.
  // After `hold`, the dispatcher goes on to the next SIMD, and asks again once a group has finished, if not sooner.
  virtual uint64_t pick(uint64_t launched, int simd, int resident) = 0;
};

// l1.replacement and l2.replacement. One for each cache. A line takes its slot at the miss, and a merge counts as a
// hit. Set s owns the slots from s x ways; they fill in order before any is evicted.
class Replacement : public Policy {
 public:
  static constexpr const char* kind = "replacement policy";

  virtual void hit(uint32_t /*set*/, uint32_t /*slot*/, uint64_t /*wavefront*/) {}
  virtual void fill(uint32_t /*set*/, uint32_t /*slot*/, uint64_t /*wavefront*/) {}
  // The slot of a full set that gives way to a line for `wavefront`.
  virtual uint32_t evict(uint32_t set, uint64_t wavefront) = 0;
  // Whether a missing line is passed on without being kept.
  virtual bool bypass(uint32_t /*line*/, uint64_t /*wavefront*/) { return false; }

 protected:
  // In fill(), the new line. no_line if the slot is empty.
  uint32_t line_in(uint32_t slot) const { return lines_[slot]; }

 private:
  friend class TagArray;
  const uint32_t* lines_ = nullptr;
};

// l1.index and l2.index. One for each cache.
class SetIndex : public Policy {
 public:
  static constexpr const char* kind = "set index";

  // Always the same for one line. An L2 slice of one channel passes DramPlace::in_channel for the line.
  virtual uint32_t set(uint32_t line) const = 0;
};

// l1.prefetcher and l2.prefetcher. One for each cache.
class Prefetcher : public Policy {
 public:
  static constexpr const char* kind = "prefetcher";

  // Each request but the uncached ones, once the cache has taken it.
  virtual void accessed(const CacheAccess& access) = 0;

 protected:
  // Asks for a line. That is dropped if the line is there or on its way, lies beyond memory or on another slice, or
  // finds no MSHR free.
  void prefetch(int64_t line) { wanted_.push_back(line); }

 private:
  friend class PrefetchUnit;
  std::vector<int64_t> wanted_;
};

struct DramPlace {
  uint32_t channel = 0, bank = 0, row = 0;
  uint32_t in_channel = 0;  // Numbers the lines of the channel without large gaps. L2 takes its set from it.
};

// dram.map. One for the chip.
class AddressMap : public Policy {
 public:
  static constexpr const char* kind = "address map";

  // Always the same for one line.
  virtual DramPlace locate(uint32_t line) const = 0;
};

// Of a DRAM channel's reads, or of its writes.
struct DramChoice {
  bool write = false;
  uint32_t index = 0;
};

// dram.scheduler. One for each channel.
class SplitDramScheduler : public Policy {
 public:
  static constexpr const char* kind = "DRAM scheduler";

  // The request to serve. Each queue is oldest first, and at least one has a request. The bus is free from `now`.
  virtual DramChoice choose(std::span<const QueuedRequest> reads, std::span<const QueuedRequest> writes,
                            const DramBanks& banks, Ticks now) = 0;
};

// The same with one queue, which is simpler to write and slower to simulate.
class DramScheduler : public SplitDramScheduler {
 public:
  // The index in `queue`, which is oldest first, of the request to serve.
  virtual size_t pick(std::span<const QueuedRequest> queue, const DramBanks& banks, Ticks now) = 0;

 private:
  DramChoice choose(std::span<const QueuedRequest> reads, std::span<const QueuedRequest> writes, const DramBanks& banks,
                    Ticks now) final;

  std::vector<QueuedRequest> queue_;
};

}  // namespace vliw5::timing
