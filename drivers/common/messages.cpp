#include "drivers/common/messages.hpp"

#include <fmt/core.h>

#include <cstddef>

#include "sim/report/version.hpp"

namespace vliw5::drivers {
namespace {

void work_members(auto& wire, auto& run) {
  wire.raw(&run.work, offsetof(events::Work, by_address));  // All its counts.
  wire(run.main.kernel, run.launches, run.faulted_launches, run.code_hash, run.inputs_hash, run.fault, run.host_seconds,
       run.host_threads);
}

void counter_members(auto& wire, auto& counters) {
  wire(counters.cycles, counters.policy);
#define VLIW5_SECTION(Type)
#define VLIW5_COUNTER(...)
#define VLIW5_END(Type, section) wire(counters.section);
#include "sim/events/counters.def"
#undef VLIW5_SECTION
#undef VLIW5_COUNTER
#undef VLIW5_END
}

void sampling_members(auto& wire, auto& sampling) {
  auto& [share, error, executed, why_whole] = sampling;
  wire(share, error, executed, why_whole);
}

void figure_members(auto& wire, auto& figures) {
  auto& [kernel, gprs, stack, lds, wavefronts, groups, limit, bundles, launch, buffers] = figures;
  wire(kernel, gprs, stack, lds, wavefronts, groups, limit, bundles, launch, buffers);
}

void source_members(auto& wire, auto& source) {
  wire(source.bytes, source.name, source.language, source.kernel, source.packing, source.build_options,
       source.original);
}

}  // namespace

std::string build_identity() { return fmt::format("{} ({})", report::product_version(), report::product_commit()); }

void write_measurement(WireWriter& wire, const report::Measurement& run, bool with_figures) {
  work_members(wire, run);
  wire(run.counters.has_value());
  if (run.counters) counter_members(wire, *run.counters);
  wire(run.sampling.has_value());
  if (run.sampling) sampling_members(wire, *run.sampling);
  wire(with_figures);
  if (with_figures) figure_members(wire, run.main);
}

void read_measurement(WireReader& wire, report::Measurement& run) {
  run.main.bundles = 0;
  run.counters.reset();
  run.sampling.reset();
  work_members(wire, run);
  if (wire.take<bool>()) counter_members(wire, run.counters.emplace());
  if (wire.take<bool>()) sampling_members(wire, run.sampling.emplace());
  if (wire.take<bool>()) figure_members(wire, run.main);
}

void write_source(WireWriter& wire, const Source& source) { source_members(wire, source); }

Source take_source(WireReader& wire) {
  Source source;
  source_members(wire, source);
  return source;
}

}  // namespace vliw5::drivers
