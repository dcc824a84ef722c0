#pragma once

#include <vector>

#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/cache_contents.hpp"
#include "sim/timing/memory/dram_banks.hpp"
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
    uint32_t line, bytes;
    bool one_lane;  // Its bytes then lie in one burst.
  };
  struct Target {
    LineWrite request;
    Cycle served;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  void serve(Cycle now);
  void store(const LineWrite& request, Cycle now);
  void modify(const LineWrite& request, Cycle now);
  void take_fill(Cycle now);
  void flush(std::vector<PartLine>::iterator part, Cycle now);
  void write_out(const PartLine& part, Cycle now);
  void write_back(uint32_t line, Cycle now) { to_dram({line, no_mshr, DramRequest::Kind::write}, now); }
  void to_dram(const DramRequest& request, Cycle now);
  void acknowledge(const LineWrite& request, Cycle now);

  const RunContext& context_;
  CacheContents& caches_;
  const int index_;
  const Ticks line_ticks_, store_ticks_, atomic_ticks_, conflict_ticks_;

  Server data_path_;
  Cycle now_ = 0;
  int in_flight_ = 0;
  std::vector<PartLine> combiner_;  // Oldest first.
  Cycle flush_at_ = 0;              // Unless another store comes first.
  Cache cache_;
  bool modified_ = false;  // Whether the cache has seen an atomic. If so, it writes back whatever it evicts.
  std::vector<std::vector<Target>> targets_;  // By MSHR.
};

}  // namespace vliw5::timing
