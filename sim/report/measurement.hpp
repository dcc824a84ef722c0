#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/events/counters.hpp"
#include "sim/events/work.hpp"
#include "support/record.hpp"

namespace vliw5::report {

// What does not add up over launches.
struct LaunchFigures {
  std::string kernel;
  int gprs = 0, stack_entries = 0;
  uint32_t lds_bytes = 0;
  int resident_wavefronts = 0, resident_groups = 0;
  std::string occupancy_limit;
  uint64_t bundles = 0;
  Record launch, buffers;
};

struct WorkloadRun {
  std::string name;
  uint64_t size = 0;
  std::string mismatch;  // The first difference from the host reference; empty if there is none.
};

// How a result came about when sampling was asked for.
struct Sampling {
  double share = 1;       // Of the work, the part that was timed. Below 1, the timing is an estimate.
  double error = 0;       // Half the width of a 95% interval on the cycles, as a share of them.
  bool executed = true;   // All of the work was. Otherwise its counts are estimates too, and there are no outputs.
  std::string why_whole;  // If it was simulated in full all the same.

  std::string text() const;  // A sentence or two.
};

// Everything that is known of one launch, or of the sum of several on one chip.
struct Measurement {
  config::Config config;
  events::Work work;
  std::optional<events::Counters> counters;  // None in functional mode.
  uint64_t launches = 0, faulted_launches = 0, transfer_bytes = 0;
  LaunchFigures main;  // Of the launch that issued most bundles.
  std::string code_hash, inputs_hash;
  std::optional<uint64_t> seed;  // Of generated inputs.
  std::optional<WorkloadRun> workload;
  std::optional<std::vector<std::string>> findings;  // If the run was checked.
  std::string fault;                                 // Why it stopped early, if it did. Of a sum, the first.
  double host_seconds = 0;
  int host_threads = 1;
  std::optional<Sampling> sampling;

  bool is_estimate() const { return sampling && sampling->share < 1; }
  double error() const { return sampling ? sampling->error : 0; }
  bool was_executed() const { return !sampling || sampling->executed; }

  // The reverse of stats(). Throws InputError.
  static Measurement from_stats(const Record& stats, const config::Config& chip);

  // The sum has timing only if both have. Throws InputError if their chips differ.
  Measurement& operator+=(const Measurement& other);

  Record stats() const;         // The result keys; see keys.cpp.
  std::string summary() const;  // One screen of text.
};

}  // namespace vliw5::report
