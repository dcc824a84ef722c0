#pragma once

#include <algorithm>
#include <deque>
#include <set>
#include <vector>

#include "sim/timing/extension/hosted.hpp"
#include "sim/timing/links/link.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// In a GroupRequest, says that no more will come. It has no response.
constexpr uint64_t no_more_groups = ~uint64_t{0};

// The groups of a launch, and what each takes of the chip.
struct GroupSupply {
  uint64_t count = 0;
  std::array<uint64_t, 3> extent{};  // In x, y and z.
  int wavefronts = 1;                // In each.
  int per_simd = 1;                  // Most that one SIMD holds.
};

// Offers a group to each SIMD in turn that has room and a free launch port on its engine.
class Dispatcher : public Block {
 public:
  Dispatcher(Stage& stage, const RunContext& context, const GroupSupply& supply);
  std::string state() const override;
  void check_finished() const override;
  void close_counters(Cycle end) override { order_.report(counters_.policy, end); }

  RequesterPorts<GroupRequest> simds{*this};
  // Whether to send `no_more_groups`. It models nothing, but lets a SIMD with room run ahead on the host.
  bool announces_end = false;

  // Cuts the launch short. The groups must go in order.
  void stop_at(uint64_t groups) { supply_.count = std::max(groups, launched_); }
  // Whether a group may start while the SIMDs go on with the `running` ones that they have.
  bool may_start_more(uint64_t running) const;
  bool done() const { return finished_ == supply_.count; }
  double progress() const { return done() ? 1 : static_cast<double>(finished_) / static_cast<double>(supply_.count); }

 private:
  struct SimdState {
    int resident = 0;  // Groups that have not retired.
    int engine = 0;
    bool told_of_end = false;
  };
  struct ActiveGroup {
    uint16_t simd = 0;
    bool finished = false;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  void finish_group(uint32_t tag, Cycle now);
  void free_room(size_t simd, Cycle now);
  Cycle offer_groups(Cycle now);
  bool launch_group(size_t simd, Cycle now);
  void mark_started(uint64_t group);
  void announce_end(size_t simd, Cycle now);

  GroupSupply supply_;
  const Cycle launch_cycles_;  // For which a group keeps its engine's port.
  const bool retire_in_order_;
  Hosted<DispatchOrder> order_;
  std::vector<SimdState> states_;
  std::deque<ActiveGroup> active_;  // In launch order, from the oldest that has not finished.
  std::vector<Cycle> engine_free_;
  uint64_t first_unstarted_ = 0;
  std::set<uint64_t> started_out_of_order_;
  size_t turn_ = 0;
  uint64_t launched_ = 0, finished_ = 0;
};

}  // namespace vliw5::timing
