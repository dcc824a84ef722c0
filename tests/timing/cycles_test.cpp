// Cycle counts derived by hand from the parameters.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "sim/events/bottleneck.hpp"
#include "sim/timing/occupancy.hpp"
#include "support/errors.hpp"
#include "tests/timing/rig.hpp"

namespace vliw5::timing {
namespace {

using events::CacheOutcome;
using events::Cycle;
using events::StepKind;
using testing::ElementsAre;

const std::string bundle = " x: ADD R1.x, R1.x, R0.x\n";
const std::string compute = "ShaderType = COMPUTE\nNumThreadPerGroup = 64\nSQ_LDS_ALLOC:SIZE = 2048\n";

std::string alu(int bundles) { return "ALU:\n" + repeat(bundle, bundles); }

Recorder record(const config::Config& config, const std::string& listing, uint32_t wavefronts = 1,
                events::Counters* counters = nullptr) {
  Recorder recorder;
  const events::Counters result = Rig(config, listing).wavefronts(wavefronts).run({.observers = {&recorder}});
  if (counters != nullptr) *counters = result;
  return recorder;
}

std::vector<Cycle> durations(const Recorder& recorder, StepKind kind) {
  std::vector<Cycle> result;
  for (const Recorder::Step& step : recorder.steps_of(kind)) result.push_back(step.end - step.start);
  return result;
}

// Cycles in which no pass issues, between the first pass and the last.
Cycle gaps(const Recorder& recorder) {
  std::vector<Cycle> passes;
  for (const Recorder::Step& step : recorder.steps) passes.insert(passes.end(), step.passes.begin(), step.passes.end());
  const auto [first, last] = std::minmax_element(passes.begin(), passes.end());
  return *last + 4 - *first - 4 * passes.size();
}

TEST(Alu, OneWavefrontIssuesEveryEightCycles) {
  events::Counters counters;
  const Recorder run = record(chip("hd3870", {"simd.count=1", "dispatch.latency=20"}), alu(3), 1, &counters);
  EXPECT_THAT(run.steps.at(0).passes, ElementsAre(20, 28, 36));
  EXPECT_EQ(counters.simd_cycles.alu, 12);
  EXPECT_EQ(counters.simd_cycles.pipeline, 12);
  EXPECT_EQ(counters.cycles,
            20 + 24 + 40 + 1 + 1);  // Launch, clause, switch, the last NOP, and word to the dispatcher.
}

TEST(Alu, TwoWavefrontsFillASimdWithinAClause) {
  EXPECT_EQ(gaps(record(chip("hd3870", {"simd.count=1"}), alu(100), 2)), 0);
}

TEST(Alu, ThreeWavefrontsFillASimdAcrossLongClauses) {
  const config::Config config = chip("hd3870", {"simd.count=1", "simd.scheduler=round-robin"});
  EXPECT_EQ(gaps(record(config, repeat(alu(20), 4), 2)), 3 * 40);
  // With a third, each half starts a clause as soon as it has finished one.
  const Recorder three = record(config, repeat(alu(20), 8), 3);
  const std::vector<Recorder::Step> steps = three.steps_of(StepKind::alu);
  for (size_t i = 4; i + 2 < steps.size(); ++i) EXPECT_EQ(steps[i].start, steps[i - 2].end) << i;
}

TEST(Alu, AClauseWaitsForTheSwitchAndThenForItsSlot) {
  for (const auto& [latency, gap] : {std::pair(40, 40), {41, 44}, {44, 44}}) {
    const Recorder run = record(chip("hd3870", {fmt::format("simd.clause_latency={}", latency)}), alu(2) + alu(2));
    EXPECT_EQ(run.steps.at(1).start - run.steps.at(0).end, gap);
  }
}

TEST(Alu, AControlInstructionCostsItsOwnLatency) {
  const Recorder run = record(chip("hd3870", {"simd.control_latency=24"}), alu(1) + "NOP\n" + alu(1));
  EXPECT_EQ(run.steps.at(2).start - run.steps.at(0).end, 40 + 24);
}

TEST(Alu, ConstantsAreLoadedOnceBeforeTheClause) {
  events::Counters counters;
  const std::string clause = "ALU: KCACHE0(CB0:0-15)\n x: MOV R1.x, KC0[0].x\n";
  const Recorder run = record(chip("hd3870", {"simd.count=1", "kcache.latency=200"}), clause + clause, 2, &counters);
  EXPECT_EQ(run.steps.at(0).start, 200);
  EXPECT_EQ(counters.kcache, (events::Counters::Kcache{.hits = 2, .merges = 1, .misses = 1}));
}

// Every lane reads texel (0, 0).
const std::string fetch = "TEX:\n SAMPLE R1, R0.0000, t1, s0 UNNORM(XYZW)\n";
const std::vector<std::string> round_numbers = {"clock.engine_mhz=1000", "clock.memory_mhz=1000",
                                                "l1.latency=100",        "l2.latency=60",
                                                "dram.latency=200",      "dram.row_miss_ns=30"};

config::Config round_chip(const std::string& name, std::vector<std::string> more = {}) {
  more.insert(more.begin(), round_numbers.begin(), round_numbers.end());
  return chip(name, more);
}

TEST(Fetch, AMissThenAHit) {
  // A line takes 4 cycles at 16 bytes a cycle, and the fetch itself 4 on R6xx and 16 later.
  EXPECT_THAT(durations(record(round_chip("hd3870"), fetch + fetch), StepKind::texture),
              ElementsAre(104 + 60 + 200 + 30 + 4, 104));
  EXPECT_THAT(durations(record(round_chip("hd4870"), fetch + fetch), StepKind::texture),
              ElementsAre(116 + 60 + 200 + 30 + 4, 116));
  EXPECT_EQ(durations(record(round_chip("hd4870", {"l1.kib=0"}), fetch + fetch), StepKind::texture).at(1), 116 + 60);
}

TEST(Fetch, ASecondRequestForALineInFlightWaitsForTheSameFill) {
  events::Counters counters;
  const Recorder run = record(round_chip("hd3870"), fetch, 2, &counters);
  EXPECT_EQ(counters.l1, (events::Counters::L1{.merges = 1, .misses = 1}));
  EXPECT_EQ(counters.dram.bytes_read, 64);
  EXPECT_EQ(run.steps.at(1).end, run.steps.at(0).end + 4);
}

TEST(Fetch, ALineIsAHitFromTheCycleOfItsFill) {
  constexpr int fill = 60 + 200 + 30 + 4;  // After the first look-up.
  for (const auto& [lag, outcome] : {std::pair(fill - 1, CacheOutcome::merge), {fill, CacheOutcome::hit}}) {
    const Recorder run = record(round_chip("hd3870", {fmt::format("dispatch.wavefront_cycles={}", lag)}), fetch, 2);
    EXPECT_EQ(run.requests.back().outcome, outcome) << lag;
  }
}

TEST(Fetch, PrivateCachesMeetInL2) {
  const events::Counters counters = Rig(chip("hd4870"), fetch).wavefronts(3).run();
  EXPECT_EQ(counters.l1.misses, 3);
  EXPECT_EQ(counters.l2.misses, 1);
  EXPECT_EQ(counters.l2.merges, 2);
}

TEST(Fetch, RatesFollowTexelSizeAndFiltering) {
  struct Case {
    const char* chip;
    int texture;
    bool linear;
    Cycle cycles;
  };
  for (const Case& c : {Case{"hd3870", 1, false, 4},
                        {"hd3870", 0, false, 8},
                        {"hd3870", 1, true, 4},
                        {"hd3870", 0, true, 8},
                        {"hd4870", 1, false, 16},
                        {"hd4870", 0, false, 16},
                        {"hd4870", 1, true, 16},
                        {"hd4870", 0, true, 64}}) {
    const std::string sample = fmt::format(" SAMPLE R1, R0.0000, t{}, s0 UNNORM(XYZW)\n", c.texture);
    Rig rig(round_chip(c.chip), "TEX:\n" + sample + "TEX:\n" + repeat(sample, 3));
    rig.bindings.samplers[0].linear = c.linear;
    Recorder run;
    rig.run({.observers = {&run}});
    EXPECT_EQ(durations(run, StepKind::texture).at(1), 100 + 3 * c.cycles) << c.chip << c.texture << c.linear;
  }
}

TEST(Fetch, AFullMissQueueStallsTheUnit) {
  const std::string tile = "TEX:\n SAMPLE R1, R0.xy00, t1, s0 UNNORM(XYZW)\n";  // Four lines of one row of DRAM.
  EXPECT_EQ(Rig(round_chip("hd4870", {"l1.misses=4"}), tile).run().texture.stall_cycles, 0);
  EXPECT_EQ(Rig(round_chip("hd4870", {"l1.misses=3"}), tile).run().texture.stall_cycles, 60 + 200 + 30 + 4);
}

TEST(Fetch, OverlapsAnAluClauseOnlyWithBarrierClear) {
  const std::string sample = "\n SAMPLE R2, R0.0000, t1, s0 UNNORM(XYZW)\n";
  const auto lag = [&](const std::string& flag) {
    const Recorder run = record(chip("hd3870"), alu(10) + "TEX:" + flag + sample);
    return run.steps_of(StepKind::texture).at(0).start - run.steps_of(StepKind::alu).at(0).start;
  };
  EXPECT_EQ(lag(""), 80 + 40);
  EXPECT_EQ(lag(" NO_BARRIER"), 4);
}

TEST(Fetch, WarmCachesLastFromLaunchToLaunch) {
  for (const bool warm : {false, true}) {
    Rig rig(chip("hd3870", {fmt::format("cache.warm={}", warm)}), fetch);
    WarmCaches caches;
    EXPECT_EQ(rig.run({.warm = &caches}).l1.hits, 0);
    EXPECT_EQ(rig.run({.warm = &caches}).l1.hits, warm ? 1 : 0);
  }
}

// Lane n reads 16 bytes at n << shift.
std::string gather(int shift) {
  return compute + fmt::format("ALU:\n x: LSHL R0.x, R0.x, {}\nTEX:\n VFETCH R1, R0.x, fc0\n", shift - 4);
}

TEST(Fetch, AQuadTakesATurnForEachOfItsLinesInOneBank) {
  // Its four lanes are 16 to 256 bytes apart, and lines of 64 go to four banks in turn.
  for (const auto& [shift, cycles] : {std::pair(4, 16), {5, 16}, {6, 16}, {7, 32}, {8, 64}}) {
    EXPECT_EQ(Rig(chip("hd5870"), gather(shift)).run().texture.address_cycles, cycles);
  }
  EXPECT_EQ(Rig(chip("hd5870", {"l1.banks=0"}), gather(8)).run().texture.address_cycles, 16);
  EXPECT_EQ(Rig(chip("hd5870", {"l1.quad_lines=2"}), gather(6)).run().texture.address_cycles, 32);
  EXPECT_EQ(Rig(chip("hd5870", {"l1.quad_lines=1"}), gather(6)).run().texture.address_cycles, 64);
}

TEST(Crossbar, ServesWaitingRequestersInTurn) {
  // Two SIMDs each send 64 lines to one slice, which takes four cycles over each.
  const config::Config config =
      chip("hd5870", {"simd.count=2", "l2.bytes_per_cycle=16", "dispatch.wavefront_cycles=40", "simd.engines=1"});
  std::vector<uint64_t> served;
  for (const events::CacheEvent& request : record(config, gather(11), 2).requests)
    if (request.level == events::CacheLevel::l2) served.push_back(request.wavefront);
  const auto second = std::ranges::find(served, 1);
  ASSERT_GE(served.end() - second, 6);
  EXPECT_THAT(std::vector(second, second + 6), ElementsAre(1, 0, 1, 0, 1, 0));
}

TEST(InstructionCache, CodeThatFitsNeverMissesAndALongerLoopAlwaysDoes) {
  const auto run = [](int clauses) {
    const std::string loop =
        fmt::format("00 LOOP_START i0 FAIL_JUMP_ADDR({0})\n{1}LOOP_END i0 PASS_JUMP_ADDR(1)\nNOP\n", clauses + 2,
                    repeat(alu(64), clauses));
    Rig rig(chip("hd5870", {"icache.kib=2"}), loop);
    rig.bindings.loop_constants[0] = {.count = 3};
    return rig.run().icache;
  };
  // A clause is 512 bytes, or 8 lines. The first 32 lines are there at the start.
  EXPECT_EQ(run(4).misses, 0);
  EXPECT_EQ(run(5).hits, 32);
  EXPECT_EQ(run(5).misses, 3 * 40 - 32);
}

TEST(Scheduler, TheWavefrontsOfAGroupFinishTogether) {
  const std::string listing = "ShaderType = COMPUTE\nNumThreadPerGroup = 256\n" + repeat(alu(10), 30);
  const auto spread = [&](const std::string& scheduler) {
    const std::vector<std::string> settings = {"simd.clause_latency=8", "dispatch.wavefront_cycles=20", scheduler};
    const Recorder run = record(chip("hd5870", settings), listing, 4);
    return run.ends.back().cycle - run.ends.front().cycle;
  };
  // Three wavefronts can keep the ALU busy, so by age alone the fourth runs most of its 300 bundles by itself.
  EXPECT_GT(spread("simd.scheduler=oldest"), 250 * 8);
  EXPECT_LT(spread("simd.scheduler=oldest-group"), 2 * 10 * 8);
}

TEST(Dram, PowerOfTwoStridesMeetInAChannelAndThenInABank) {
  const auto places = [](int shift, const std::vector<std::string>& settings = {}) {
    std::set<std::pair<int, int>> seen;
    for (const events::DramEvent& transfer : record(chip("hd5870", settings), gather(shift)).transfers)
      seen.emplace(transfer.channel, transfer.bank);
    return seen.size();
  };
  EXPECT_EQ(places(8), 64);
  EXPECT_EQ(places(11), 16);
  EXPECT_EQ(places(14), 2);
  EXPECT_EQ(places(11, {"dram.channels=3"}), 6);
}

TEST(Dram, OpensARowOfOneBankOncePerRowCycle) {
  const config::Config config = round_chip("hd5870", {"dram.banks=1", "dram.row_bytes=256", "dram.row_cycle_ns=50"});
  const Recorder run = record(config, gather(11));
  EXPECT_EQ(run.transfers.at(9).start - run.transfers.at(0).start, 9 * 50);
}

std::string store(const std::string& kind, int shift) {
  return compute + fmt::format("ALU:\n x: LSHL R1.x, R0.x, {}\n{}: RAT(1)[R1].x___, R0\n", shift, kind);
}

TEST(Writes, TakeTheExportRateAndLeaveAsWholeLines) {
  const events::Counters pixels = Rig(chip("hd3870"), "EXP_DONE: PIX0, R0\n").wavefronts(2).run();
  EXPECT_EQ(pixels.exports.busy_cycles, 2 * 16);
  EXPECT_EQ(pixels.dram.bytes_written, 2 * 64 * 16);
  EXPECT_EQ(Rig(chip("hd5870"), store("MEM_RAT_CACHELESS_STORE_RAW", 0)).run().dram.bytes_written, 256);
}

TEST(Writes, OfALoneLaneTakeOneBurst) {
  const auto written = [](int shift) {
    return Rig(chip("hd5870"), store("MEM_RAT_CACHELESS_STORE_RAW", shift)).run().dram.bytes_written;
  };
  EXPECT_EQ(written(3), 32 * 64);  // Two lanes to a line.
  EXPECT_EQ(written(4), 64 * 32);
  EXPECT_EQ(written(5), 64 * 32);
}

TEST(Writes, OfPartLinesCombine) {
  const std::string halves = store("MEM_RAT_CACHELESS_STORE_RAW", 1) +
                             "ALU:\n x: ADD_INT R1.x, R1.x, 1\nMEM_RAT_CACHELESS_STORE_RAW: RAT(1)[R1].x___, R0\n";
  EXPECT_EQ(Rig(chip("hd5870"), halves).run().dram.bytes_written, 512);
  EXPECT_EQ(Rig(chip("hd5870", {"write.combine_cycles=10"}), halves).run().dram.bytes_written, 1024);
}

TEST(Writes, OfAnOlderWavefrontPassThoseThatWait) {
  const std::string listing = compute + repeat("MEM_RAT_CACHELESS_STORE_RAW: RAT(1)[R0].x___, R0\n", 10);
  const auto first_end = [&](const std::string& oldest_first) {
    const std::vector<std::string> settings = {"simd.count=1", "simd.engines=1", "exports.pixels_per_cycle=1",
                                               "simd.groups=4", "exports.oldest_first=" + oldest_first};
    return record(chip("hd5870", settings), listing, 4).ends.front().cycle;
  };
  // A store takes 64 cycles, and the next comes 80 later. So the first wavefront can have every third turn.
  EXPECT_NEAR(first_end("false"), (9 * 4 + 1) * 64, 128);
  EXPECT_NEAR(first_end("true"), (9 * 3 + 1) * 64, 128);
}

TEST(Writes, AtomicsHoldTheirChannelForEachLane) {
  const events::Counters counters = Rig(chip("hd5870", {"write.atomic_cycles=3"}), store("MEM_RAT_ADD", 0)).run();
  EXPECT_EQ(counters.write.busiest_cycles, 64 * 3);
  EXPECT_EQ(counters.write.cache_misses, 4);
}

TEST(Writes, AtomicsOnOneDwordWaitForEachOther) {
  const config::Config config = chip("hd5870", {"write.atomic_cycles=3", "write.conflict_cycles=10"});
  // By shift: one line of 16 dwords with 4 lanes each, of 2 with 32 each, and of 1.
  for (const auto& [shift, waits] : {std::pair(2, 3), {5, 31}, {6, 63}}) {
    const std::string listing = fmt::format("ALU:\n x: LSHR R0.x, R0.x, {}\nMEM_RAT_ADD: RAT(1)[R0].x___, R0\n", shift);
    EXPECT_EQ(Rig(config, compute + listing).run().write.busiest_cycles, 64 * 3 + waits * 10);
  }
}

// `address` turns the lane number in R0.x into a byte address.
std::string lds_read(const std::string& address) {
  return compute + "ALU:\n x: " + address + "\nALU:\n x: LDS_READ_RET QA, R0.x\n x: MOV R1.x, QA.pop\n";
}

TEST(Lds, TakesFourCyclesWithoutConflictsAndSixtyFourOnOneBank) {
  for (const auto& [address, cycles] :
       {std::pair("LSHL R0.x, R0.x, 2", 4U), {"MOV R0.x, 0", 4U}, {"LSHL R0.x, R0.x, 7", 64U}}) {
    events::Counters counters;
    const Recorder run = record(chip("hd5870"), lds_read(address), 1, &counters);
    EXPECT_EQ(run.lds.at(0).cycles, cycles);
    EXPECT_EQ(counters.lds.conflict_cycles, cycles - 4);
    EXPECT_EQ(run.steps.at(1).passes.at(1) - run.steps.at(1).passes.at(0), std::max(8U, cycles));
  }
}

TEST(Lds, TwoConflictingWavefrontsNeed128CyclesTogether) {
  const Recorder run = record(chip("hd5870", {"simd.count=1"}), lds_read("LSHL R0.x, R0.x, 7"), 2);
  EXPECT_EQ(run.lds.at(1).start + run.lds.at(1).cycles - run.lds.at(0).start, 128);
  EXPECT_EQ(run.steps_of(StepKind::alu).back().passes.at(1),
            run.lds.at(0).start + 128 + 4);  // The odd half's next slot.
}

TEST(Lds, AnAtomicHoldsItsBankLongerAndAReturningOneItsWavefront) {
  const auto gap = [](const std::string& atomic) {
    const Recorder run = record(chip("hd5870", {"lds.atomic_cycles=2", "lds.latency=24"}),
                                compute + "ALU:\n x: " + atomic + "\n" + bundle);
    return run.steps.at(0).passes.at(1) - run.steps.at(0).passes.at(0);
  };
  EXPECT_EQ(gap("LDS_ADD R0.y, R0.x"), 128);
  EXPECT_EQ(gap("LDS_ADD_RET QA, R0.y, R0.x\n x: MOV R1.x, QA.pop"), 128 + 24);
}

TEST(Lds, OfR700TakesSixteenCyclesOrFourPasses) {
  for (const config::Config& config : {chip("hd4870"), chip("hd3870", {"lds.kib=16"})}) {
    const Recorder run = record(
        config, compute + "TEX:\n LDS_WRITE (0) R0.xyzw, STRIDE(16) SIMD_REL\nTEX:\n LDS_READ R1, R0.xy WATERFALL\n");
    EXPECT_THAT(durations(run, StepKind::texture), ElementsAre(16 + config.lds.latency, 64 + config.lds.latency));
  }
}

TEST(Gds, ServesThirtyTwoDwordsACycle) {
  const config::Config config = chip("hd5870");
  const Recorder run = record(config, compute + "ALU:\n x: LSHL R0.x, R0.x, 2\nGDS:\n GDS_ADD_RET R1.x___, R0.xyz\n");
  EXPECT_THAT(durations(run, StepKind::gds), ElementsAre(2 + config.gds.latency));
}

TEST(Barrier, FreesThePipeAfterItsCyclesAndHoldsAllUntilTheLastArrives) {
  const std::string listing =
      "ShaderType = COMPUTE\nNumThreadPerGroup = 256\nALU:\n" + repeat(bundle, 9) + " x: GROUP_BARRIER\n" + bundle;
  for (const auto& [cycles, passes] : {std::pair(0, 0), {17, 3}, {64, 8}}) {
    const config::Config config = chip("hd5870", {fmt::format("simd.barrier_cycles={}", cycles)});
    const std::vector<Recorder::Step> steps = record(config, listing, 4).steps_of(StepKind::alu);
    ASSERT_EQ(steps.size(), 8);
    EXPECT_EQ(steps[2].start, steps[0].start + (10 + passes) * 8);
    EXPECT_EQ(steps[4].start, steps[3].end + 40);
    EXPECT_EQ(steps[4].end, steps[4].start + 8);
    EXPECT_TRUE(steps[4].continues);
  }
}

TEST(Occupancy, EachLimitAtItsEdge) {
  const auto fit = [](const char* name, const exec::Demand& demand) {
    const Occupancy result = occupancy(demand, chip(name));
    return fmt::format("{} {}", result.wavefronts, result.limit);
  };
  EXPECT_EQ(fit("hd3870", {.gprs = 3}), "48 wavefronts");
  EXPECT_EQ(fit("hd3870", {.gprs = 4}), "46 registers");
  EXPECT_EQ(fit("hd3870", {.gprs = 92}), "2 registers");
  EXPECT_EQ(fit("hd3870", {.gprs = 93}), "1 registers");
  EXPECT_EQ(fit("hd3870", {.stack_entries = 5}), "48 wavefronts");
  EXPECT_EQ(fit("hd3870", {.stack_entries = 6}), "42 stack");
  EXPECT_EQ(fit("hd4870", {.gprs = 31, .shared_gprs = 1}), "7 registers");
  EXPECT_EQ(fit("hd5870", {.gprs = 31, .lds_bytes = 4096, .compute = true}), "8 groups");
  EXPECT_EQ(fit("hd5870", {.lds_bytes = 4100, .compute = true}), "7 lds");
  EXPECT_EQ(fit("hd5870", {.wavefronts = 4, .gprs = 11, .compute = true}), "20 registers");
  EXPECT_THROW(fit("hd5870", {.wavefronts = 4, .gprs = 63, .compute = true}), InputError);
}

TEST(Occupancy, BoundsTheWavefrontsThatStartTogether) {
  const Recorder run = record(chip("hd3870", {"simd.count=1"}), "SQ_PGM_RESOURCES:NUM_GPRS = 60\n" + alu(10), 4);
  EXPECT_EQ(run.starts.at(2).cycle, 8);
  EXPECT_EQ(run.starts.at(3).cycle, run.ends.at(0).cycle + 1);
}

TEST(Occupancy, AGroupKeepsItsRoomUntilEarlierGroupsHaveFinished) {
  // Only the first group goes round the loop.
  const std::string il = R"(il_cs_2_0
dcl_num_thread_per_group 64
dcl_literal l0, 1, 20, 0, 0
imul r0.x, vThreadGrpIdFlat.x, l0.y
whileloop
ige r0.y, r0.x, l0.y
break_logicalnz r0.y
iadd r0.x, r0.x, l0.x
endloop
mov g[vAbsTidFlat.x], r0.x
end
)";
  const auto run = [&](const std::string& order) {
    return record(chip("hd5870", {"simd.count=2", "simd.groups=1", "dispatch.retire_in_order=" + order}), il, 3);
  };
  const Recorder in_order = run("true"), at_once = run("false");
  EXPECT_THAT(std::pair(in_order.ends.at(0).wavefront, in_order.ends.at(1).wavefront), testing::Pair(1, 0));
  EXPECT_EQ(in_order.starts.at(2).cycle, in_order.ends.at(1).cycle + 1);
  EXPECT_EQ(at_once.starts.at(2).cycle, at_once.ends.at(0).cycle + 1);
}

TEST(Bottleneck, NamesTheSaturatedResource) {
  const auto name = [](const char* chip_name, const std::string& listing, uint32_t wavefronts) {
    Rig rig(chip(chip_name), listing);
    return events::bottleneck(rig.wavefronts(wavefronts).run(), rig.config).resource;
  };
  const auto samples = [](int texture) {
    return repeat("TEX:\n" + repeat(fmt::format(" SAMPLE R1, R0.0000, t{}, s0\n", texture), 8), 4);
  };
  EXPECT_EQ(name("hd3870", alu(100), 64), "alu");
  EXPECT_EQ(name("hd3870", alu(100), 4), "latency");
  EXPECT_EQ(name("hd3870", samples(1), 64), "texture");
  EXPECT_EQ(name("hd3870", samples(0), 64), "l1");
  EXPECT_EQ(name("hd5870", lds_read("LSHL R0.x, R0.x, 7"), 800), "lds");
}

}  // namespace
}  // namespace vliw5::timing
