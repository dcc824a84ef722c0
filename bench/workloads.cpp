// Simulated bundles and fetches a second for each workload, beside a bare loop and functional mode in the same run.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <ctime>

#include "bench/bare_loops.hpp"
#include "sim/config/chips.hpp"
#include "sim/events/bottleneck.hpp"
#include "workloads/workload.hpp"

namespace vliw5::bench {
namespace {

constexpr const char* loop_names[] = {"muladd64", "five-32-bit", "five-cut-product"};

void bare(benchmark::State& state, BareLoop loop) {
  for (auto _ : state) state.counters["bundles/s"] = bare_rate(loop);
}

BareLoop yardstick(const workloads::Workload& workload, const config::Config& chip) {
  if (workload.name != "peak-sp") return BareLoop::muladd64;
  return chip.fp32.muladd == config::Fp32Muladd::cut ? BareLoop::five_cut_product : BareLoop::five_32_bit;
}

// Leaves out the inputs and the check, and the time that other processes had the core.
Result run_on_own_core(const workloads::Workload& workload, Device& device, bool functional) {
  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  Result result = workloads::run(workload, device, {.run = {.functional = functional, .threads = 1}});
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  result.host_seconds *= cpu_seconds / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

void simulate(benchmark::State& state, const workloads::Workload* workload, const char* chip) {
  Device device(chip);
  Result result;
  for (auto _ : state) {
    result = run_on_own_core(*workload, device, false);
    state.SetIterationTime(result.host_seconds);
  }
  if (!result.workload->mismatch.empty()) return state.SkipWithError(result.workload->mismatch.c_str());
  const BareLoop loop = yardstick(*workload, device.config());
  const double rate = static_cast<double>(result.work.bundles + result.work.fetches) / result.host_seconds;
  state.counters["rate"] = rate;
  state.counters["%loop"] = 100 * rate / bare_rate(loop);
  state.counters["x_functional"] = result.host_seconds / run_on_own_core(*workload, device, true).host_seconds;
  state.SetLabel(fmt::format("{}; bound by {}", loop_names[static_cast<size_t>(loop)],
                             events::bottleneck(*result.counters, device.config()).resource));
}

void register_all() {
  for (const BareLoop loop : {BareLoop::muladd64, BareLoop::five_32_bit, BareLoop::five_cut_product})
    benchmark::RegisterBenchmark(fmt::format("bare/{}", loop_names[static_cast<size_t>(loop)]).c_str(), bare, loop)
        ->Iterations(1);
  for (const char* chip : {"hd3870", "hd4870", "hd5870"})
    for (const workloads::Workload& workload : workloads::all()) {
      if (workload.missing_on(config::built_in_chip(chip))) continue;
      benchmark::RegisterBenchmark(fmt::format("{}/{}", chip, workload.name).c_str(), simulate, &workload, chip)
          ->Iterations(1)
          ->UseManualTime();
    }
}

}  // namespace
}  // namespace vliw5::bench

int main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  vliw5::bench::register_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
