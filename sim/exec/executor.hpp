#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "sim/events/work.hpp"
#include "sim/exec/alu/float_mode.hpp"
#include "sim/exec/bindings.hpp"
#include "sim/exec/kernel.hpp"
#include "sim/exec/step.hpp"

namespace vliw5::exec {

struct Wavefront;
struct Group;
struct Context;
struct Excerpt;
class GroupsAhead;
struct LaunchState;

// What each resident group takes from a SIMD. In pixel mode a group is one wavefront.
struct Demand {
  int wavefronts = 1;
  int gprs = 1;  // For each thread.
  int shared_gprs = 0;
  int stack_entries = 0;  // For each wavefront.
  uint32_t lds_bytes = 0;
  bool compute = false;
};

struct Options {
  bool check = false;  // Report reads of what was never written, and LDS races.
  // Called before each bundle, which then runs alone and keeps PV and PS visible.
  std::function<void(const Wavefront&, uint32_t bundle)> before_bundle;
  Excerpt* excerpt = nullptr;  // With one, the launch consists of its groups alone, and fills in their records.
};

// The state of one launch: runs a wavefront's next step whenever the caller says so.
class Executor {
 public:
  // Throws InputError if the bindings lack something that the kernel needs.
  Executor(const Kernel& kernel, const Bindings& bindings, const config::Config& config, Options options = {});
  ~Executor();

  const Demand& demand() const;
  uint64_t group_count() const;

  // Groups are numbered in launch order. Their wavefronts live until finish().
  Group& start(uint64_t group_index, int simd);
  void finish(Group& group);
  static std::span<Wavefront* const> wavefronts(const Group& group);

  const Next& next(const Wavefront& wavefront) const;
  // As it is for a wavefront with active lanes.
  const Next& instruction(uint32_t cf_address) const { return instructions_[cf_address]; }
  // `pipe` is 0 on the even half of the SIMD and 1 on the odd. Throws ProgramFault.
  const Outcome& step(Wavefront& wavefront, events::Cycle now, int pipe = 0);
  // Runs an independent step before its time. If that time never comes, take_back() removes it from work().
  const Outcome& step_early(Wavefront& wavefront, Receipt& receipt);
  void take_back(const Receipt& receipt);
  // Makes the steps within it faster. There is none if they call users' code.
  std::optional<UsualFloatScope> hold_float_mode();

  uint64_t wavefronts_finished() const;
  // Some wavefront has come back to an earlier state. Then, between steps, ask whether the launch can never end.
  bool seems_endless() const;
  bool prove_endless(bool more_groups_may_start);

  // "wavefront 3 (pixels 8,0 to 15,7) at CF 04 ALU, k.il:12", for fault and hang reports.
  std::string describe(const Wavefront& wavefront, uint32_t cf_address) const;
  events::Work work() const;
  std::span<const std::string> findings() const;  // Of Options::check.
  int threads_used() const { return threads_used_; }

 private:
  friend class Inspection;
  friend class GroupsAhead;

  uint64_t group_number(uint64_t group_index) const;  // In the whole launch.
  Group& admit(uint64_t group_index, int simd);

  // For groups that are executed elsewhere.
  void place(Wavefront& wavefront, uint32_t cf_address, Unit unit, bool finished);
  void add_work(const Context& other);
  void forget_groups();

  int threads_used_ = 1;
  std::unique_ptr<LaunchState> launch_;
  std::unique_ptr<Context> context_;
  std::span<const Next> instructions_;  // The launch's.
};

// How a caller bounds and watches a run.
struct RunControl {
  events::Cycle max_cycles = 0;  // With 0, the run stops early only if it is proved endless.
  // Called every few milliseconds with the share of groups finished. It may throw to stop the run.
  std::function<void(double)> progress;
  int threads = 0;                    // Of the host; 0 is one for every core.
  bool threads_for_any_size = false;  // Even for a launch that is too small to gain.
};

// Functional mode: resident wavefronts step in turn, 4 cycles a bundle, spread over the chip's SIMDs.
// A SIMD runs one group at a time, or up to `most_groups` once wavefronts seem to wait for others.
// Throws ProgramFault at the cycle limit or in an endless loop, saying where the wavefronts are.
void run_functional(Executor& executor, const config::Config& config, const RunControl& control, int most_groups = 1);

}  // namespace vliw5::exec
