// Functional mode: the same steps as timing asks for, under a plain loop.
#include <algorithm>
#include <chrono>
#include <deque>
#include <utility>

#include "sim/exec/ahead/groups_ahead.hpp"
#include "sim/exec/executor.hpp"
#include "sim/exec/wavefront.hpp"
#include "sim/exec/whereabouts.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

// A wavefront keeps its turn this long, so that its registers stay in the host's cache.
constexpr int steps_in_a_turn = 256;

struct Simd {
  std::vector<Group*> groups;
  events::Cycle now = 0;
};

class RoundRobin {
 public:
  RoundRobin(Executor& executor, const config::Config& config, const RunControl& control, size_t most_groups)
      : executor_(executor),
        control_(control),
        pass_cycles_(config.pass_cycles()),
        most_groups_(most_groups),
        simds_(config.simd.count) {}

  void run() {
    while (finished_ < executor_.group_count()) {
      for (Simd& simd : simds_) {
        if (has_room(simd) && started_ < executor_.group_count())
          simd.groups.push_back(&executor_.start(started_++, static_cast<int>(&simd - simds_.data())));
        for (Group*& group : simd.groups) take_turns(simd, group);
        std::erase(simd.groups, nullptr);
        if (executor_.seems_endless()) check_for_endless_loop();
      }
    }
  }

 private:
  bool has_room(const Simd& simd) const { return simd.groups.size() < groups_at_once_; }

  // The first wavefront is the first to leave a barrier, as when timed. Published kernels with races rely on that.
  void step_members(Simd& simd, const Group& group) {
    const auto scope = executor_.hold_float_mode();
    for (Wavefront* wavefront : group.members)
      for (int step = 0; step < steps_in_a_turn && !wavefront->finished && !wavefront->at_barrier; ++step) {
        const auto& outcome = executor_.step(*wavefront, simd.now);
        const uint32_t passes = std::max(outcome.passes, 1U);
        simd.now += passes * pass_cycles_;
        passes_since_progress_ += passes;
        if (outcome.releases_group && wavefront != group.members.front()) return;
      }
  }

  // Clears `group` when it has finished.
  void take_turns(Simd& simd, Group*& group) {
    step_members(simd, *group);
    if (control_.max_cycles && simd.now > control_.max_cycles) stop(cycle_limit_text(control_.max_cycles));

    if (std::ranges::all_of(group->members, &Wavefront::finished)) {
      executor_.finish(*std::exchange(group, nullptr));
      ++finished_;
    }
    if (constexpr uint64_t every = 50'000; passes_since_progress_ > every && control_.progress) {
      passes_since_progress_ = 0;
      control_.progress(static_cast<double>(finished_) / static_cast<double>(executor_.group_count()));
    }
  }

  // The wavefronts may wait for a group that the chip would hold beside theirs.
  void check_for_endless_loop() {
    groups_at_once_ = most_groups_;
    if (control_.max_cycles) return;
    const bool any_room = std::ranges::any_of(simds_, [&](const Simd& simd) { return has_room(simd); });
    if (executor_.prove_endless(any_room && started_ < executor_.group_count())) stop(endless_loop_text());
  }

  [[noreturn]] void stop(const std::string& cause) const {
    throw ProgramFault(cause + grouped_text(executor_, whereabouts(executor_)));
  }

  Executor& executor_;
  const RunControl& control_;
  const events::Cycle pass_cycles_;
  const size_t most_groups_;
  size_t groups_at_once_ = 1;
  std::vector<Simd> simds_;
  uint64_t started_ = 0, finished_ = 0, passes_since_progress_ = 0;
};

// It keeps as many groups going as RoundRobin does, in case one waits for another. Throws GaveUp.
void run_ahead(GroupsAhead& ahead, Executor& executor, const RunControl& control, size_t most_residents) {
  using Clock = std::chrono::steady_clock;
  std::deque<GroupsAhead::Resident> residents;
  Clock::time_point reported = Clock::now();
  for (uint64_t started = 0, finished = 0, turns = 0; finished < executor.group_count();) {
    GroupsAhead::Resident resident;
    const bool starts = started < executor.group_count() && residents.size() < most_residents;
    if (starts) {
      ahead.start(resident, started++, 0);
    } else {
      resident = std::move(residents.front());
      residents.pop_front();
      ahead.take_turn(resident);
    }
    if (resident.batch != nullptr) {
      residents.push_back(std::move(resident));
    } else {
      executor.finish(*resident.group);
      ++finished;
    }

    // The clock costs as much as a short group.
    const bool looks = control.progress && (!residents.empty() || ++turns % 16 == 0);
    if (!looks || Clock::now() - reported < std::chrono::milliseconds(2)) continue;
    reported = Clock::now();
    control.progress(static_cast<double>(finished) / static_cast<double>(executor.group_count()));
  }
}

}  // namespace

void run_functional(Executor& executor, const config::Config& config, const RunControl& control, int most_groups) {
  const auto residents = static_cast<size_t>(config.simd.count);
  while (GroupsAhead::suits(executor, control, false)) {
    GroupsAhead ahead(executor, control, residents);
    try {
      run_ahead(ahead, executor, control, residents);
    } catch (const GaveUp&) {
      continue;
    } catch (...) {
      ahead.keep();
      throw;
    }
    return ahead.keep();
  }
  RoundRobin(executor, config, control, static_cast<size_t>(most_groups)).run();
}

}  // namespace vliw5::exec
