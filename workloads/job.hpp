#pragma once

#include <boost/random/mersenne_twister.hpp>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "workloads/workload.hpp"

namespace vliw5::workloads {

// One run of a workload: its kernels, its seeded inputs, the sum of its launches, and its verdict.
class Job {
 public:
  struct Unchecked {
    Result result;
  };

  Job(std::string_view name, uint32_t size, Device& device, const Options& options);

  uint32_t size() const { return verdict_.size; }
  const config::Config& chip() const { return device_.config(); }

  // A file of workloads/kernels, with each "${name}" in it replaced. A line that starts with "${owned}" is kept only
  // for R700's kind of LDS, and one that starts with "${banked}" only for Evergreen's. "${fence_64}" orders the LDS
  // accesses of a group of 64 threads, which takes a barrier only if they are several wavefronts.
  Kernel kernel(std::string_view file, std::map<std::string, std::string> substitutions = {}) const;
  // Runs with the job's options, adds up the counters, and returns the outputs.
  std::map<std::string, Array> launch(const Kernel& kernel, Launch launch);
  // The same for a workload's last launch, which only the check reads. Throws Unchecked if sampling left work out.
  std::map<std::string, Array> launch_last(const Kernel& kernel, Launch launch);
  const events::Work& work() const { return total_.work; }  // Of the launches so far.

  // These are the same on every host. Both ends of a range of integers are included.
  int64_t random_integer(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(static_cast<__uint128_t>(engine_()) * (most - least + 1) >> 64);
  }
  double random_real(double least, double most) {
    return least + (most - least) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }

  // Hands an array to the user, among the result's outputs.
  void keep(const std::string& name, Array array) { kept_[name] = std::move(array); }
  // Compares an element with the host's answer, and remembers the first that differs.
  void expect(std::string_view what, size_t index, double got, double wanted, double tolerance = 0) {
    ++comparisons_;
    if (!(std::abs(got - wanted) <= tolerance)) mismatch(what, index, got, wanted);
  }

  Result result() const;

 private:
  void mismatch(std::string_view what, size_t index, double got, double wanted);
  std::map<std::string, Array> run(const Kernel& kernel, const Launch& launch);
  Result labelled() const;

  Device& device_;
  const Options& options_;
  // It gives the standard's bits, and twice as fast. No standard fixes what a distribution makes of them.
  boost::random::mt19937_64 engine_;
  report::WorkloadRun verdict_;
  uint64_t comparisons_ = 0;
  Result total_;
  std::map<std::string, Array> kept_;
};

}  // namespace vliw5::workloads
