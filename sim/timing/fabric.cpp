#include "sim/timing/fabric.hpp"

#include <algorithm>

namespace vliw5::timing {

Fabric::Fabric(const config::Config& chip, std::vector<events::Observer*> watchers)
    : config(chip),
      map(chip),
      l1_link(chip.l1.latency),
      l2_link(chip.l2.latency),
      dram_link(chip.dram.latency),
      export_link(chip.exports.latency),
      gds_link(chip.gds.latency),
      stages{.shader = Stage(chip.simd.clause_latency + std::min({l1_link.back, export_link.back, gds_link.back})),
             .texture = Stage(std::min(l1_link.out, l2_link.back)),
             .l2 = Stage(std::min(l2_link.out, dram_link.back)),
             .exports = Stage(std::min(export_link.out, l2_link.back)),
             .writes = Stage(std::min(l2_link.out, dram_link.back)),
             .gds = Stage(gds_link.out),
             .dram = Stage(dram_link.out)},
      completions(chip.simd.count),
      fetches(chip.texture_units() + (chip.vertex.kib > 0 ? 1 : 0)),
      l1_fills(fetches.size()),
      l2_reads(chip.l2_slices()),
      l2_fills(chip.l2_slices()),
      exports(chip.simd.engines),
      export_acks(chip.simd.engines),
      writes(chip.dram.channels),
      write_fills(chip.dram.channels),
      dram(chip.dram.channels),
      observers_(std::move(watchers)),
      observed_(!observers_.empty()),
      strict_order_(std::ranges::any_of(observers_, &events::Observer::needs_strict_order)) {
  if (strict_order_) stages.shader.stop_running_ahead();
}

Job* Fabric::new_job() {
  if (spare_jobs_.empty()) spare_jobs_.push_back(&jobs_.emplace_back());
  Job* job = spare_jobs_.back();
  spare_jobs_.pop_back();
  job->instructions.clear();
  job->lines.clear();
  job->bank_cycles = 0;
  job->data_share = job->acknowledged = job->reads = false;
  job->holders = 1;
  return job;
}

}  // namespace vliw5::timing
