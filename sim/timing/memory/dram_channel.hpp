#pragma once

#include <array>

#include "sim/timing/fifo.hpp"
#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/policies/fr_fcfs.hpp"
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
    Fifo<QueuedRequest> queue;
    Fifo<Arrived> outside;
    size_t held = 0;  // In both.
  };

  // With `Plain`, the scheduler and the address map are the usual ones, and nothing watches.
  Cycle advance(Cycle now, Cycle horizon) override;
  template <bool Plain>
  [[gnu::flatten, gnu::noinline]] Cycle run(Cycle horizon);
  bool idle() const { return reads_.held + writes_.held == 0; }
  template <bool Plain>
  void admit(Direction& direction);
  template <bool Plain>
  void enqueue(Direction& direction, Arrived arrived, Ticks now);
  template <bool Plain>
  DramChoice choose(Ticks now);
  template <bool Plain>
  void serve(Direction& direction, size_t index, Ticks now);
  [[gnu::noinline]] void publish(const QueuedRequest& queued, Cycle start, Cycle end, bool row_hit) const;

  const RunContext& context_;
  const size_t queue_size_;
  Direction reads_, writes_;
  uint64_t enqueued_ = 0;
  DramBanks banks_;
  Ticks busy_ = 0;
  std::array<uint64_t, 3> transfers_{};  // By DramRequest::Kind.
  uint64_t row_misses_ = 0;
  Hosted<SplitDramScheduler> scheduler_;
  FrFcfs* const usual_scheduler_;  // Or null.
  const int index_;
};

}  // namespace vliw5::timing
