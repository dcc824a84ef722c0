#include "sim/timing/timed_run.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/config/registry.hpp"
#include "sim/exec/inspection.hpp"
#include "sim/timing/memory/host_link.hpp"
#include "support/errors.hpp"

namespace vliw5::timing {
namespace {

// Takes the contents away, so that a launch that fails with lines in flight leaves none behind.
WarmCaches take_caches(const config::Config& config, WarmCaches* warm) {
  WarmCaches kept = warm != nullptr ? std::exchange(*warm, nullptr) : nullptr;
  return kept && kept->config == config ? kept : std::make_shared<CacheContents>(config);
}

// Keeps the first thing that goes wrong.
template <class Work>
void noting_failure(std::exception_ptr& failure, Work work) {
  try {
    work();
  } catch (...) {
    if (!failure) failure = std::current_exception();
  }
}

}  // namespace

TimedRun::TimedRun(exec::Executor& executor, const config::Config& config, SimulationOptions options,
                   std::vector<Insertion> cuts)
    : executor_(executor),
      options_(std::move(options)),
      context_(config, options_.observers, options_.control.max_cycles,
               remote_lines(exec::Inspection(executor).bindings(), config)),
      caches_(take_caches(config, options_.warm)),
      chip_(context_, executor, *caches_, Links(context_), std::move(cuts)),
      stages_(chip_.stages.all()),
      active_(stages_.front()),
      calls_users_code_(context_.has_observers() || !std::ranges::all_of(config.plugins, &config::Plugin::built_in)),
      reported_(std::chrono::steady_clock::now()) {
  chip_.shaders.execution.ahead = options_.ahead;
  chip_.shaders.execution.may_execute_early &= options_.ahead == nullptr;
  if (options_.ahead != nullptr && SplitRun::suits(chip_))
    split_.emplace(chip_, options_.ahead->crew(), context_.last_cycle, options_.control.threads_for_any_size);
}

bool TimedRun::start() {
  noting_failure(failure_, [&] {
    context_.notify(&events::Observer::launch_started, *this);
    chip_.shaders.dispatcher.wake_at(0);
    for (const auto& block : chip_.inserted) block->wake_at(0);
  });
  return !failure_;
}

bool TimedRun::activate(Stage& stage) {
  constexpr uint32_t between_checks = 64;
  if (&stage == &chip_.stages.plugins && only_timers_are_left()) return false;
  if (stage.due() == never) return true;  // Its alarm was set before a split.
  noting_failure(failure_, [&] {
    if (stage.due() > context_.last_cycle) {
      active_ = nullptr;
      fail(exec::cycle_limit_text(context_.last_cycle));
    }
    active_ = &stage;
    run(stage);
    if (split_ && split_->has_partner())
      split_->run_interval();
    else if (++activations_ % between_checks != 0)
      return;
    if (split_) split_->invite();
    check_for_endless_loop();
    if (options_.control.progress && !interruption_) report_progress();
  });
  return !failure_;
}

// The host is slow to take on the chip's rules for floats, so it keeps them from one step to the next where it can.
void TimedRun::run(Stage& stage) {
  const bool only_executes = &stage == &chip_.stages.shader && !calls_users_code_;
  const auto scope = only_executes ? executor_.hold_float_mode() : std::nullopt;
  stage.activate(context_.last_cycle);
}

bool TimedRun::only_timers_are_left() const {
  const auto asleep = [&](const Stage* stage) { return stage == &chip_.stages.plugins || stage->due() == never; };
  return std::ranges::all_of(stages_, asleep) && std::ranges::all_of(chip_.inserted, &InsertedBlock::idle);
}

bool TimedRun::is_over() const {
  const auto is_due = [](const Stage* stage) { return stage->due() != never; };
  const auto awaits_outside = [&](const auto& block) {
    return &block->stage() == &chip_.stages.cuts && !block->idle();
  };
  return std::ranges::none_of(stages_, is_due) && std::ranges::none_of(chip_.inserted, awaits_outside);
}

void TimedRun::check_for_endless_loop() {
  if (options_.control.max_cycles != 0 || !executor_.seems_endless()) return;
  uint64_t running = 0;
  for (const SimdRunner& runner : chip_.shaders.simds) running += runner.simd.resident_groups();
  if (executor_.prove_endless(chip_.shaders.dispatcher.may_start_more(running))) fail(exec::endless_loop_text());
}

void TimedRun::report_progress() {
  const auto time = std::chrono::steady_clock::now();
  if (time - reported_ < std::chrono::milliseconds(5)) return;
  reported_ = time;
  Dispatcher& dispatcher = chip_.shaders.dispatcher;
  try {
    options_.control.progress(dispatcher.progress());
  } catch (...) {
    if (options_.ahead == nullptr) throw;
    // Steps that other threads have executed are timed first, so that the counters agree with each other.
    interruption_ = std::current_exception();
    dispatcher.stop_at(options_.ahead->wind_down());
  }
}

void TimedRun::fail(const std::string& cause) const {
  std::vector<exec::Whereabouts> whereabouts;
  for (const SimdRunner& runner : chip_.shaders.simds) runner.simd.add_whereabouts(whereabouts);
  throw ProgramFault(fmt::format("{}\nAt cycle {}, {}:{}", cause, now(), chip_.shaders.dispatcher.state(),
                                 exec::grouped_text(executor_, whereabouts)));
}

// A block that lost a packet comes first, as it makes others look stuck too.
void TimedRun::check_finished() const {
  for (const auto& block : chip_.inserted) block->check_finished();
  if (chip_.shaders.dispatcher.done()) return;
  for (const Block* block : chip_.stages.shader.blocks()) block->check_finished();
  fail("the kernel hangs: nothing can go on. The debugger's `waits` shows what each block waits for.");
}

events::Counters TimedRun::close_counters() {
  // Memory blocks run ahead of the SIMDs, whose time is the one that counts when a run is cut short.
  Cycle end = failure_ ? now() : 0;
  for (Stage* stage : stages_) end = std::max(end, failure_ ? 0 : stage->counters().cycles);
  for (const SimdRunner& runner : chip_.shaders.simds) end = std::max(end, runner.simd.reached());

  events::Counters total;
  for (Stage* stage : stages_) {
    for (Block* block : stage->blocks()) noting_failure(failure_, [&] { block->close_counters(end); });
    if (!stage->blocks().empty()) total += stage->counters();
  }
  total.cycles = end;
  return total;
}

RunResult TimedRun::finish() {
  if (!failure_) noting_failure(failure_, [&] { check_finished(); });
  events::Counters counters = close_counters();
  noting_failure(failure_, [&] { context_.notify(&events::Observer::launch_ended, counters.cycles); });
  if (interruption_) failure_ = interruption_;
  if (!failure_ && context_.config.cache.warm && options_.warm != nullptr) {
    caches_->drop_overwritten();
    *options_.warm = caches_;
  }
  return {std::move(counters), failure_};
}

std::string TimedRun::describe() const {
  std::string text;
  for (const Stage* stage : stages_) {
    for (const Block* block : stage->blocks()) {
      const std::string state = block->state();
      if (!state.empty()) text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", block->name(), state);
    }
  }
  return text;
}

std::string TimedRun::describe(std::string_view name) const {
  for (const Stage* stage : stages_)
    for (const Block* block : stage->blocks())
      if (block->name() == name) return block->state();
  throw InternalError(fmt::format("the chip has no block {}", name));
}

}  // namespace vliw5::timing
