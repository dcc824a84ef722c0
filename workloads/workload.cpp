#include "workloads/workload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "sim/config/chips.hpp"
#include "support/text.hpp"
#include "workloads/job.hpp"

namespace vliw5::workloads {
namespace {

std::vector<Workload>& registry() {
  static std::vector<Workload> workloads;
  return workloads;
}

const Workload* lookup(std::string_view name) {
  const auto found = std::ranges::find(all(), to_lower(name), &Workload::name);
  return found == all().end() ? nullptr : &*found;
}

std::vector<std::string> chips_that_run(const Workload& workload) {
  std::vector<std::string> names;
  for (const config::Chip& chip : config::chips())
    if (!workload.missing_on(config::built_in_chip(chip.name))) names.push_back(chip.name);
  return names;
}

}  // namespace

const Feature* Workload::missing_on(const config::Config& chip) const {
  const auto missing = std::ranges::find_if(needs, [&](const Feature* feature) { return !feature->present(chip); });
  return missing == needs.end() ? nullptr : *missing;
}

void Workload::check(const config::Config& chip, uint64_t size) const {
  if (const Feature* feature = missing_on(chip))
    throw InputError(fmt::format("{} needs {}, which {} lacks; it runs on {}", name, feature->name, chip.name,
                                 value_text(chips_that_run(*this))));
  if (size < 1 || size > max_size)
    throw InputError(fmt::format("the size of {} ({}) is from 1 to {}, not {}", name, size_counts, max_size, size));
}

Registration::Registration(Workload workload) {
  registry().insert(std::ranges::lower_bound(registry(), workload.name, {}, &Workload::name), std::move(workload));
}

const std::vector<Workload>& all() { return registry(); }

const Workload& find(std::string_view name) {
  if (const Workload* workload = lookup(name)) return *workload;
  std::vector<std::string> names;
  for (const Workload& workload : all()) names.emplace_back(workload.name);
  const std::string nearest = suggestion(name, names);
  throw InputError(fmt::format("there is no workload or file '{}'{}", name,
                               nearest.empty() ? "; `vliw5 workloads` lists the workloads" : nearest));
}

bool names_a_workload(const std::string& target) {
  return lookup(target) || (target.find_first_of("./") == std::string::npos && access(target.c_str(), F_OK) != 0);
}

Table table() {
  Table rows;
  for (const Workload& workload : all()) {
    Record& row = rows.emplace_back();
    row.add("name", std::string(workload.name));
    row.add("shows", std::string(workload.shows));
    row.add("size", std::string(workload.size_counts));
    row.add("default_size", int64_t{workload.default_size});
    row.add("max_size", int64_t{workload.max_size});
    row.add("chips", chips_that_run(workload));
  }
  return rows;
}

Result run(const Workload& workload, Device& device, const Options& options) {
  const uint64_t size = options.size.value_or(workload.default_size);
  workload.check(device.config(), size);
  Job job(workload.name, size, device, options);
  try {
    workload.run(job);
  } catch (Job::Unchecked& unchecked) {
    return std::move(unchecked.result);
  }
  return job.result();
}

}  // namespace vliw5::workloads
