#pragma once

#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

class Fcfs : public DramScheduler {
 public:
  size_t pick(std::span<const QueuedRequest> /*queue*/, const DramBanks& /*banks*/, Ticks /*now*/) override {
    return 0;
  }
};

inline const Offer<Fcfs> fcfs_offer("fcfs");

}  // namespace vliw5::timing
