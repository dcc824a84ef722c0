#pragma once

#include <memory>
#include <vector>

#include "sim/timing/fabric.hpp"
#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {

// Whenever the bus is free, the scheduler chooses among the first dram.queue requests; the rest wait outside.
class DramChannel : public Block {
 public:
  DramChannel(Fabric& fabric, int index);
  std::string state() const override;
  Cycle busy_cycles() const { return divide_up(busy_, ticks_per_cycle); }
  Policy& policy() { return *scheduler_; }

 private:
  Cycle advance(Cycle now, Cycle horizon) override;
  void admit(Ticks now);
  void serve(Ticks now);

  Fabric& fabric_;
  const int index_;
  Inbox<DramRequest>& arrivals_;
  std::unique_ptr<DramScheduler> scheduler_;

  DramBanks banks_;
  std::vector<QueuedRequest> queue_;
  Ticks last_choice_ = 0, busy_ = 0;
};

}  // namespace vliw5::timing
