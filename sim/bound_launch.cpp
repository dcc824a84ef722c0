#include "sim/bound_launch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "sim/bind/geometry.hpp"
#include "sim/bind/parse.hpp"
#include "sim/exec/stall_notice.hpp"
#include "sim/threads.hpp"
#include "sim/timing/occupancy.hpp"
#include "support/hash.hpp"

namespace vliw5 {
namespace {

int chosen_threads(const RunOptions& options) {
  if (!options.threads) return default_threads();
  return in_context("threads", [&] { return parse_threads(std::to_string(*options.threads)); });
}

// A device gives its notice only once, however many slow launches follow.
exec::RunControl run_control(const RunOptions& options, const exec::Executor& executor, bool& notice_given) {
  if (options.max_cycles == 0U) throw InputError("the cycle limit must be at least 1");
  if (options.max_cycles || notice_given) return {options.max_cycles.value_or(0), options.progress};
  using Clock = exec::StallNotice::Clock;
  return {.progress = [&, notice = exec::StallNotice(executor, Clock::now())](double share) mutable {
    if (options.progress) options.progress(share);
    const std::string text = notice_given ? "" : notice.text(Clock::now());
    if (text.empty()) return;
    notice_given = true;
    const char* clear_progress_bar = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    std::fprintf(stderr, "%svliw5: note: %s\n", clear_progress_bar, text.c_str());
  }};
}

Record launch_record(isa::Stage stage, const exec::Bindings& bindings, const RunOptions& options) {
  const auto& [grid, group, origin] = bindings.geometry;
  Record record;
  if (stage == isa::Stage::pixel) {
    record.add("mode", "pixel");
    record.add("domain", fmt::format("{}x{}", grid[0], grid[1]));
    if (origin[0] != 0 || origin[1] != 0) record.add("origin", fmt::format("{},{}", origin[0], origin[1]));
  } else if (stage == isa::Stage::compute) {
    record.add("mode", "compute");
    record.add("grid", fmt::format("{}", fmt::join(grid, "x")));
    record.add("group", fmt::format("{}", fmt::join(group, "x")));
  } else {
    record.add("mode", "bare");
    record.add("threads", int64_t{grid[0]});
  }
  for (const auto& [number, sampler] : bindings.samplers)
    record.add(fmt::format("samplers.s{}", number), bind::sampler_text(sampler));
  record.add("functional", options.functional);
  return record;
}

std::string hash_of_inputs(const Record& buffers) {
  std::string text;
  for (const auto& [key, value] : buffers)
    if (!key.ends_with(".address")) text += fmt::format("{}={}\n", key, value_text(value));
  return content_hash(text);
}

report::LaunchFigures launch_figures(const Kernel& kernel, const exec::Demand& demand, const config::Config& config) {
  const timing::Occupancy occupancy = timing::occupancy(demand, config);
  return {.kernel = kernel.name(),
          .gprs = demand.gprs,
          .stack_entries = demand.stack_entries,
          .lds_bytes = demand.lds_bytes,
          .resident_wavefronts = occupancy.wavefronts,
          .resident_groups = occupancy.groups,
          .occupancy_limit = std::string(occupancy.limit)};
}

void deliver_printed(const bind::Binder& binder, const RunOptions& options) {
  if (!options.print) return;
  const bind::Printed printed = binder.printed();
  if (!printed.text.empty()) options.print(printed.text);
  if (!printed.complete) std::fprintf(stderr, "vliw5: note: the buffer of printf was full, so some output is lost\n");
}

[[noreturn]] void throw_with_counters(const std::exception_ptr& failure, Result partial) {
  partial.faulted_launches = 1;
  try {
    std::rethrow_exception(failure);
  } catch (const ProgramFault& fault) {
    partial.fault = fault.what();
    throw LaunchFault(fault.what(), std::move(partial));
  } catch (const Interrupted& interruption) {
    partial.fault = interruption.what();
    throw LaunchInterrupted(std::move(partial));
  }
}

std::optional<timing::Probes> probes_of(const config::Config& config, const RunOptions& options) {
  if (options.functional) return {};
  timing::Probes probes(config);
  return probes.empty() ? std::nullopt : std::optional(std::move(probes));
}

}  // namespace

BoundLaunch::BoundLaunch(ChipState& chip, const Kernel& kernel, const Launch& launch)
    : chip_(chip),
      options_(launch.options),
      stage_(bind::launch_stage(kernel.program(), launch)),
      code_(kernel.decoded(stage_)),
      binder_(code_, launch, chip.config, chip.addresses),
      probes_(probes_of(chip.config, options_)),
      executor_(code_, binder_.bindings(), chip.config, execution_options()) {
  result_.config = chip.config;
  result_.kernels = {kernel};
  result_.main = launch_figures(kernel, executor_.demand(), chip.config);
  result_.main.launch = launch_record(stage_, binder_.bindings(), options_);
  result_.main.buffers = binder_.description();
  result_.code_hash = kernel.code_hash();
  result_.inputs_hash = hash_of_inputs(binder_.description());
  if (options_.sample && !options_.functional) result_.sampling = {.why_whole = "it is part of a SystemC system"};

  if (probes_) probes_->watch(executor_);
  if (options_.before_launch) options_.before_launch(kernel, executor_);
  control_ = run_control(options_, executor_, chip.notice_given);
  control_.threads = chosen_threads(options_);
  chip.warm.before_launch(binder_.bindings(), chip.addresses.take_new_ranges());
  start_ = std::chrono::steady_clock::now();
}

exec::Options BoundLaunch::execution_options() {
  if (!probes_ || !probes_->want_bundles()) return {options_.check, options_.before_bundle};
  return {options_.check, [this](const exec::Wavefront& wavefront, uint32_t bundle) {
            if (options_.before_bundle) options_.before_bundle(wavefront, bundle);
            probes_->before_bundle(wavefront, bundle);
          }};
}

timing::SimulationOptions BoundLaunch::simulation_options() {
  timing::SimulationOptions simulation{control_, options_.observers, chip_.warm.caches()};
  if (probes_) simulation.observers.push_back(&*probes_);
  return simulation;
}

Result BoundLaunch::finish(timing::RunResult run) {
  if (probes_) probes_->report(run.counters);
  result_.counters = std::move(run.counters);
  return result(executor_.work(), run.failure);
}

Result BoundLaunch::run_timed() { return finish(timing::simulate(executor_, chip_.config, simulation_options())); }

Result BoundLaunch::run_functional() {
  if (!options_.observers.empty()) throw InputError("a functional run has no timing to observe");
  chip_.warm.caches()->reset();  // Nothing tells which lines it writes.
  std::exception_ptr failure;
  try {
    exec::run_functional(executor_, chip_.config, control_, result_.main.resident_groups);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  return result(executor_.work(), failure);
}

std::string_view BoundLaunch::why_no_sampling() const {
  if (options_.check) return "a check needs every step";
  if (!options_.observers.empty() || options_.before_bundle || probes_)
    return "a report, a trace, the debugger or a probe follows every step";
  if (!binder_.bindings().registers_out.empty()) return "it saves registers";
  if (chip_.config.dispatch.order != "in-order") return "dispatch.order chooses among all of its groups";
  return {};
}

Result BoundLaunch::run_sampled() {
  std::string& why_whole = result_.sampling->why_whole;
  why_whole = why_no_sampling();
  if (!why_whole.empty()) return run_timed();

  // The notice of a stall watches executor_, which sampling leaves idle.
  exec::RunControl control = control_;
  control.progress = options_.progress;
  const sampling::Subject subject(code_, executor_, chip_.config, control, chip_.sampled.spare_storage);
  sampling::Sampler sampler(subject, result_.code_hash, chip_.sampled);
  const bool prints = options_.print && code_.program().metadata.printing != isa::Printing::none;
  try {
    if (auto estimate = sampler.estimate(options_.outputs_unread && !prints))
      return estimated_result(std::move(*estimate));
  } catch (const Error&) {
    result_.sampling.reset();
    return finish({.failure = std::current_exception()});
  }
  why_whole = sampler.why_not();
  Result whole = run_timed();
  sampler.note_full_run(whole.work, *whole.counters);
  return whole;
}

Result BoundLaunch::estimated_result(sampling::Estimate estimate) {
  chip_.warm.caches()->reset();
  result_.counters = std::move(estimate.counters);
  result_.sampling = {.share = estimate.share, .error = estimate.error, .executed = estimate.executed};
  return result(std::move(estimate.work));
}

Result BoundLaunch::result(events::Work work, const std::exception_ptr& failure) {
  result_.host_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  result_.host_threads = executor_.threads_used();
  result_.work = std::move(work);
  result_.main.bundles = result_.work.bundles;
  result_.launches = 1;
  result_.transfer_bytes = binder_.transfer_bytes();
  if (options_.check) result_.findings.emplace(executor_.findings().begin(), executor_.findings().end());
  deliver_printed(binder_, options_);
  if (failure) throw_with_counters(failure, std::move(result_));
  chip_.warm.after_launch(binder_.bindings());
  if (result_.was_executed()) result_.outputs = binder_.outputs();
  return std::move(result_);
}

}  // namespace vliw5
