#pragma once

#include <array>

#include "sim/timing/fifo.hpp"
#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/cache_contents.hpp"
#include "sim/timing/memory/dram_banks.hpp"
#include "sim/timing/memory/queue_pool.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// One channel's write side (OpenCL guide, figure 4.1). Stores pass through a combiner, which holds partly written
// lines back until stores pause. Atomics, and R6xx's memory reads, work in a small write-back cache.
class WritePath : public Block {
 public:
  WritePath(Stage& stage, const RunContext& context, int index, CacheContents& caches);
  std::string state() const override;
  void close_counters(Cycle end) override;

  ResponderPorts<LineWrite> export_units{*this};
  RequesterPorts<DramRequest> memory{*this};

 private:
  struct PartLine {
    uint32_t line;
    uint16_t bytes;
    bool one_lane;  // Its bytes then lie in one burst.
  };
  // A request that waits for an MSHR's line.
  struct Target {
    uint16_t tag, requester;
    Cycle served;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  void serve(const LineWrite& request, Cycle now);
  void store(const LineWrite& request, Cycle now);
  void combine(PartLine written, Cycle now);
  void modify(const LineWrite& request, Cycle now);
  void take_answers(Cycle before);
  void take_answer(Cycle now);
  void take_fill(Mshr mshr, Cycle now);
  void flush(size_t place, Cycle now);
  void write_out(const PartLine& part, Cycle now);
  void write_back(uint32_t line, Cycle now) { to_dram({line, no_mshr, DramRequest::Kind::write}, now); }
  void to_dram(const DramRequest& request, Cycle now);
  void acknowledge(const Target& target, Cycle now);
  uint16_t& held_like(uint32_t line) { return held_[line * 0x9E3779B1U >> 24]; }

  const RunContext& context_;
  CacheContents& caches_;
  const int index_;
  const Ticks line_ticks_, store_ticks_, atomic_ticks_, conflict_ticks_;
  const Cycle combine_cycles_;
  const int least_direct_bytes_;  // A store of so many passes the combiner by.
  const bool warm_;

  Server data_path_;
  Cycle now_ = 0;
  int room_;                          // For more requests to DRAM.
  Fifo<PartLine> combiner_;           // Oldest first.
  Cycle flush_at_ = 0;                // Unless another store comes first.
  std::array<uint16_t, 256> held_{};  // Its lines, counted by a hash, which spares the host most searches.
  Cache cache_;
  bool has_read_ = false;      // Into the cache.
  bool modified_ = false;      // Whether the cache has seen an atomic. If so, it writes back whatever it evicts.
  QueuePool<Target> targets_;  // By MSHR.
};

}  // namespace vliw5::timing
