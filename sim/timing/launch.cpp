#include "sim/timing/launch.hpp"

#include <fmt/core.h>

#include <utility>

#include "support/errors.hpp"

namespace vliw5::timing {
namespace {

// Takes the contents away, so that a launch that fails with lines in flight leaves none behind.
WarmCaches take_caches(const config::Config& config, WarmCaches* warm) {
  WarmCaches kept = warm != nullptr ? std::exchange(*warm, nullptr) : nullptr;
  return kept && kept->config == config ? kept : std::make_shared<CacheContents>(config);
}

}  // namespace

Launch::Launch(exec::Executor& executor, const config::Config& config, RunOptions options, bool own_dram)
    : config_(config),
      options_(std::move(options)),
      fabric_(config, options_.observers),
      dispatcher_(fabric_, executor),
      caches_(take_caches(config, options_.warm)),
      memory_(fabric_, *caches_, own_dram),
      stages_(fabric_.stages.all()),
      active_(stages_.front()),
      reported_(std::chrono::steady_clock::now()) {
  check_limits(0);
}

bool Launch::start() {
  try {
    for (events::Observer* observer : options_.observers) observer->launch_started(*this);
    dispatcher_.start();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return !failure_;
}

bool Launch::activate(Stage& stage) {
  constexpr uint32_t between_clock_reads = 64;
  try {
    if (stage.due() > fabric_.last_cycle) check_limits(stage.due());
    active_ = &stage;
    stage.activate(fabric_.last_cycle);
    if (++activations_ % between_clock_reads == 0 && options_.control.progress) report_progress();
    return true;
  } catch (...) {
    failure_ = std::current_exception();
    return false;
  }
}

// The limit between groups moves on as they finish.
void Launch::check_limits(Cycle cycle) {
  const exec::RunControl& control = options_.control;
  const auto limit = [](Cycle cycles) { return cycles == 0 ? never / 2 : std::min(cycles, never / 2); };
  const Cycle total = limit(control.max_cycles);
  fabric_.last_cycle = std::min(total, dispatcher_.last_finish() + limit(control.max_cycles_between_groups));
  if (cycle <= fabric_.last_cycle) return;
  active_ = nullptr;
  if (fabric_.last_cycle == total) fail(fmt::format("the run passed its limit of {} cycles", total));
  fail(fmt::format("no wavefront or group has finished for {} cycles, so the kernel may be in an endless loop",
                   control.max_cycles_between_groups));
}

void Launch::report_progress() {
  const auto time = std::chrono::steady_clock::now();
  if (time - reported_ < std::chrono::milliseconds(5)) return;
  reported_ = time;
  options_.control.progress(dispatcher_.progress());
}

void Launch::fail(const std::string& cause) const {
  throw ProgramFault(fmt::format("{}. At cycle {}:\n{}", cause, now(), describe()));
}

RunResult Launch::finish() {
  try {
    if (!failure_ && !dispatcher_.done()) fail("the kernel hangs: nothing can go on");
  } catch (const ProgramFault&) {
    failure_ = std::current_exception();
  }
  try {
    // Memory blocks run ahead of the SIMDs, whose time is the one that counts when a run is cut short.
    if (failure_) fabric_.counters.cycles = now();
    memory_.close_counters();
    dispatcher_.close_counters();
    fabric_.notify(&events::Observer::launch_ended, fabric_.counters.cycles);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  if (!failure_ && config_.cache.warm && options_.warm != nullptr) *options_.warm = caches_;
  return {std::move(fabric_.counters), failure_};
}

std::string Launch::describe() const {
  std::string text;
  for (const Stage* stage : stages_) {
    for (const Block* block : stage->blocks()) {
      const std::string state = block->state();
      if (!state.empty()) text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", block->name(), state);
    }
  }
  return text;
}

}  // namespace vliw5::timing
