#pragma once

#include <array>
#include <vector>

#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/memory/fifo.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// Whenever the bus is free, the scheduler chooses among the first dram.queue reads and as many writes. The rest wait
// outside.
class DramChannel : public Block {
 public:
  DramChannel(Stage& stage, const RunContext& context, int index);
  std::string state() const override;
  void close_counters(Cycle end) override;

  ResponderPorts<DramRequest> clients{*this};

 private:
  struct Arrived {
    DramRequest request;
    Cycle cycle;
  };
  // The reads, or the writes.
  struct Direction {
    int queued = 0;
    Fifo<Arrived> outside;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  void admit(Ticks now);
  void enqueue(Arrived arrived, Ticks now);
  void refill(Direction& direction, Ticks now);
  size_t pick(Ticks now);
  void serve(Ticks now);

  const RunContext& context_;
  const int index_;
  Hosted<DramScheduler> scheduler_;

  DramBanks banks_;
  std::vector<QueuedRequest> queue_;
  std::array<Direction, 2> directions_;
  Ticks busy_ = 0;
};

}  // namespace vliw5::timing
