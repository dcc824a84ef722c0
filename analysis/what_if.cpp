#include "analysis/what_if.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/config/settings.hpp"
#include "sim/cost/area.hpp"
#include "sim/events/bottleneck.hpp"
#include "sim/report/figures.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

struct Resource {
  std::string_view name, meaning;
  std::string_view doubled, halved;  // Keys, separated by spaces.
};

constexpr Resource resources[] = {
    {"alu", "SIMDs twice as wide", "simd.units", ""},
    {"texture", "twice the address and filter rates",
     "texture.addresses_per_cycle texture.filter_bytes_per_cycle vertex.addresses_per_cycle", ""},
    {"l1", "L1 twice as large and as fast", "l1.kib l1.bytes_per_cycle l1.misses", ""},
    {"l2", "L2 twice as large and as fast", "l2.kib l2.bytes_per_cycle l2.misses", ""},
    {"dram", "DRAM twice as fast, at opening rows too", "clock.memory_mhz",
     "dram.row_miss_ns dram.row_cycle_ns dram.row_gap_ns dram.turnaround_ns"},
    {"lds", "twice the LDS and GDS banks", "lds.banks gds.banks", ""},
    {"export", "exports, stores and atomics twice as fast",
     "exports.pixels_per_cycle exports.bytes_per_cycle exports.lines",
     "write.store_cycles write.atomic_cycles write.conflict_cycles"},
    {"registers", "twice the registers", "simd.registers", ""},
    {"latency", "every latency halved", "",
     "simd.clause_latency simd.control_latency simd.barrier_cycles dispatch.latency kcache.latency lds.latency "
     "gds.latency l1.latency l2.latency dram.latency exports.latency"},
};

// Leaves out what the chip does not use, and stays within each legal range.
void scale(const config::Config& chip, std::string_view keys, double factor, std::vector<std::string>& settings) {
  for (const std::string_view key : split(keys, " ")) {
    if (key.empty()) continue;
    const config::Parameter& parameter = config::parameter(key);
    if (!config::missing_for(chip, parameter).empty()) continue;
    const Value old = parameter.get(chip);
    const auto* integer = std::get_if<int64_t>(&old);
    const double number = integer ? static_cast<double>(*integer) : std::get<double>(old);
    const double most = key == "simd.units" ? chip.simd.lanes : parameter.most;
    const double scaled = std::clamp(number * factor, parameter.least, most);
    const Value value = integer ? Value(static_cast<int64_t>(scaled)) : Value(scaled);
    if (value != old) settings.push_back(fmt::format("{}={}", key, config::to_text(value)));
  }
}

// Faster DRAM and shorter latencies have a price too, but not one that the area model knows.
void add_area(Record& row, const config::Config& chip, const config::Config& baseline) {
  const double added = cost::square_millimetres(chip).total() - cost::square_millimetres(baseline).total();
  row.add("added_mm2", added);
  if (added > 0) row.add("gain_per_mm2", (row.number("speedup") - 1) / added);
}

std::string outcome_text(const Record& row) {
  if (row.find("fault")) return row.text("fault");
  std::string price;
  if (row.find("gain_per_mm2"))
    price = fmt::format("{:+6.1f} mm2 {:+6.2f}%/mm2", row.number("added_mm2"), 100 * row.number("gain_per_mm2"));
  const std::string margin = row.find("speedup_error") ? report::margin(row.number("speedup_error")) + ' ' : "";
  return fmt::format("{:.3f}x {}{:<22}", row.number("speedup"), margin, price);
}

double speedup_of(const Record& row) { return row.find("speedup") ? row.number("speedup") : 0; }

}  // namespace

Table what_if(const Rerun& target, const report::Measurement& baseline) {
  if (!baseline.counters) throw InputError("a functional run has no timing to improve");
  Table table;
  for (const Resource& resource : resources) {
    std::vector<std::string> settings;
    scale(baseline.config, resource.doubled, 2, settings);
    scale(baseline.config, resource.halved, 0.5, settings);
    if (settings.empty()) continue;
    Record& row = table.emplace_back();
    row.add("resource", std::string(resource.name));
    try {
      const config::Config chip = config::with_settings(baseline.config, settings);
      const Result result = rerun(target, chip);
      const events::Cycle cycles = result.counters->cycles;
      row.add("speedup", static_cast<double>(baseline.counters->cycles) / static_cast<double>(cycles));
      row.add("cycles", static_cast<int64_t>(cycles));
      if (result.is_estimate() || baseline.is_estimate()) row.add("speedup_error", result.error() + baseline.error());
      add_area(row, chip, baseline.config);
    } catch (const ProgramFault& fault) {
      row.add("fault", std::string(split(fault.what(), "\n").front()));
    }
    row.add("meaning", std::string(resource.meaning));
    row.add("settings", std::move(settings));
  }
  std::ranges::stable_sort(table, std::greater(), speedup_of);
  return table;
}

std::string what_if_text(const Table& gains, const report::Measurement& baseline) {
  const std::string_view bottleneck = events::bottleneck(*baseline.counters, baseline.config).resource;
  std::string text = "\nWhat if\n";
  for (const Record& row : gains) {
    const std::string resource = row.text("resource");
    text += fmt::format("  {:<11}{}  {}{}\n", resource, outcome_text(row), row.text("meaning"),
                        resource == bottleneck ? " (the bottleneck)" : "");
  }
  return text;
}

}  // namespace vliw5::analysis
