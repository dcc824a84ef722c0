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
    size_t queued = 0;  // The size of `queue`, which would cost the host a division.

    std::span<const QueuedRequest> view() const { return {queue.begin(), queued}; }
    size_t held() const { return queued + outside.size(); }
  };

  // With `Plain`, the scheduler and the address map are the usual ones, and nothing watches.
  Cycle advance(Cycle now, Cycle horizon) override;
  template <bool Plain>
  [[gnu::flatten, gnu::noinline]] Cycle run(Cycle horizon);
  const Direction& reads() const { return directions_[0]; }
  const Direction& writes() const { return directions_[1]; }
  bool idle() const { return reads().queued + writes().queued == 0; }
  template <bool Plain>
  void admit();
  template <bool Plain>
  void enqueue(Direction& direction, const DramRequest& request, Cycle arrival, Ticks now);
  template <bool Plain>
  DramChoice choose(Ticks now);
  template <bool Plain>
  void serve(Direction& direction, size_t index, Ticks now);
  [[gnu::noinline]] void publish(const QueuedRequest& queued, Cycle start, Cycle end, bool row_hit) const;

  const RunContext& context_;
  const size_t queue_size_;
  std::array<Direction, 2> directions_;
  uint64_t enqueued_ = 0;
  DramBanks banks_;
  Ticks busy_ = 0;
  std::array<uint64_t, 3> transfers_{};  // By DramRequest::Kind.
  Cycle queue_cycles_ = 0;
  Hosted<SplitDramScheduler> scheduler_;
  FrFcfs* const usual_scheduler_;  // Or null.
  const bool plain_;
  const int index_;
};

}  // namespace vliw5::timing
