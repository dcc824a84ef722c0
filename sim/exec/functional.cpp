// Functional mode: the same steps as timing asks for, under a plain loop.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/exec/executor.hpp"
#include "sim/exec/wavefront.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

// A wavefront keeps its turn this long, so that its registers stay in the host's cache.
constexpr int steps_in_a_turn = 256;

struct Simd {
  Group* group = nullptr;
  events::Cycle now = 0, group_start = 0;
};

class RoundRobin {
 public:
  RoundRobin(Executor& executor, const config::Config& config, const RunControl& control)
      : executor_(executor), control_(control), pass_cycles_(config.pass_cycles()), simds_(config.simd.count) {}

  void run() {
    while (finished_ < executor_.group_count())
      for (Simd& simd : simds_) {
        if (!simd.group && started_ < executor_.group_count()) {
          simd.group = &executor_.start(started_++, static_cast<int>(&simd - simds_.data()));
          simd.group_start = simd.now;
        }
        if (simd.group) take_turns(simd);
      }
  }

 private:
  void take_turns(Simd& simd) {
    for (Wavefront* wavefront : simd.group->members)
      for (int step = 0; step < steps_in_a_turn && !wavefront->finished && !wavefront->at_barrier; ++step) {
        const uint32_t passes = std::max(executor_.step(*wavefront, simd.now).passes, 1U);
        simd.now += passes * pass_cycles_;
        passes_since_progress_ += passes;
      }
    if (control_.max_cycles && simd.now > control_.max_cycles)
      stop(fmt::format("the run passed its limit of {} cycles", control_.max_cycles));
    if (control_.max_cycles_between_groups && simd.now - simd.group_start > control_.max_cycles_between_groups)
      stop(fmt::format("no wavefront or group finished in {} cycles, the default limit",
                       control_.max_cycles_between_groups));

    if (std::ranges::all_of(simd.group->members, &Wavefront::finished)) {
      executor_.finish(*std::exchange(simd.group, nullptr));
      ++finished_;
    }
    if (constexpr uint64_t every = 50'000; passes_since_progress_ > every && control_.progress) {
      passes_since_progress_ = 0;
      control_.progress(static_cast<double>(finished_) / static_cast<double>(executor_.group_count()));
    }
  }

  [[noreturn]] void stop(std::string message) const {
    for (const Simd& simd : simds_)
      for (const Wavefront* wavefront : simd.group ? Executor::wavefronts(*simd.group) : std::span<Wavefront* const>())
        if (!wavefront->finished)
          message += "\n  " + executor_.describe(*wavefront, wavefront->next.cf_address) +
                     (wavefront->at_barrier ? ", waiting at a barrier" : "");
    throw ProgramFault(message);
  }

  Executor& executor_;
  const RunControl& control_;
  const events::Cycle pass_cycles_;
  std::vector<Simd> simds_;
  uint64_t started_ = 0, finished_ = 0, passes_since_progress_ = 0;
};

}  // namespace

void run_functional(Executor& executor, const config::Config& config, const RunControl& control) {
  RoundRobin(executor, config, control).run();
}

}  // namespace vliw5::exec
