#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "sim/timing/fabric.hpp"
#include "sim/timing/memory/tags.hpp"

namespace vliw5::timing {

// Serves the L1s' misses in order of arrival. Hits pass earlier misses.
class L2Slice : public Block {
 public:
  L2Slice(Fabric& fabric, int index, Tags& tags);
  std::string state() const override;
  Cycle busy_cycles() const { return port_.busy_cycles(); }

 private:
  struct Waiter {
    uint16_t unit, miss;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  void read(Cycle now);
  void fill(Cycle now);
  void reply(Waiter waiter, Cycle now);

  Fabric& fabric_;
  const int index_;
  Tags& tags_;
  Inbox<LineRead>& reads_;
  Inbox<Fill>& fills_;
  const Ticks line_ticks_;

  Port port_;
  bool stalled_ = false;
  bool known_absent_ = false;                                       // The first request's line, after a stall.
  Cycle resumed_ = 0;                                               // While stalled, when the stall began.
  std::vector<boost::container::small_vector<Waiter, 2>> waiters_;  // By miss.
};

}  // namespace vliw5::timing
