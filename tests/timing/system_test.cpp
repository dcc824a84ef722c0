// The model as a whole: against the plain one, under every setting, and when runs go wrong.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <cstring>
#include <random>
#include <thread>

#include "sim/config/settings.hpp"
#include "sim/exec/stall_notice.hpp"
#include "sim/timing/memory/host_link.hpp"
#include "support/errors.hpp"
#include "tests/timing/plain_memory.hpp"
#include "tests/timing/rig.hpp"

namespace vliw5::timing {
namespace {

using testing::HasSubstr;

Rig random_rig(uint32_t seed, const config::Config& config, uint32_t wavefronts = 16) {
  Rig rig(config, random_kernel(seed, config));
  rig.bindings.samplers[1].linear = true;
  rig.wavefronts(wavefronts);
  return rig;
}

TEST(PlainMemory, AgreesOnCyclesAndMissesUnderEachPolicy) {
  const std::vector<std::vector<std::string>> variants = {
      {},
      {"l1.replacement=fifo", "l2.replacement=fifo"},
      {"l1.replacement=random", "l2.replacement=random"},
      {"dram.scheduler=fcfs"},
      {"simd.scheduler=round-robin", "dram.channels=3", "l1.ways=4"},
      {"simd.scheduler=greedy", "l1.misses=24", "l2.misses=6", "exports.lines=40", "write.queue=5", "dram.queue=4"},
      {"simd.scheduler=throttled", "l1.latency=2", "l2.latency=3", "dram.latency=2", "exports.latency=2"},
      {"l1.banks=2", "dram.queue=2", "dram.burst_bytes=16"},
      {"exports.oldest_first=true", "exports.lines=40", "write.combiner_lines=4", "dram.bus_share=0.8"},
      {"exports.oldest_first=false", "write.combine_cycles=5", "simd.wavefronts=4"}};
  uint32_t seed = 0;
  for (const char* name : {"hd3870", "hd4870", "hd5870"}) {
    for (std::vector<std::string> settings : variants) {
      settings.insert(settings.end(), {"simd.count=2", "l1.kib=2", "l2.kib=16"});
      Rig rig = random_rig(++seed, chip(name, settings));
      const events::Counters fast = rig.run();
      exec::Executor executor = rig.executor();
      const events::Counters plain = run_on_plain_memory(executor, rig.config);
      for (const auto& [a, b] : {std::pair(fast.cycles, plain.cycles),
                                 {fast.l1.misses, plain.l1.misses},
                                 {fast.l2.misses, plain.l2.misses},
                                 {fast.dram.row_misses, plain.dram.row_misses}}) {
        EXPECT_EQ(a, b) << name << " seed " << seed;
      }
    }
  }
}

TEST(PlainMemory, AgreesOnArraysInHostMemory) {
  for (const uint32_t seed : {3, 4, 5}) {
    Rig rig = random_rig(seed, chip("hd5870", {"simd.count=2", "launch.transfer_gb_per_s=20"}), 8);
    rig.bindings.textures[0].memory.remote = true;
    rig.bindings.spaces["g"].parts[0].memory.remote = true;
    const events::Counters fast = rig.run();
    exec::Executor executor = rig.executor();
    EXPECT_GT(std::min(fast.host_link.bytes_read, fast.host_link.bytes_written), 0);
    EXPECT_EQ(fast.cycles, run_on_plain_memory(executor, rig.config, {}, remote_lines(rig.bindings, rig.config)).cycles)
        << "seed " << seed;
  }
}

TEST(PlainMemory, AgreesOnCodeThatDoesNotFitItsCache) {
  const std::string clause = "ALU:\n" + repeat(" x: ADD R1.x, R1.x, R0.x\n", 50);
  const std::string listing = repeat(clause + clause + "TEX:\n SAMPLE R2, R0.xy00, t0, s0 UNNORM(XYZW)\n", 6) +
                              "EXP_DONE: PIX0, R1\nEND_OF_PROGRAM\n";
  for (const char* misses : {"icache.misses=3", "icache.misses=64"}) {
    Rig rig(chip("hd5870", {"simd.count=4", "simd.wavefronts=4", "icache.kib=1", misses}), listing);
    const events::Counters fast = rig.wavefronts(30).run();
    exec::Executor executor = rig.executor();
    const events::Counters plain = run_on_plain_memory(executor, rig.config);
    EXPECT_GT(fast.simd_cycles.instructions, 0);
    EXPECT_EQ(fast.cycles, plain.cycles) << misses;
    EXPECT_EQ(fast.icache.misses, plain.icache.misses) << misses;
  }
}

TEST(Counters, AreTheSameAgainWhenObservedAndWhenStepped) {
  for (const char* name : {"hd3870", "hd4870", "hd5870"}) {
    Rig rig = random_rig(7, chip(name));
    const events::Counters first = rig.run();
    Recorder recorder;
    uint64_t bundles = 0;
    EXPECT_EQ(rig.run({.observers = {&recorder}}), first);
    EXPECT_EQ(rig.try_run({}, {.before_bundle = [&](const exec::Wavefront&, uint32_t) { ++bundles; }}).counters, first);
    EXPECT_EQ(bundles, rig.work.bundles);
    EXPECT_EQ(first.simd_cycles.alu, 4 * rig.work.passes);
    uint64_t passes = 0;
    for (const Recorder::Step& step : recorder.steps) passes += step.passes.size();
    EXPECT_EQ(passes, rig.work.passes);
  }
}

bool is_timing(const config::Parameter& row) {
  // These change what a kernel computes or may use, or need several launches; other tests cover them.
  return !(row.key.starts_with("isa.") || row.key.starts_with("fp") || row.key.starts_with("launch.") ||
           row.key.starts_with("cost.") || row.key == "simd.ar_delay_bundles" || row.key == "gds.kib" ||
           row.key == "cache.warm");
}

std::vector<std::string> other_values(const config::Parameter& row, const config::Config& config) {
  if (row.kind == config::Parameter::Kind::choice) return row.known_choices();
  if (row.kind == config::Parameter::Kind::flag) return {"true", "false"};
  const double now = std::stod(config::to_text(row.get(config)));
  return {config::to_text(row.least), config::to_text(std::min(row.most, 4 * std::max(now, 1.0))),
          config::to_text(now / 4)};
}

TEST(Settings, EachThatAGenerationAcceptsMovesSomeCounterThere) {
  std::string locks;
  for (int i = 0; i < 12; ++i)
    locks += fmt::format("ALU_PUSH_BEFORE: KCACHE0(CB0:{}-{})\n x: MOV R1.x, KC0[0].x\nPOP POP_CNT(1)\n", i % 6 * 16,
                         i % 6 * 16 + 15);
  const std::string long_code = repeat("ALU:\n" + repeat(" x: ADD R1.x, R1.x, R0.x\n", 100), 3);
  const std::string compute = "ShaderType = COMPUTE\nNumThreadPerGroup = 64\nSQ_LDS_ALLOC:SIZE = 1024\n";
  const std::string rest =
      compute + locks +
      "ALU:\n x: LSHL R0.x, R0.x, 7\n x: LDS_ADD R0.x, R0.x\nVTX: NO_BARRIER\n VFETCH R1, R0.x, fc0\n"
      "VTX:\n VFETCH R1, R0.x, fc0\nGDS:\n GDS_ADD_RET R1.x___, R0.xyz\nMEM_RAT_STORE_RAW: RAT(1)[R0].x___, R0\n"
      "ALU:\n x: LSHR R0.x, R0.x, 7\nMEM_RAT_STORE_RAW: RAT(1)[R0].x___, R0\nMEM_RAT_ADD: RAT(1)[R0].x___, R0\n"
      "ALU:\n x: LSHL R0.x, R0.x, 9\nMEM_RAT_ADD: RAT(1)[R0].x___, R0\nGDS:\n GDS_ADD_RET R1.x___, R1.xyz\n"
      "MEM_RAT_ADD: RAT(1)[R2].x___, R0\n";
  const std::vector<std::string> small = {"simd.count=2", "l1.kib=2", "l2.kib=16"};
  const config::Config old = chip("hd3870", small), middle = chip("hd4870", small), evergreen = chip("hd5870", small);
  const auto research = [](const config::Config& config) {
    return config::with_settings(config, {"simd.scheduler=throttled", "l1.replacement=random"});
  };
  const std::string buffers =
      locks + "VTX: NO_BARRIER\n VFETCH R1, R0.x, fc0\nVTX: NO_BARRIER\n VFETCH R2, R0.x, fc0\n";
  const std::string part_lines = "ALU:\n t: FLT_TO_INT R1.x, R0.x\n t: LSHL R1.x, R1.x, 6\n" +
                                 repeat("MEM_GLOBAL_WRITE_IND: DWORD_PTR[0+R1.x].x___, R0\n", 2);
  const std::string lone_lanes =
      "ALU:\n t: FLT_TO_INT R1.x, R0.x\n t: FLT_TO_INT R1.y, R0.y\n t: LSHL R1.y, R1.y, 6\n"
      "ALU:\n x: ADD_INT R1.x, R1.x, R1.y\nALU:\n t: LSHL R1.x, R1.x, 4\n"
      "MEM_GLOBAL_WRITE_IND: DWORD_PTR[0+R1.x].x___, R0\n";
  const std::string slow_at_the_left =
      "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\ndcl_output_generic o0\n"
      "dcl_literal l0, 1.0, 8.0, 0, 0\nmov r0, v0\nwhileloop\nge r1.x, r0.x, l0.y\nbreak_logicalnz r1.x\n"
      "add r0.x, r0.x, l0.x\nendloop\nmov o0, r0\nend\n";
  std::vector<std::pair<config::Config, std::string>> cases = {
      {evergreen, rest},
      {evergreen, compute + "ALU:\n x: LSHL R0.x, R0.x, 2\nGDS:\n GDS_ADD_RET R1.x___, R0.xyz\n"},
      {evergreen, compute + "ALU:\n x: LDS_ADD_RET QA, R0.y, R0.x\n x: MOV R1.x, QA.pop\n"},
      {evergreen,
       "ALU:\n x: MUL R0.x, R0.x, R0.y\nTEX:\n SAMPLE R1, R0.xy00, t0, s0 UNNORM(XYZW)\nEXP_DONE: PIX0, R1\n"},
      {middle, "ShaderType = COMPUTE\nNumThreadPerGroup = 128\nALU:\n x: GROUP_BARRIER\n"},
      {middle, compute + "TEX:\n LDS_READ R1, R0.xy\n"}};
  for (const config::Config& config : {old, middle, evergreen}) {
    cases.insert(cases.end(),
                 {{config, random_kernel(3, config)},
                  {research(config), random_kernel(3, config)},
                  {config, random_kernel(4, config)},
                  {config, "TEX:\n SAMPLE R1, R0.xy00, t0, s0 UNNORM(XYZW)\nEXP_DONE: PIX0, R1\n"},
                  {config, "ALU:\n x: MOV R1.x, R0.x\n y: MOV R1.y, R0.y\n t: MULLO_INT R1.z, R0.x, R0.y\n"},
                  {config::with_settings(config, {"icache.kib=1"}), long_code},
                  {config::with_settings(config, {"simd.wavefronts=2"}), slow_at_the_left},
                  {config, buffers}});
    if (config != evergreen) cases.insert(cases.end(), {{config, part_lines}, {config, lone_lanes}});
  }
  const auto run = [](const config::Config& config, const std::string& source) {
    Rig rig(config, source);
    rig.bindings.samplers[1].linear = true;
    rig.wavefronts(16);
    if (!rig.executor().demand().compute) rig.bindings.geometry.grid = {64, 16, 1};
    const events::Counters counters = rig.run();
    EXPECT_EQ(sum_of_causes(counters), counters.cycles * config.simd.count);
    return counters;
  };
  std::vector<events::Counters> before;
  for (const auto& [config, source] : cases) before.push_back(run(config, source));
  const auto is_ignored = [&](const config::Parameter& row, isa::Generation generation) {
    bool accepted = false;
    for (size_t i = 0; i < cases.size(); ++i) {
      const auto& [config, source] = cases[i];
      // A first LDS shows only in the kernels that the chip then accepts.
      if (config.isa.generation != generation || (row.key == "lds.kib" && config.lds.kib == 0)) continue;
      for (const std::string& value : other_values(row, config)) {
        try {
          const config::Config changed = config::with_settings(config, {row.key + "=" + value});
          if (changed == config) continue;
          if (run(changed, source) != before[i]) return false;
          accepted = true;
        } catch (const InputError&) {
          continue;  // This chip or kernel cannot take that value.
        }
      }
    }
    return accepted;
  };
  for (const config::Config& config : {old, middle, evergreen})
    for (const config::Parameter* row : config::parameters())
      EXPECT_FALSE(is_timing(*row) && is_ignored(*row, config.isa.generation)) << row->key << " on " << config.name;
}

config::Config at_random(config::Config config, std::mt19937& random) {
  for (const config::Parameter* declared : config::parameters()) {
    const config::Parameter& row = *declared;
    if (!is_timing(row) || row.key == "lds.kib" || random() % 2 == 0) continue;
    const std::vector<std::string> values = other_values(row, config);
    try {
      const config::Config next = config::with_settings(config, {row.key + "=" + values[random() % values.size()]});
      // The kernels below must still fit.
      if (next.simd.wavefronts * next.simd.lanes >= 128 && next.simd.registers * next.simd.lanes >= 64 * 64)
        config = next;
    } catch (const InputError&) {
      continue;
    }
  }
  return config;
}

TEST(Settings, AtRandomNeverHangAndTheCausesAddUp) {
  std::mt19937 random(1);
  for (uint32_t trial = 0; trial < 36; ++trial) {
    const config::Config config = at_random(chip(std::array{"hd3870", "hd4870", "hd5870"}[trial % 3]), random);
    const events::Counters counters = Rig(config, random_kernel(trial, config)).wavefronts(6).run();
    EXPECT_EQ(sum_of_causes(counters), counters.cycles * config.simd.count) << trial;
  }
}

// Each thread passes a number to its opposite in the group, by the LDS, and adds what it gets to a counter.
TEST(Settings, AtRandomNeverChangeTheResultsOfAKernelWithoutRaces) {
  const std::string il = R"(il_cs_2_0
dcl_num_thread_per_group 128
dcl_raw_uav_id(1)
dcl_raw_uav_id(2)
dcl_lds_id(1) 512
dcl_literal l0, 2, 508, 28, 0
ishl r0.x, vTidInGrpFlat.x, l0.x
lds_store_id(1) r0.x, vAbsTidFlat.x
fence_threads_lds
ixor r0.y, r0.x, l0.y
lds_load_id(1) r1.x, r0.y
ishl r0.z, vAbsTidFlat.x, l0.x
uav_raw_store_id(1) mem.x, r0.z, r1.x
iand r0.w, r0.x, l0.z
uav_add_id(2) r0.w, r1.x
end
)";
  constexpr uint32_t threads = 1280;
  std::vector<uint32_t> passed(threads), sums(8);
  for (uint32_t thread = 0; thread < threads; ++thread) sums[thread % 8] += passed[thread] = thread ^ 127;
  std::mt19937 random(2);
  for (int trial = 0; trial < 30; ++trial) {
    Rig rig(at_random(chip("hd5870"), random), il);
    rig.wavefronts(threads / 64).run();
    for (const auto& [name, expected] : {std::pair("uav1", &passed), {"uav2", &sums}})
      EXPECT_EQ(
          std::memcmp(rig.bindings.spaces[name].parts[0].memory.bytes.data(), expected->data(), 4 * expected->size()),
          0)
          << name << trial;
  }
}

const std::string endless =
    "LOOP_DX10 i0\nTEX:\n SAMPLE R1, R0.xy00, t0, s0\nALU:\n" + repeat(" x: MOV R2.x, R1.x\n", 30) + "ENDLOOP i0\n";

TEST(Limits, LeaveValidCountersAndSayWhatEachPartWaitsFor) {
  Rig rig(chip("hd3870"), endless);
  rig.wavefronts(400);
  for (const events::Cycle limit : {1, 200, 1001, 5002}) {
    const RunResult result = rig.try_run({.control = {.max_cycles = limit}});
    EXPECT_THAT(failure_message(result), HasSubstr(fmt::format("limit of {} cycles", limit)));
    EXPECT_EQ(result.counters.cycles, limit);
    EXPECT_EQ(sum_of_causes(result.counters), 4 * limit);
  }
  const std::string report = failure_message(rig.try_run({.control = {.max_cycles = 300}}));
  for (const char* part : {"Raise the limit", "of 400 groups", "waits for a fetch, and "})
    EXPECT_THAT(report, HasSubstr(part));
  EXPECT_LE(std::ranges::count(report, '\n'), 7);
}

TEST(Limits, AreExactAndAHugeLatencyIsNoHang) {
  Rig rig = random_rig(1, chip("hd3870", {"dram.latency=1000000000"}), 4);
  const events::Counters whole = rig.run();
  EXPECT_GT(whole.cycles, 1000000000);
  EXPECT_EQ(rig.run({.control = {.max_cycles = whole.cycles}}), whole);
  EXPECT_TRUE(rig.try_run({.control = {.max_cycles = whole.cycles - 1}}).failure);
}

TEST(Limits, ANoticeComesOnlyAfterALongTimeWithNoWavefrontFinished) {
  Rig rig(chip("hd3870"), "NOP\n");
  rig.wavefronts(3);
  exec::Executor executor = rig.executor();
  exec::Wavefront& first = *exec::Executor::wavefronts(executor.start(0, 0)).front();
  executor.start(1, 0);
  executor.start(2, 1);
  const exec::StallNotice::Clock::time_point start;
  const auto delay = exec::StallNotice::delay;
  exec::StallNotice notice(executor, start);
  EXPECT_EQ(notice.text(start + delay / 2), "");
  while (!executor.step(first, 0).finished) continue;
  EXPECT_EQ(notice.text(start + delay), "");
  const std::string text = notice.text(start + 2 * delay);
  for (const char* part : {"--max-cycles", "wavefront 1", "1 more"}) EXPECT_THAT(text, HasSubstr(part));
  EXPECT_EQ(std::ranges::count(text, '\n'), 1);
}

TEST(Launches, StopWhenTheCallerSaysSo) {
  const RunResult result =
      Rig(chip("hd3870"), endless).try_run({.control = {.max_cycles = uint64_t{1} << 40, .progress = [](double) {
                                                          throw Interrupted();
                                                        }}});
  EXPECT_EQ(failure_message(result), "interrupted");
  EXPECT_EQ(sum_of_causes(result.counters), 4 * result.counters.cycles);
}

TEST(Launches, LeakNothingAndComeFromAnyThread) {
  const std::string listing = "ShaderType = COMPUTE\nSQ_LDS_ALLOC:SIZE = 64\nALU:\n x: LDS_WRITE R0.y, R0.x\n";
  Rig rig(chip("hd6450"), listing), other(chip("hd6450"), listing);
  const events::Counters first = rig.run();
  const auto launch = [&](Rig& each, int times) {
    for (int i = 0; i < times; ++i) ASSERT_EQ(each.run(), first);
  };
  std::thread beside([&] { launch(other, 100); });
  launch(rig, 100);
  beside.join();
  const size_t before = mallinfo2().uordblks;
  launch(rig, 5000);
  EXPECT_LT(mallinfo2().uordblks, before + 20000);
}

}  // namespace
}  // namespace vliw5::timing
