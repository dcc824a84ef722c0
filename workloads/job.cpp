#include "workloads/job.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "support/embedded.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> kernel_files();
}

namespace vliw5::workloads {

Job::Job(std::string_view name, uint32_t size, Device& device, const Options& options)
    : device_(device), options_(options), engine_(options.seed), verdict_{std::string(name), size} {}

Kernel Job::kernel(std::string_view file, std::map<std::string, std::string> substitutions) const {
  Source source{std::string(embedded_text(kernel_files(), file)), std::string(file)};
  source.packing = options_.packing;
  substitutions["owned"] = chip().lds_kind() == isa::LdsKind::owned ? "" : ";";
  substitutions["banked"] = chip().lds_kind() == isa::LdsKind::banked ? "" : ";";
  substitutions["fence_64"] = chip().simd.lanes < 64 ? "fence_threads_lds" : "fence_lds";
  for (const auto& [name, text] : substitutions) boost::replace_all(source.bytes, "${" + name + "}", text);
  return device_.load(std::move(source));
}

std::map<std::string, Array> Job::launch(const Kernel& kernel, Launch launch) {
  launch.options = options_.run;
  launch.options.outputs_unread = false;
  return run(kernel, launch);
}

std::map<std::string, Array> Job::launch_last(const Kernel& kernel, Launch launch) {
  launch.options = options_.run;
  std::map<std::string, Array> outputs = run(kernel, launch);
  if (!total_.was_executed()) throw Unchecked{labelled()};
  return outputs;
}

std::map<std::string, Array> Job::run(const Kernel& kernel, const Launch& launch) {
  try {
    Result result = device_.run(kernel, launch);
    total_ += result;
    return std::move(result.outputs);
  } catch (const LaunchFault& fault) {
    total_ += fault.partial();
    throw LaunchFault(fault.what(), labelled());
  } catch (const LaunchInterrupted& interruption) {
    total_ += interruption.partial();
    throw LaunchInterrupted(labelled());
  }
}

void Job::mismatch(std::string_view what, size_t index, double got, double wanted) {
  if (verdict_.mismatch.empty())
    verdict_.mismatch = fmt::format("{} {} is {}, but the host has {}", what, index, got, wanted);
}

Result Job::labelled() const {
  Result result = total_;
  result.workload = verdict_;
  result.seed = options_.seed;
  return result;
}

Result Job::result() const {
  if (comparisons_ == 0) throw InternalError(verdict_.name + " checked nothing");
  Result result = labelled();
  result.outputs = kept_;
  return result;
}

}  // namespace vliw5::workloads
