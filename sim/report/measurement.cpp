#include "sim/report/measurement.hpp"

#include <fmt/core.h>

#include "sim/config/chips.hpp"
#include "sim/report/figures.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace vliw5::report {
namespace {

// Their names may differ.
void require_same_chip(const config::Config& chip, const config::Config& other) {
  if (chip == other) return;
  const Record own = config::to_record(chip), others = config::to_record(other);
  for (const auto& [one, second] : {std::pair{&own, &others}, {&others, &own}})
    for (const auto& [key, value] : *one) {
      const Value* counterpart = second->find(key);
      if (key == "name" || key == "base" || (counterpart && *counterpart == value)) continue;
      throw InputError(
          fmt::format("results of different chips do not add up: {} and {} differ in {}", chip.name, other.name, key));
    }
}

// A sum is of one workload only if both parts are, but it keeps a wrong result.
std::optional<WorkloadRun> common_workload(const std::optional<WorkloadRun>& a, const std::optional<WorkloadRun>& b) {
  if (a && !a->mismatch.empty()) return a;
  if (b && !b->mismatch.empty()) return b;
  return a && b && a->name == b->name && a->size == b->size ? a : std::nullopt;
}

// Launches that took their timing from the same one err alike, so the half-widths add up in full.
std::optional<Sampling> common_sampling(const Measurement& a, const Measurement& b) {
  if ((!a.sampling && !b.sampling) || !a.counters || !b.counters) return {};
  Sampling sum;
  double work = 0, timed_work = 0, cycles = 0, error_cycles = 0;
  for (const Measurement* part : {&a, &b}) {
    const Sampling own = part->sampling.value_or(Sampling());
    const auto instructions = static_cast<double>(part->work.bundles + part->work.cf_instructions);
    work += instructions;
    timed_work += own.share * instructions;
    cycles += static_cast<double>(part->counters->cycles);
    error_cycles += own.error * static_cast<double>(part->counters->cycles);
    sum.executed &= own.executed;
    if (sum.why_whole.empty()) sum.why_whole = own.why_whole;
  }
  if (!a.is_estimate() && !b.is_estimate()) return sum;
  return Sampling{.share = ratio(timed_work, work), .error = ratio(error_cycles, cycles), .executed = sum.executed};
}

}  // namespace

std::string Sampling::text() const {
  if (share == 1) return why_whole.empty() ? "Simulated in full." : "Simulated in full, because " + why_whole + ".";
  const std::string_view rest = executed ? "" : " Nothing reads the outputs, so the rest did not run.";
  return fmt::format("The timing is an estimate, {} at 95%: {} of the work was timed.{}", margin(error), percent(share),
                     rest);
}

Measurement& Measurement::operator+=(const Measurement& other) {
  if (launches == 0) return *this = other;
  if (other.launches == 0) return *this;
  require_same_chip(config, other.config);
  sampling = common_sampling(*this, other);
  work += other.work;
  if (!other.counters) counters.reset();
  if (counters) *counters += *other.counters;
  launches += other.launches;
  faulted_launches += other.faulted_launches;
  transfer_bytes += other.transfer_bytes;
  if (other.main.bundles > main.bundles) main = other.main;
  if (other.code_hash != code_hash) code_hash = content_hash(code_hash + other.code_hash);
  inputs_hash = content_hash(inputs_hash + other.inputs_hash);
  if (seed != other.seed) seed.reset();
  workload = common_workload(workload, other.workload);
  if (other.findings && !findings) findings.emplace();
  if (other.findings) findings->insert(findings->end(), other.findings->begin(), other.findings->end());
  if (fault.empty()) fault = other.fault;
  host_seconds += other.host_seconds;
  host_threads = std::max(host_threads, other.host_threads);
  return *this;
}

}  // namespace vliw5::report
