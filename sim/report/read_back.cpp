#include "sim/report/read_back.hpp"

#include <fmt/core.h>

#include <cmath>

#include "isa/opcodes.hpp"
#include "sim/issue/machine.hpp"
#include "sim/report/keys.hpp"
#include "support/errors.hpp"

namespace vliw5::report {
namespace {

uint64_t checked_count(double count, const std::string& key) {
  constexpr double too_many = 0x1p63;
  if (!(count >= 0 && count < too_many)) throw InputError(fmt::format("'{}' is out of range", key));
  return std::llround(count);
}

// It is exact while the whole is under 2^51.
uint64_t read_share(const Record& stats, const std::string& key, double whole) {
  return stats.find(key) ? checked_count(stats.number(key) * whole, key) : 0;
}

void read_slots(Measurement& run, const Record& stats) {
  events::Work& work = run.work;
  const auto passes = static_cast<double>(work.passes);
  const uint64_t filled = read_share(stats, "alu.packing", passes * issue::slot_count(run.config));
  uint64_t named = 0;
  for (size_t slot = 0; slot < slot_names.size(); ++slot)
    for (size_t kind = 0; kind < kind_names.size(); ++kind) {
      work.slot_passes[slot][kind] =
          read_share(stats, fmt::format("alu.mix.{}.{}", slot_names[slot], kind_names[kind]), passes);
      named += work.slot_passes[slot][kind];
    }
  // The dedicated pipe for doubles has no key, so it has the rest.
  work.slot_passes.back()[static_cast<size_t>(isa::OpKind::fp64)] = filled > named ? filled - named : 0;
  for (size_t slots = 1; slots <= slot_names.size(); ++slots)
    work.passes_filling[slots - 1] = read_share(stats, fmt::format("alu.filled.{}", slots), passes);
  work.active_slot_lanes = read_share(stats, "alu.active_lanes", static_cast<double>(filled) * run.config.simd.lanes);
}

void read_counters(events::Counters& counters, const Record& stats) {
  for (const events::CounterInfo& counter : events::counter_table())
    if (const std::string key(counter.key); stats.find(key)) counter.add(counters, read_count(stats, key));
  const Record policy = stats.under("policy");
  for (const auto& [key, value] : policy) counters.policy[key] = read_count(policy, key);
}

void read_workload(Measurement& run, const Record& stats) {
  if (!stats.find("provenance.workload")) return;
  run.workload = {stats.text("provenance.workload"), read_count(stats, "provenance.size")};
  run.seed = read_count(stats, "provenance.seed");
  if (stats.find("verified") && stats.text("verified") == "false") run.workload->mismatch = "a saved result was wrong";
}

void read_sampling(Measurement& run, const Record& stats) {
  if (!stats.find("sampling.share")) return;
  Sampling& sampling = run.sampling.emplace(stats.number("sampling.share"), stats.number("sampling.error"));
  if (!(sampling.share >= 0 && sampling.share <= 1)) throw InputError("'sampling.share' is out of range");
  if (!(sampling.error >= 0)) throw InputError("'sampling.error' is out of range");
  sampling.executed = !stats.find("sampling.executed") || stats.text("sampling.executed") != "false";
  read_member(sampling.why_whole, stats, "sampling.why_in_full");
}

}  // namespace

uint64_t read_count(const Record& stats, const std::string& key) {
  const auto* exact = std::get_if<int64_t>(&stats.at(key));
  return exact && *exact >= 0 ? *exact : checked_count(stats.number(key), key);
}

void read_other_keys(Measurement& run, const Record& stats) {
  run.launches = read_count(stats, "launches");
  read_slots(run, stats);
  if (run.counters) read_counters(*run.counters, stats);
  if (run.counters) read_sampling(run, stats);
  read_workload(run, stats);
  run.main.bundles = run.launches > 0 ? run.work.bundles / run.launches : 0;  // The keys tell only the mean.
  if (const auto* findings = std::get_if<std::vector<std::string>>(stats.find("findings"))) run.findings = *findings;
  read_member(run.fault, stats, "fault");
  run.faulted_launches = run.fault.empty() ? 0 : 1;
  read_member(run.faulted_launches, stats, "faulted_launches");
}

}  // namespace vliw5::report
