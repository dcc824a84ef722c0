#pragma once

#include <span>

#include "sim/timing/fabric.hpp"

namespace vliw5::timing {

// Turns a step's accesses into jobs and sends each to its unit. R700's LDS, which belongs to the SIMD, is served here.
class AccessRouter {
 public:
  // The completions that will come back.
  struct Sent {
    int fetches = 0, writes = 0, data_shares = 0, acknowledgements = 0;
  };

  explicit AccessRouter(Fabric& fabric) : fabric_(fabric) {}

  Sent send(const events::StepEvent& step, std::span<const exec::Access> accesses);

  // The same in two parts, for a clause of texture or vertex fetches.
  Job* prepare_fetches(std::span<const exec::Access> accesses);
  void send_fetches(const events::StepEvent& step, Job* job);

 private:
  void add(Job& job, const exec::Access& access);
  void count_conflicts(const exec::Access& access, std::span<Line> lines);
  void use_lds(const events::StepEvent& step, const exec::Access& access);
  const std::vector<Line>& dwords_of(const exec::Access& access);
  uint32_t gds_cycles(const exec::Access& access);
  void send_write(Job* job);

  Fabric& fabric_;
  Cycle lds_free_ = 0;
  std::vector<Line> dwords_;
};

}  // namespace vliw5::timing
