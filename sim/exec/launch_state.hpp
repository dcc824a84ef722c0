#pragma once

#include <memory>
#include <string>

#include "sim/exec/alu/micro_op.hpp"
#include "sim/exec/checker.hpp"
#include "sim/exec/executor.hpp"
#include "sim/exec/geometry.hpp"
#include "sim/exec/lane_tools.hpp"
#include "sim/exec/resources.hpp"

namespace vliw5::exec {

// What every host thread shares during one launch.
struct LaunchState {
  LaunchState(const Kernel& kernel, const Bindings& bindings, const config::Config& config, Options options);

  const Kernel owner;
  const DecodedKernel& kernel;
  const config::Config config;
  Options options;
  Resources resources;
  const ThreadLayout layout;
  const Demand demand;
  const std::shared_ptr<const Lowered> lowered;

  std::vector<Lanes> constants;
  std::vector<std::vector<Lanes>> shared_gprs;  // By SIMD.
  std::vector<Next> next;  // By CF address. One more step, past the last instruction, ends a wavefront.
  std::vector<std::vector<uint32_t>> constant_lines;
  std::unique_ptr<Checker> checker;

  struct SimdGroups {
    std::vector<std::unique_ptr<Group>> all;
    std::vector<Group*> idle;
  };
  std::vector<SimdGroups> groups;
  uint64_t groups_finished = 0;

  std::string describe(const Wavefront& wavefront, uint32_t line = 0) const;
  [[noreturn, gnu::noinline]] void fault(const Wavefront& wavefront, const std::string& cause, uint32_t line = 0) const;
};

}  // namespace vliw5::exec
