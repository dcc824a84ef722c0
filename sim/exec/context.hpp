#pragma once

#include "sim/exec/endless.hpp"
#include "sim/exec/launch_state.hpp"
#include "sim/exec/memory/bank_conflicts.hpp"

namespace vliw5::exec {

class RaceGuard;

// What one host thread needs to execute steps of a launch, and the counts of those steps.
struct Context {
  explicit Context(LaunchState& shared);
  Context(const Context&) = delete;

  LaunchState& launch;
  const LaneTools& tools = lane_tools();

  // The step under way.
  bool in_usual_mode = false;  // Within a UsualFloatScope.
  Frame frame;
  Outcome outcome;
  std::vector<Lanes> temporaries;
  std::vector<Lanes> saved;  // Inactive lanes' registers, during a clause.
  std::vector<Access> accesses;
  size_t access_count = 0;
  std::vector<LdsUse> lds_uses;
  BankConflicts bank_conflicts;

  // ALU figures follow from how often each segment ran, so they are added only when someone asks.
  events::Work work;
  std::vector<events::CfWork> segment_runs;
  uint64_t wavefronts_finished = 0;

  RepeatDetector repeats{launch};
  RaceGuard* guard = nullptr;  // While other threads execute other groups.
  // Set for a trial run. It gets the byte offsets of each request to the LDS.
  std::function<void(const Wavefront&, Touch, const Lanes&, LaneMask)> after_lds_request;
  bool read_the_clock = false;  // Or anything else that depends on timing.

  Access& add_access(AccessKind kind, LaneMask lanes, uint32_t bytes_per_lane);
  void count_out_of_range(LaneMask lanes) { work.out_of_range += std::popcount(lanes); }
};

// Gives a new group its wavefronts.
void add_members(const LaunchState& launch, Group& group);
// Puts the group that `group.index` names at its first instruction.
void begin_group(Context& context, Group& group);
const Outcome& step(Context& context, Wavefront& wavefront, events::Cycle now = 0, int pipe = 0);
void run_alu_segment(Context& context, Wavefront& wavefront, const Segment& segment, bool own_temporaries);
void run_fetch_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf);
void run_export(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf);

}  // namespace vliw5::exec
