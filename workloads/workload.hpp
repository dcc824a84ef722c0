#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/device.hpp"

namespace vliw5::workloads {

class Job;

// Something that not every chip has.
struct Feature {
  std::string_view name;
  bool (*present)(const config::Config&);
};

struct Workload {
  std::string_view name;
  std::string_view shows;
  std::string_view size_counts;
  uint32_t default_size, max_size;
  std::vector<const Feature*> needs;
  void (*run)(Job&);  // Makes the inputs, launches, and checks against the host.

  const Feature* missing_on(const config::Config& chip) const;
  // Throws InputError if the chip or the size will not do.
  void check(const config::Config& chip, uint64_t size) const;
};

// A workload's file defines one of these, at namespace scope.
struct Registration {
  Registration(Workload workload);
};

const std::vector<Workload>& all();  // By name.
// Throws InputError with the nearest name.
const Workload& find(std::string_view name);
// Whether a user's target means a workload, perhaps misspelt, rather than a file.
bool names_a_workload(const std::string& target);
// A row for each: what it shows, what its size counts, and the built-in chips that run it.
Table table();

struct Options {
  std::optional<uint64_t> size;
  uint64_t seed = 1;
  il::Packing packing = il::Packing::full;
  RunOptions run;  // A cycle limit holds for each launch.
};

// The sum of the launches. Its outputs are the workload's inputs and results, under their own names.
Result run(const Workload& workload, Device& device, const Options& options = {});

}  // namespace vliw5::workloads
