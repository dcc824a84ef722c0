#pragma once

#include <vector>

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

class Fifo : public Replacement {
 public:
  explicit Fifo(const CacheShape& shape) : ways_(shape.ways), oldest_(shape.sets) {}

  uint32_t evict(uint32_t set, uint64_t /*wavefront*/) override {
    const uint32_t way = oldest_[set];
    oldest_[set] = way + 1 == ways_ ? 0 : way + 1;
    return set * ways_ + way;
  }

 private:
  uint32_t ways_;
  std::vector<uint32_t> oldest_;
};

inline const Offer<Fifo> fifo_offer("fifo");

}  // namespace vliw5::timing
