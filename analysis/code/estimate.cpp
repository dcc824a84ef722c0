#include "analysis/code/estimate.hpp"

#include <algorithm>
#include <bit>

#include "sim/timing/core/alu_pipe.hpp"

namespace vliw5::analysis {
namespace {

using isa::CfFormat;
using isa::FetchFormat;

constexpr double word_bytes = isa::word_bytes, register_bytes = isa::register_bytes;

double bytes_selected(const isa::Swizzle& swizzle) {
  return word_bytes * static_cast<double>(isa::channels - std::ranges::count(swizzle, isa::select_none));
}

// Adds up one wavefront's demands on each unit, and its own time from start to end.
class Walk {
 public:
  Walk(const exec::DecodedKernel& kernel, const config::Config& chip, int group_wavefronts,
       std::optional<uint32_t> trips)
      : kernel_(kernel),
        chip_(chip),
        trips_(trips),
        lanes_(chip.simd.lanes),
        barrier_passes_(timing::barrier_passes(chip, group_wavefronts)) {
    std::vector<double> outer_weights;
    for (size_t address = 0; address < kernel.code.cf.size(); ++address) {
      const isa::CfInstruction& cf = kernel.code.cf[address];
      add(cf, kernel.lowered->clauses[address]);
      if (isa::starts_loop(cf.op)) {
        constexpr double heaviest = 1e15;  // However deep the loops nest.
        outer_weights.push_back(weight_);
        weight_ = std::min(weight_ * trips_of(cf), heaviest);
      } else if (cf.op == isa::CfOp::LOOP_END && !outer_weights.empty()) {
        weight_ = outer_weights.back();
        outer_weights.pop_back();
      }
    }
  }

  std::vector<Cost> costs(int resident_wavefronts) const {
    const double simds = chip_.simd.count, sharing = simds / chip_.texture_units();
    const double dram_bytes_per_cycle = chip_.peak_dram_gb_per_s() * 1e3 / chip_.clock.engine_mhz;
    // A unit works on one fetch at a time, so the stage that limits most gets all the time, as in a run's loads.
    const bool data_bound = data_ > addresses_;
    return {{"alu", alu_},
            {"texture", std::max((addresses_ + (data_bound ? 0 : data_)) * sharing, vertices_ * simds)},
            {"l1", (data_ + (data_bound ? addresses_ : 0)) * sharing},
            {"lds", lds_},
            {"export", exports_ * simds / chip_.simd.engines},
            {"dram", bytes_written_ * simds / dram_bytes_per_cycle},
            {"latency", serial_ / resident_wavefronts}};
  }

 private:
  uint32_t trips_of(const isa::CfInstruction& cf) const {
    const auto& constants = kernel_.program.metadata.loop_constants;
    const auto stated = cf.op == isa::CfOp::LOOP_START_DX10 ? constants.end() : constants.find(cf.cf_const);
    return trips_.value_or(stated == constants.end() ? default_trips : stated->second.count);
  }

  void add(const isa::CfInstruction& cf, const exec::Clause& clause) {
    switch (info(cf.op).format) {
      case CfFormat::alu_clause: return add_alu_clause(cf, clause);
      case CfFormat::fetch_clause: return add_fetch_clause(cf);
      case CfFormat::swizzled_export: return add_write(cf, bytes_selected(cf.out.sel), bytes_selected(cf.out.sel));
      case CfFormat::memory:
      case CfFormat::rat: return add_write(cf, register_bytes, word_bytes * std::popcount(cf.out.comp_mask));
      default: serial_ += weight_ * chip_.simd.control_latency;
    }
  }

  void add_alu_clause(const isa::CfInstruction& cf, const exec::Clause& clause) {
    for (const exec::Segment& segment :
         std::span(kernel_.lowered->segments).subspan(clause.first_segment, clause.segments)) {
      const uint32_t passes = segment.schedule.passes + (segment.ends_at_barrier ? barrier_passes_ : 0);
      const double cycles = 1.0 * passes * chip_.pass_cycles();
      alu_ += weight_ * cycles;
      serial_ += weight_ * (2 * cycles + chip_.simd.clause_latency);  // It has only one half of the SIMD.
    }
    const auto uses_lds = [](const auto& slot) { return slot && info(slot->op).has(isa::flag::lds); };
    for (const isa::Bundle& bundle : cf.bundles)
      if (std::ranges::any_of(bundle.slots, uses_lds))
        lds_ += weight_ * std::max<double>(chip_.pass_cycles(), lanes_ / chip_.lds.banks);
  }

  void add_fetch_clause(const isa::CfInstruction& cf) {
    double latency = 0;
    for (const isa::FetchInstruction& fetch : cf.fetches) {
      const FetchFormat format = info(fetch.op).format;
      if (format == FetchFormat::gds) {
        latency = chip_.gds.latency;
      } else if (format == FetchFormat::lds_read || format == FetchFormat::lds_write) {
        lds_ += weight_ * lanes_ / chip_.lds.banks;
        latency = chip_.lds.latency;
      } else {
        add_read(fetch, (cf.op == isa::CfOp::VTX || cf.op == isa::CfOp::VTX_ACK) && chip_.vertex.kib > 0);
        latency = chip_.l1.latency;
      }
    }
    serial_ += weight_ * (latency + chip_.simd.clause_latency);
  }

  void add_read(const isa::FetchInstruction& fetch, bool vertex_cache) {
    const double addresses =
        lanes_ / (vertex_cache ? chip_.vertex.addresses_per_cycle : chip_.texture.addresses_per_cycle);
    const double data = lanes_ * bytes_selected(fetch.dst_sel) / chip_.l1.bytes_per_cycle;
    const double cycles = weight_ * std::max(addresses, data);
    double& texture_stage = data > addresses ? data_ : addresses_;
    (vertex_cache ? vertices_ : texture_stage) += cycles;
    serial_ += cycles;
  }

  void add_write(const isa::CfInstruction& cf, double bytes_moved, double bytes_stored) {
    const double count = weight_ * (cf.out.burst_count + 1);
    const double cycles =
        count * lanes_ * std::max(1.0 / chip_.exports.pixels_per_cycle, bytes_moved / chip_.exports.bytes_per_cycle);
    exports_ += cycles;
    bytes_written_ += count * lanes_ * bytes_stored;
    serial_ += cycles + weight_ * (chip_.exports.latency + chip_.simd.clause_latency);
  }

  const exec::DecodedKernel& kernel_;
  const config::Config& chip_;
  const std::optional<uint32_t> trips_;
  const double lanes_;
  const uint32_t barrier_passes_;
  double weight_ = 1, bytes_written_ = 0;
  double alu_ = 0, addresses_ = 0, data_ = 0, vertices_ = 0, lds_ = 0, exports_ = 0, serial_ = 0;  // Cycles.
};

}  // namespace

std::vector<Cost> estimate(const exec::DecodedKernel& kernel, const config::Config& chip,
                           const timing::Occupancy& occupancy, std::optional<uint32_t> trips) {
  return Walk(kernel, chip, occupancy.wavefronts / occupancy.groups, trips).costs(occupancy.wavefronts);
}

}  // namespace vliw5::analysis
