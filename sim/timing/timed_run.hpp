#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "sim/timing/simulate.hpp"
#include "sim/timing/split/split_run.hpp"
#include "sim/timing/wiring.hpp"

namespace vliw5::timing {

// A chip for the length of one launch, with its limits and its result. Something else keeps the time.
class TimedRun : public events::Inspector {
 public:
  TimedRun(exec::Executor& executor, const config::Config& config, SimulationOptions options,
           std::vector<Insertion> cuts = {});

  Stages& stages() { return chip_.stages; }

  // Each returns false if the run has failed, or is over but for timers.
  bool start();
  bool activate(Stage& stage);
  // Whether no stage is due, and nothing outside the chip owes it an answer.
  bool is_over() const;

  // Call after one of those has returned false, or when no stage is due.
  RunResult finish();

  std::string describe() const override;
  std::string describe(std::string_view block) const;
  std::exception_ptr failure() const override { return failure_; }

 private:
  Cycle now() const { return active_ != nullptr ? active_->now() : context_.last_cycle; }
  void run(Stage& stage);
  bool only_timers_are_left() const;
  void check_for_endless_loop();
  void check_finished() const;
  void report_progress();
  events::Counters close_counters();
  [[noreturn]] void fail(const std::string& cause) const;

  exec::Executor& executor_;
  SimulationOptions options_;
  const RunContext context_;
  WarmCaches caches_;
  WiredChip chip_;
  std::optional<SplitRun> split_;
  const std::array<Stage*, Stages::names.size()> stages_;
  const Stage* active_;  // The last to run; null once the run has passed its limit.
  const bool calls_users_code_;
  uint32_t activations_ = 0;
  std::chrono::steady_clock::time_point reported_;
  std::exception_ptr failure_;
  std::exception_ptr interruption_;  // While the run winds down.
};

}  // namespace vliw5::timing
