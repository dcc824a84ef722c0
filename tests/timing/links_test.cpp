// Lookahead follows from the links, and a message that breaks it is caught.
#include <gmock/gmock.h>

#include "sim/timing/wiring.hpp"
#include "support/errors.hpp"
#include "tests/timing/plain_memory.hpp"
#include "tests/timing/rig.hpp"

namespace vliw5::timing {
namespace {

// A chip whose links a test may change, with a plain loop in SystemC's place.
struct Rewired {
  Rewired(const Rig& rig, const std::function<void(Links&)>& adjust)
      : context(rig.config),
        executor(rig.executor()),
        caches(rig.config),
        chip(context, executor, caches, links(adjust)) {}

  Links links(const std::function<void(Links&)>& adjust) const {
    Links changed(context);
    adjust(changed);
    return changed;
  }

  Cycle run() {
    chip.shaders.dispatcher.wake_at(0);
    const auto stages = chip.stages.all();
    for (Stage* first = stages[0]; first->due() != never; first = std::ranges::min(stages, {}, &Stage::due))
      first->activate(context.last_cycle);
    Cycle cycles = 0;
    for (Stage* stage : stages) cycles = std::max(cycles, stage->counters().cycles);
    return cycles;
  }

  RunContext context;
  exec::Executor executor;
  CacheContents caches;
  WiredChip chip;
};

const std::vector<std::string> even_latencies = {"l1.latency=100", "l2.latency=60", "dram.latency=200"};

TEST(Links, OneThatIsShortenedToOneCycleSavesExactlyItsCycles) {
  const Rig rig(chip("hd4870", even_latencies), repeat("TEX:\n SAMPLE R1, R0.0000, t1, s0 UNNORM(XYZW)\n", 2));
  Rewired usual(rig, [](Links& /*links*/) {});
  Rewired shortened(rig, [](Links& links) { links.l2.latency.back = 1; });
  EXPECT_EQ(usual.run() - shortened.run(), 29);  // One miss, and then a hit.
}

TEST(Links, LetAStageWorkUntilItsOwnFirstMessageCouldBeAnswered) {
  const Rig rig(chip("hd4870", even_latencies), "TEX:\n SAMPLE R1, R0.0000, t1, s0 UNNORM(XYZW)\n");
  for (const Cycle back : {30, 1}) {
    Rewired idle(rig, [&](Links& links) { links.l2.latency.back = back; });
    Stage& texture = idle.chip.stages.texture;
    texture.blocks()[0]->wake_at(1000);
    texture.activate(idle.context.last_cycle);
    EXPECT_EQ(texture.horizon(), 1000 + 30 + back);
  }
}

TEST(Links, EachShortenedToOneCycleAgreesWithThePlainMemory) {
  const config::Config config = chip("hd5870", {"simd.count=2", "l1.kib=2", "l2.kib=16"});
  Rig rig(config, random_kernel(5, config));
  rig.wavefronts(8);
  const Cycle usual = rig.run().cycles;
  int moved = 0;
  for (const std::string_view wanted : {"texture", "exports", "l2", "write", "dram"}) {
    for (const auto direction : {&Latency::out, &Latency::back}) {
      const auto shorten = [&](Links& links) {
        links.for_each([&](std::string_view name, auto& link) {
          if (name == wanted) link.latency.*direction = 1;
        });
      };
      exec::Executor executor = rig.executor();
      const Cycle cycles = Rewired(rig, shorten).run();
      EXPECT_EQ(cycles, run_on_plain_memory(executor, config, shorten).cycles) << wanted;
      moved += cycles != usual ? 1 : 0;
    }
  }
  EXPECT_GE(moved, 8);  // Nothing need wait for the acknowledgement of a write.
}

TEST(Links, AMessageIntoItsReadersPastIsAnInternalError) {
  const Rig rig(chip("hd4870", even_latencies), "TEX:\n SAMPLE R1, R0.0000, t1, s0 UNNORM(XYZW)\n");
  Rewired done(rig, [](Links& /*links*/) {});
  done.run();
  const Port<LineRead>& port = *done.chip.links.l2.requesters[0].requests;
  EXPECT_THAT([&] { port.send(0, {}); },
              testing::ThrowsMessage<InternalError>(testing::HasSubstr("reaches l2_slice0 in cycle 30")));
}

TEST(Links, TheHierarchyNamesEveryBlock) {
  for (const char* name : {"hd3870", "hd5870"}) {
    const std::string long_code = repeat("ALU:\n" + repeat(" x: ADD R1.x, R1.x, R0.x\n", 100), 2);
    const Rig rig(chip(name, {"icache.kib=1"}), long_code);
    Rewired wired(rig, [](Links& /*links*/) {});
    std::vector<std::string> names;
    for (const Stage* stage : wired.chip.stages.all())
      for (const Block* block : stage->blocks()) names.push_back(block->name());
    EXPECT_THAT(names, testing::UnorderedElementsAreArray(block_names(rig.config)));
  }
}

}  // namespace
}  // namespace vliw5::timing
