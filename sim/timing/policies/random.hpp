#pragma once

#include <random>

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

class Random : public Replacement {
 public:
  explicit Random(const CacheShape& shape) : ways_(shape.ways), generator_(shape.seed) {}

  // The standard fixes the generator's numbers, but not those of its distributions.
  uint32_t evict(uint32_t set, uint64_t /*wavefront*/) override {
    return set * ways_ + static_cast<uint32_t>(generator_() % ways_);
  }

 private:
  uint32_t ways_;
  std::mt19937_64 generator_;
};

inline const Offer<Random> random_offer("random");

}  // namespace vliw5::timing
