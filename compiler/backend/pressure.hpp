#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/backend/forecast.hpp"
#include "compiler/backend/plan.hpp"

namespace vliw5::compiler::backend {

// The register pressure while a block is scheduled: the values that are live now, and along the rest of its plan.
class Pressure {
 public:
  Pressure(const Plan& plan, const Placement& placement);

  int in_channel(size_t channel) const { return live_[channel]; }
  int in_fullest_channel() const { return std::ranges::max(live_); }
  // Whether one more bundle could use up the budget.
  bool is_near_budget() const;
  // Whether the node can go ahead of its turn and leave the plan room to run in order. It also makes `queued` values
  // that are not its own results. Work that is not `due` gets registers only while there are plenty.
  bool admits(uint32_t node, int queued, bool due) const;

  void note_reads(uint32_t node);
  // The version has its channel by now.
  void note_write(uint32_t node, uint32_t version);
  // The first node of the plan that was still to do has been scheduled.
  void advance() { forecast_.retire(first_undone_++); }

 private:
  int live() const;
  bool crowds_its_channel(ir::Value id, int registers) const;

  const std::vector<Node>& nodes_;
  const Placement& placement_;
  const int most_live_;
  Forecast forecast_;
  std::vector<Version> versions_;
  std::vector<uint32_t> last_readers_;  // Of each version, in the plan.
  std::array<int, isa::channels> live_;
  uint32_t first_undone_ = 0;
};

}  // namespace vliw5::compiler::backend
