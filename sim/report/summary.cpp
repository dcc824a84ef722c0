// The text report: one screen, made from the result keys.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/config/chips.hpp"
#include "sim/events/bottleneck.hpp"
#include "sim/issue/machine.hpp"
#include "sim/report/chip_label.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/keys.hpp"
#include "sim/report/measurement.hpp"
#include "sim/report/paragraph.hpp"

namespace vliw5::report {
namespace {

using Shares = std::vector<std::pair<std::string, double>>;

constexpr size_t label_width = 13, page_width = 100;

// A labelled paragraph, wrapped to the page.
std::string line(std::string_view label, std::string_view text) {
  return paragraph(text, fmt::format("{:<{}}", label, label_width), page_width);
}

std::string bar(double share) {
  constexpr long width = 24;
  const long filled = std::clamp(std::lround(share * width), 0L, width);
  return fmt::format("[{:.<{}}] {:>6}", std::string(filled, '#'), width, percent(share));
}

// The parts that would not print as zero, largest first.
std::string breakdown(const Record& parts, double whole) {
  Shares shares;
  for (const auto& [name, value] : parts)
    if (parts.number(name) > whole * 0.0005) shares.emplace_back(name, parts.number(name) / whole);
  std::ranges::stable_sort(shares, std::greater(), &Shares::value_type::second);
  std::string text;
  for (const auto& [name, share] : shares)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, percent(share));
  return text;
}

std::string title(const Measurement& run) {
  std::string text =
      run.workload ? fmt::format("{}, size {},", run.workload->name, run.workload->size) : run.main.kernel;
  text += fmt::format(" on {}{}", chip_label(run.config), run.counters ? "" : ", without timing");
  if (run.is_estimate()) text += ", ESTIMATED";
  if (!run.fault.empty())
    text += ": stopped early";
  else if (run.workload && !run.workload->mismatch.empty())
    text += ": WRONG RESULT";
  else if (run.workload)
    text += run.was_executed() ? ": verified against the host" : ": not verified";
  return text + "\n\n";
}

std::string throughput(const Measurement& run, const Record& stats) {
  std::string text = line("Time", fmt::format("{}, {} at {:g} MHz", counted(run.counters->cycles, "cycle"),
                                              duration(stats.number("seconds")), run.config.clock.engine_mhz));
  if (run.sampling) text += line("Sampling", run.sampling->text());
  for (const auto& [label, suffix] : {std::pair{"Double", ".dp"}, {"Single", ".sp"}}) {
    const double rate = stats.number(std::string("gflops") + suffix);
    const double peak = stats.number(std::string("peak_gflops") + suffix);
    if (peak > 0) text += line(label, fmt::format("{}  {:.1f} of a peak {:.1f} GFLOPS", bar(rate / peak), rate, peak));
  }
  return text;
}

std::string utilisation(const Measurement& run, const Record& stats) {
  const std::string factors = fmt::format("packing {} x lanes {}", percent(stats.number("alu.packing")),
                                          percent(stats.number("alu.active_lanes")));
  std::string text = run.counters
                         ? line("Utilisation", fmt::format("{}  busy {} x {}", bar(stats.number("alu.utilization")),
                                                           percent(stats.number("alu.busy")), factors))
                         : line("Slots", factors);
  const isa::SlotMask present = issue::Machine(run.config).all_slots();
  for (size_t index = 0; index < slot_names.size(); ++index) {
    if (!(present >> index & 1)) continue;
    const std::string_view slot = slot_names[index];
    const std::string kinds = breakdown(stats.under(fmt::format("alu.mix.{}", slot)), 1);
    text += line(fmt::format("  slot {}", slot),
                 bar(stats.number(fmt::format("alu.slots.{}", slot))) + (kinds.empty() ? "" : "  " + kinds));
  }
  return text;
}

std::string work(const Measurement& run) {
  const events::Work& work = run.work;
  std::string text = fmt::format("{}, {}", counted(work.wavefronts, "wavefront"), counted(work.bundles, "bundle"));
  if (run.launches > 1) text += fmt::format(" in {} launches", run.launches);
  if (work.surviving_pixels < work.threads && run.fault.empty())
    text +=
        fmt::format("; {} of {} survived", fmt::group_digits(work.surviving_pixels), counted(work.threads, "pixel"));
  if (work.out_of_range > 0) text += fmt::format("; {} out of range", counted(work.out_of_range, "lane request"));
  if (work.clamped_samples > 0) text += fmt::format("; {} clamped", counted(work.clamped_samples, "sample"));
  return line("Work", text) +
         line("Occupancy",
              fmt::format("{} a SIMD, limited by {}; {} a thread", counted(run.main.resident_wavefronts, "wavefront"),
                          run.main.occupancy_limit, counted(run.main.gprs, "register")));
}

std::string memory(const Measurement& run, const Record& stats) {
  std::string text;
  for (const auto& [label, cache] : {std::pair{"L1", "l1"}, {"L2", "l2"}}) {
    const Record counts = stats.under(cache);
    if (!counts.empty() && counts.number("misses") + counts.number("hits") > 0)
      text += fmt::format("{} hits {}, ", label, percent(counts.number("hit_rate")));
  }
  text += fmt::format("DRAM {:.1f} of {:.1f} GB/s", stats.number("dram.gb_per_s"), stats.number("dram.peak_gb_per_s"));
  if (run.work.lds_ops > 0) text += ", LDS conflicts " + counted(run.counters->lds.conflict_cycles, "cycle");
  return line("Memory", text);
}

std::string bottleneck(const Measurement& run) {
  const events::Load load = events::bottleneck(*run.counters, run.config);
  const bool latency = load.resource == "latency";
  std::string text = latency
                         ? fmt::format("latency: no unit is busy more than {} of the time.", percent(1 - load.share))
                         : fmt::format("{}, which is busy {} of the time.", load.resource, percent(load.share));
  const config::Parameter& parameter = config::parameter(load.parameter);
  const config::Basis basis = config::origin(run.config, parameter).basis;
  if (basis == config::Basis::assumed || basis == config::Basis::fitted)
    text += fmt::format(" {} rests on {} = {}, which is {}.", latency ? "The longest wait" : "Its rate", parameter.key,
                        value_text(parameter.get(run.config)), config::name(basis));
  return line("Bottleneck", text);
}

std::string costs(const Record& stats) {
  const double joules = stats.number("energy.joules");
  const bool is_large = joules > 0.999;
  return line("Cost",
              fmt::format("{:.0f} mm2, {:.0f} million transistors; energy (unvalidated) {:.3g} {} at {:.0f} W",
                          stats.number("area.mm2"), stats.number("area.transistors") / 1e6,
                          is_large ? joules : joules * 1e3, is_large ? "J" : "mJ", stats.number("power.watts")));
}

std::string remarks(const Measurement& run) {
  const events::Work& work = run.work;
  const std::string_view where = run.findings ? "" : " --check gives the first place.";
  std::string text;
  if (2 * work.clamped_samples > work.samples)
    text += line(
        "Remark",
        fmt::format("Most fetches ({}) lay outside their texture and were clamped to its edge. Is the "
                    "array too small, or are texel coordinates read as normalised?{}",
                    percent(static_cast<double>(work.clamped_samples) / static_cast<double>(work.samples)), where));
  if (work.written_textures > 0)
    text += line("Remark", fmt::format("A launch reads through a texture what it also writes. A card's caches are not "
                                       "coherent, so it may read old values or new ones.{}",
                                       where));
  return text;
}

std::string plugin_counters(const Measurement& run) {
  if (run.config.plugins.empty() || run.counters->policy.empty()) return {};
  std::vector<std::string> counts;
  for (const auto& [key, amount] : run.counters->policy) counts.push_back(fmt::format("{} {}", key, amount));
  return line("Policies", fmt::format("{}", fmt::join(counts, ", ")));
}

std::string findings(const std::vector<std::string>& found) {
  std::string text = line("Check", counted(found.size(), "finding"));
  for (const std::string& finding : found) text += fmt::format("  {}\n", finding);
  return text;
}

}  // namespace

std::string Measurement::summary() const {
  const Record keys = stats();
  std::string text = title(*this) + (counters ? throughput(*this, keys) : "") + utilisation(*this, keys);
  text += '\n' + report::work(*this);
  if (counters) {
    text += line("SIMD cycles", breakdown(keys.under("simd_cycles"), 1.0 * counters->cycles * config.simd.count));
    text += memory(*this, keys) + bottleneck(*this) + costs(keys) + plugin_counters(*this);
  }
  text += remarks(*this);
  if (findings) text += report::findings(*findings);
  return text + line("Host", fmt::format("{}, {:.1f} million bundles a second", duration(host_seconds),
                                         keys.number("host.bundles_per_second") / 1e6));
}

}  // namespace vliw5::report
