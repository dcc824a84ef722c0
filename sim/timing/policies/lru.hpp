#pragma once

#include <bit>
#include <vector>

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

// The ways of a set of up to 16 in order of use, as the digits of one word, with the oldest lowest.
class PackedOrder {
 public:
  static constexpr uint32_t most_ways = 16;

  PackedOrder(uint32_t sets, uint32_t ways)
      : ways_(ways), newest_(4 * (ways - 1)), orders_(sets, 0xFEDCBA9876543210 & ~uint64_t{0} >> (60 - newest_)) {}

  uint32_t oldest(uint32_t set) const { return set * ways_ + (orders_[set] & 15); }
  void renew_oldest(uint32_t set) { orders_[set] = orders_[set] >> 4 | (orders_[set] & 15) << newest_; }

  void renew(uint32_t set, uint32_t slot) {
    constexpr uint64_t ones = 0x1111111111111111;
    const uint64_t way = slot - set * ways_, order = orders_[set], differences = order ^ way * ones;
    const int place = std::countr_zero((differences - ones) & ~differences & 8 * ones) - 3;
    const uint64_t older = (uint64_t{1} << place) - 1;
    orders_[set] = (order & older) | (order >> 4 & ~older) | way << newest_;
  }

 private:
  uint32_t ways_, newest_;
  std::vector<uint64_t> orders_;
};

// The slots of each set as a ring in order of use, so that making the oldest the newest only turns it.
class RingOrder {
 public:
  RingOrder(uint32_t sets, uint32_t ways) : oldest_(sets), neighbours_(size_t{sets} * ways) {
    for (uint32_t set = 0; set < sets; ++set) {
      const uint32_t first = oldest_[set] = set * ways;
      for (uint32_t way = 0; way < ways; ++way) join(first + way, way + 1 < ways ? first + way + 1 : first);
    }
  }

  uint32_t oldest(uint32_t set) const { return oldest_[set]; }
  void renew_oldest(uint32_t set) { oldest_[set] = neighbours_[oldest_[set]].newer; }

  void renew(uint32_t set, uint32_t slot) {
    const auto [older, newer] = neighbours_[slot];
    const uint32_t oldest = slot == oldest_[set] ? newer : oldest_[set];
    oldest_[set] = oldest;
    join(older, newer);
    join(neighbours_[oldest].older, slot);
    join(slot, oldest);
  }

 private:
  struct Neighbours {
    uint32_t older, newer;
  };

  void join(uint32_t older, uint32_t newer) {
    neighbours_[older].newer = newer;
    neighbours_[newer].older = older;
  }

  std::vector<uint32_t> oldest_;
  std::vector<Neighbours> neighbours_;
};

// Has the members of a Replacement, and is none, so that a cache can inline it.
template <class Order>
class LruOver {
 public:
  LruOver(uint32_t sets, uint32_t ways) : order_(sets, ways) {}

  void hit(uint32_t set, uint32_t slot, uint64_t /*wavefront*/) { order_.renew(set, slot); }
  // Slots that are still empty are the oldest, in order.
  void fill(uint32_t set, uint32_t /*slot*/, uint64_t /*wavefront*/) { order_.renew_oldest(set); }
  uint32_t evict(uint32_t set, uint64_t /*wavefront*/) const { return order_.oldest(set); }
  static bool bypass(uint32_t /*line*/, uint64_t /*wavefront*/) { return false; }

 private:
  Order order_;
};

class Lru : public Replacement {
 public:
  static constexpr const char* name = "lru";

  explicit Lru(const CacheShape& shape)
      : packs_(shape.ways <= PackedOrder::most_ways),
        packed_(packs_ ? shape.sets : 0, packs_ ? shape.ways : 1),
        rings_(packs_ ? 0 : shape.sets, shape.ways) {}

  void hit(uint32_t set, uint32_t slot, uint64_t wavefront) override {
    with_order([&](auto& order) { order.hit(set, slot, wavefront); });
  }

  void fill(uint32_t set, uint32_t slot, uint64_t wavefront) override {
    with_order([&](auto& order) { order.fill(set, slot, wavefront); });
  }

  uint32_t evict(uint32_t set, uint64_t wavefront) override {
    return packs_ ? packed_.evict(set, wavefront) : rings_.evict(set, wavefront);
  }

 private:
  friend class TagArray;

  void with_order(auto use) {
    if (packs_)
      use(packed_);
    else
      use(rings_);
  }

  bool packs_;
  LruOver<PackedOrder> packed_;
  LruOver<RingOrder> rings_;
};

}  // namespace vliw5::timing
