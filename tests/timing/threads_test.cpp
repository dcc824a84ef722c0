// Several host threads must give what one does, to the bit and to the counter, whether or not wavefronts race.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <functional>
#include <numeric>
#include <random>

#include "sim/timing/timed_run.hpp"
#include "support/errors.hpp"
#include "tests/timing/rig.hpp"

namespace vliw5::timing {
namespace {

struct Figures {
  events::Counters counters;
  events::Work work;
  std::vector<std::byte> memory;
  std::string fault;
  bool operator==(const Figures&) const = default;
};

struct ThreadedRun {
  Figures figures;
  bool used_threads = false;
};

struct Experiment {
  config::Config config;
  std::string source;
  uint32_t wavefronts = 256;
};

ThreadedRun run(const Experiment& experiment, int threads, bool functional, std::function<void(double)> progress = {}) {
  Rig rig(experiment.config, experiment.source);
  const std::span global = rig.wavefronts(experiment.wavefronts).bindings.spaces["g"].parts[0].memory.bytes;
  rig.bindings.spaces["uav1"] = rig.bindings.spaces["g"];
  // The rest stays zero, which is undone in another way.
  const std::span words(reinterpret_cast<uint32_t*>(global.data()), global.size() / 8);
  std::iota(words.begin(), words.end(), 1);

  exec::Executor executor = rig.executor();
  const exec::RunControl control{.progress = std::move(progress), .threads = threads, .threads_for_any_size = true};
  RunResult result;
  try {
    if (functional)
      exec::run_functional(executor, rig.config, control);
    else
      result = simulate(executor, rig.config, {control});
  } catch (const Error&) {
    result.failure = std::current_exception();
  }
  return {{result.counters, executor.work(), {global.begin(), global.end()}, failure_message(result)},
          executor.threads_used() > 1};
}

// Gives whether the threads were of use.
bool expect_equal_figures(const Experiment& experiment, std::initializer_list<int> thread_counts = {2, 3, 8}) {
  std::vector<bool> used;
  for (const bool functional : {false, true}) {
    const Figures alone = run(experiment, 1, functional).figures;
    for (const int threads : thread_counts) {
      const ThreadedRun together = run(experiment, threads, functional);
      EXPECT_TRUE(together.figures == alone) << threads << " threads, functional " << functional << '\n'
                                             << experiment.source << together.figures.fault;
      used.push_back(together.used_threads);
    }
  }
  EXPECT_THAT(used, ::testing::Each(used[0])) << experiment.source;
  return used[0];
}

// r0 has the thread's number in the grid, in its group, and the latter in bytes. r5 is what it computes.
std::string kernel_of(const std::string& body, int group = 256) {
  return fmt::format(
      "il_cs_2_0\ndcl_num_thread_per_group {}\ndcl_lds_id(1) 1024\ndcl_raw_uav_id(1)\ndcl_literal l0, 1, 2, 31, 64\n"
      "dcl_literal l1, 32768, 0xFFFF, 1023, 0x9E3779B1\n"
      "mov r0.x, vAbsTidFlat.x\nmov r0.y, vTidInGrpFlat.x\nishl r0.z, r0.y, l0.y\nmov r5, r0.xxxx\n"
      "{}iadd r1.x, r0.x, l1.x\nmov g[r1.x], r5\nend\n",
      group, body);
}

const std::string mix = "imad r5, r5, l1.wwww, r3\n", barrier = "fence_threads_lds_memory\n";
const std::string read_own = "mov r3, g[r0.x]\n" + mix, write_own = "mov g[r0.x], r5\n";
const std::string read_other_wavefront = "ixor r1.x, r0.x, l0.w\nmov r3, g[r1.x]\n" + mix;
const std::string read_other_group = "ixor r1.x, r0.x, l1.z\nmov r3, g[r1.x]\n" + mix;
const std::string store_local = "lds_store_id(1) r0.z, r5.x\n";
const std::string load_local =
    "ixor r1.x, r0.y, l0.w\nishl r1.x, r1.x, l0.y\nlds_load_id(1) r3.x, r1.x\n"
    "imad r5, r5, l1.wwww, r3.xxxx\n";
const std::string bin = "iand r1.x, r5.x, l0.z\nishl r1.x, r1.x, l0.y\n";
const std::string add_local = bin + "lds_add_id(1) r1.x, l0.x\n";

const std::string add_global = bin + "uav_add_id(1) r1.x, r5.x\n";

std::string loop(const std::string& trips, const std::string& body) {
  return trips + "whileloop\nbreak_logicalz r4.x\n" + body + "iadd r4.x, r4.x, l0.x_neg(x)\nendloop\n";
}

TEST(Threads, ServeWavefrontsThatShareOnlyAcrossBarriers) {
  for (const std::string& body :
       {read_own + write_own + read_own, read_other_group, write_own + barrier + read_other_wavefront,
        read_other_wavefront + barrier + write_own, store_local + barrier + load_local + barrier + store_local,
        add_local + add_local + barrier + load_local, add_global})
    EXPECT_TRUE(expect_equal_figures({chip("hd5870"), kernel_of(body)}, {2})) << body;
}

TEST(Threads, LeaveARaceToOneThread) {
  for (const std::string& body :
       {write_own + read_other_wavefront, read_other_wavefront + write_own, write_own + barrier + read_other_group,
        read_other_group + read_own + barrier + write_own, std::string("mov g[0], r5\n"), store_local + load_local,
        store_local + barrier + load_local + store_local, add_local + load_local,
        add_global + "uav_raw_load_id(1) r5.x, r1.x\n", bin + "lds_read_add_id(1) r5.x, r1.x, l0.x\n"})
    EXPECT_FALSE(expect_equal_figures({chip("hd5870"), kernel_of(body)}, {2})) << body;
}

TEST(Threads, ServeALaunchThatWritesWhatItHasReadForLong) {
  const std::string body = loop("mov r4.x, l1.z\n", "ixor r1.x, r0.x, r4.x\nmov r3, g[r1.x]\n" + mix);
  EXPECT_TRUE(expect_equal_figures({chip("hd5870"), kernel_of(body), 16}, {2}));
}

// The later groups come when the array has long been taken for one that is only added to.
TEST(Threads, ServeOrUndoALaunchThatLongOnlyAdds) {
  const auto with_late = [](const std::string& access) {
    const std::string source =
        "il_cs_2_0\ndcl_num_thread_per_group 256\ndcl_raw_uav_id(1)\ndcl_literal l0, 2, 65000, 0, 0x3FFFC\n"
        "ishl r0.x, vAbsTidFlat.x, l0.x\niand r1.x, r0.x, l0.w\nuav_add_id(1) r1.x, l0.y\n"
        "uge r2.x, vAbsTidFlat.x, l0.y\nif_logicalnz r2.x\n" +
        access + "endif\nend\n";
    return Experiment{chip("hd5870"), source, 1024};
  };
  EXPECT_TRUE(expect_equal_figures(with_late("uav_sub_id(1) l0.z, r0.x\n"), {2}));
  EXPECT_TRUE(expect_equal_figures(with_late("uav_raw_store_id(1) mem.x, r1.x, l0.x\n"), {2}));
  EXPECT_FALSE(expect_equal_figures(with_late("uav_raw_load_id(1) r3.x, l0.z\nuav_add_id(1) r1.x, r3.x\n"), {2}));
}

TEST(Threads, LeaveTheSameMemoryAndMessageAfterAFault) {
  const std::string some_skip_the_barrier =
      "ult r1.x, r0.x, l1.z\nult r1.y, r0.y, l0.w\nior r1.x, r1.x, r1.y\nif_logicalnz r1.x\n" + barrier + "endif\n";
  const std::string spins = "whileloop\nbreak_logicalz l0.x\nixor r5, r5, l1\n" + write_own + "endloop\n";
  for (const auto& [body, cause] :
       {std::pair(write_own + some_skip_the_barrier, "barrier"), std::pair(spins, "endless")}) {
    const Experiment experiment{chip("hd5870"), kernel_of(body), 32};
    EXPECT_FALSE(expect_equal_figures(experiment, {2}));
    EXPECT_THAT(run(experiment, 2, false).figures.fault, ::testing::HasSubstr(cause));
  }
}

TEST(Threads, TimeEveryStepThatTheyCountWhenInterrupted) {
  const std::string body = loop("mov r4.x, l1.w\n", read_own + store_local + barrier + load_local + barrier);
  const Experiment experiment{chip("hd5870"), kernel_of(body), 16384};
  const ThreadedRun stopped = run(experiment, 2, false, [](double) { throw Interrupted(); });
  const auto& [counters, work, memory, fault] = stopped.figures;
  EXPECT_TRUE(stopped.used_threads);
  EXPECT_EQ(fault, "interrupted");
  EXPECT_GT(work.passes, 0U);
  EXPECT_EQ(counters.simd_cycles.alu, work.passes * experiment.config.pass_cycles());
  EXPECT_EQ(sum_of_causes(counters), counters.cycles * experiment.config.simd.count);
}

// A split leaves alarms behind for stages that have since moved on, or have nothing left to do.
TEST(Threads, StaleAlarmsNeitherEndALaunchNorChangeIt) {
  Rig rig(chip("hd5870"), kernel_of(read_own + write_own));
  rig.wavefronts(256);
  exec::Executor usual = rig.executor(), disturbed = rig.executor();
  const events::Counters expected = simulate(usual, rig.config, {{.threads = 1}}).counters;

  TimedRun launch(disturbed, rig.config, {}, {});
  std::vector<Stage*> stages;
  std::ranges::copy_if(launch.stages().all(), std::back_inserter(stages),
                       [](const Stage* stage) { return !stage->blocks().empty(); });
  std::mt19937 random(1);
  ASSERT_TRUE(launch.start());
  while (!launch.is_over()) ASSERT_TRUE(launch.activate(*stages[random() % stages.size()]));
  const RunResult result = launch.finish();
  EXPECT_EQ(failure_message(result), "");
  EXPECT_TRUE(result.counters == expected);
}

// Its branches, trips and addresses depend on what it reads, so a wrong order would show in the counters too.
std::string random_sharing(std::mt19937& random) {
  const std::string gather = "iand r1.x, r5.x, l1.z\nixor r1.x, r1.x, l1.y\nmov r3, g[r1.x]\n" + mix;
  const std::array steps = {read_own,    write_own,  gather,    read_other_wavefront,
                            store_local, load_local, add_local, read_other_group};
  const auto phase = [&] {
    const std::string& step = steps[random() % (steps.size() - (random() % 4 != 0 ? 1 : 0))];
    const std::array forms = {step, "iand r1.x, r5.x, l0.y\nif_logicalnz r1.x\n" + step + "endif\n",
                              loop("ushr r4.x, r5.y, l0.y\niand r4.x, r4.x, l0.y\n", step)};
    return forms[random() % forms.size()] + (random() % 5 != 0 ? barrier : "");
  };
  std::string body = "mov r6.x, l0.y\nwhileloop\nbreak_logicalz r6.x\n";
  for (int i = 0; i < 4; ++i) body += phase();
  return kernel_of(body + "iadd r6.x, r6.x, l0.x_neg(x)\nendloop\n", random() % 2 == 0 ? 128 : 256);
}

config::Config random_chip(std::mt19937& random, std::span<const char* const> names) {
  constexpr std::array settings = {"simd.scheduler=oldest", "simd.scheduler=greedy", "l1.misses=8",
                                   "dram.scheduler=fcfs",   "l2.latency=21",         "simd.count=2",
                                   "l1.replacement=fifo",   "exports.lines=64"};
  const char* name = names[random() % names.size()];
  const char* first = settings[random() % 4];
  return chip(name, {first, settings[4 + random() % 4]});
}

TEST(Threads, GiveEqualFiguresOnRandomKernelsAndSettings) {
  constexpr int seeds = 16;
  int served = 0;
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const config::Config config = random_chip(random, std::array{"hd5870", "hd6970", "hd5770"});
    served += expect_equal_figures({config, random_sharing(random), 128}) ? 1 : 0;
    const config::Config any = random_chip(random, std::array{"hd3870", "hd4870", "hd5870"});
    expect_equal_figures({any, random_kernel(seed, any), 32}, {3});
  }
  EXPECT_THAT(served, ::testing::AllOf(::testing::Ge(3), ::testing::Le(seeds - 3)));
}

}  // namespace
}  // namespace vliw5::timing
