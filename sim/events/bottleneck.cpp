#include "sim/events/bottleneck.hpp"

#include <algorithm>

namespace vliw5::events {
namespace {

// Below this share, waiting costs more than doubling the resource could save.
constexpr double saturated = 2.0 / 3;

const Load& busier(const Load& a, const Load& b) { return b.share > a.share ? b : a; }

// On Evergreen a clause keeps the ALU while it waits for the LDS banks, so the two can fill the time between them.
double pipe_share(const Counters& c, const config::Config& config) {
  if (config.lds_kind() != isa::LdsKind::banked || c.cycles == 0) return 0;
  const uint64_t held =
      c.simd_cycles.alu + c.simd_cycles.alu_stall + std::min(c.simd_cycles.lds, c.lds.conflict_cycles);
  return static_cast<double>(held) / static_cast<double>(c.cycles) / config.simd.count;
}

std::string_view longest_latency(const Counters& c) {
  const Counters::SimdCycles& idle = c.simd_cycles;
  const uint64_t most =
      std::max({idle.fetch, idle.write, idle.constants, idle.instructions, idle.clause_switch, idle.pipeline});
  if (most == idle.pipeline) return "simd.units";
  if (most == idle.clause_switch) return "simd.clause_latency";
  if (most == idle.constants) return "kcache.latency";
  if (most == idle.instructions) return "icache.kib";
  if (most == idle.write) return "exports.latency";
  if (c.host_link.bytes_read > c.dram.bytes_read) return "launch.host_latency_ns";
  if (c.l2.misses + c.l2.uncached > c.l2.hits && c.l1.misses + c.l1.uncached > c.l1.hits / 4) return "dram.latency";
  return c.l1.misses > c.l1.hits / 4 ? "l2.latency" : "l1.latency";
}

}  // namespace

std::vector<Load> loads(const Counters& counters, const config::Config& config) {
  const auto share = [&](uint64_t busy, int units = 1) {
    return counters.cycles == 0
               ? 0
               : std::min(1.0, static_cast<double>(busy) / static_cast<double>(counters.cycles) / units);
  };
  // The address, filter and data stages work on one fetch at a time, so the unit is busy whichever limits it.
  // Where that is mostly L1's data rate, L1 counts as busy for as long.
  const Counters::Texture& texture = counters.texture;
  const uint64_t sampling = texture.address_cycles + texture.filter_cycles;
  const bool data_bound = texture.data_cycles > sampling;
  const Load sampler{"texture", share(sampling + texture.data_cycles, config.texture_units()),
                     texture.filter_cycles > texture.address_cycles ? "texture.filter_bytes_per_cycle"
                                                                    : "texture.addresses_per_cycle"};
  std::vector<Load> result = {
      {"alu", share(counters.simd_cycles.alu + counters.simd_cycles.alu_stall, config.simd.count), "simd.units"},
      busier(sampler, {"texture", share(counters.vertex.busy_cycles), "vertex.addresses_per_cycle"}),
      {"l1", share(texture.data_cycles + (data_bound ? sampling : 0), config.texture_units()), "l1.bytes_per_cycle"},
      {"l2", share(counters.l2.busiest_cycles), "l2.bytes_per_cycle"},
      {"dram", share(counters.dram.busiest_cycles), "clock.memory_mhz"},
      busier({"export", share(counters.exports.busy_cycles, config.simd.engines), "exports.bytes_per_cycle"},
             {"export", share(counters.write.busiest_cycles),
              config.features().rats ? "write.atomic_cycles" : "dram.channels"}),
  };
  if (config.lds.kib > 0 || config.gds.kib > 0) {
    result.push_back(busier({"lds", share(counters.lds.busy_cycles, config.simd.count), "lds.banks"},
                            {"lds", share(counters.gds.busy_cycles), "gds.banks"}));
  }
  if (counters.host_link.busiest_cycles > 0)
    result.push_back({"host_link", share(counters.host_link.busiest_cycles), "launch.transfer_gb_per_s"});
  return result;
}

Load bottleneck(const Counters& counters, const config::Config& config) {
  Load busiest;
  for (const Load& load : loads(counters, config)) {
    const bool holds_texture_up = load.resource == "l1" && busiest.resource == "texture";
    busiest = holds_texture_up ? busier(load, busiest) : busier(busiest, load);
  }
  if (busiest.share >= saturated) return busiest;
  if ((busiest.resource == "alu" || busiest.parameter == "lds.banks") && pipe_share(counters, config) >= saturated)
    return busiest;
  return {"latency", 1 - busiest.share, longest_latency(counters)};
}

}  // namespace vliw5::events
