// How tight the code is, counted from the machine code itself.
#include <gmock/gmock.h>

#include "frontend_il/compiler.hpp"
#include "isa/check.hpp"
#include "sim/config/chips.hpp"
#include "support/errors.hpp"
#include "tests/frontend_il/compiled.hpp"
#include "tests/frontend_il/kernels.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using isa::CfOp;

// Fetches r0 and up, runs `body` in a counted loop, and sums the registers.
std::string looped(int registers, const std::string& body) {
  return pixel(repeat(registers, "sample_resource(0)_sampler(0)_aoffimmi({0},0,0) r{0}, v0") +
               "whileloop\nige r98.x, r99.x, cb0[0].x\nbreak_logicalnz r98.x\niadd r99.x, r99.x, l0.y\n" + body +
               "endloop\n" + repeat(registers - 1, "ixor r0, r0, r{1}") + "mov o0, r0");
}

std::string times(int count, const std::string& lines) {
  std::string text;
  for (int i = 0; i < count; ++i) text += lines;
  return text;
}

TEST(IlPacking, FiveOrMoreChainsOfMultiplyAddsFillTheSlots) {
  const std::pair<int, const char*> shapes[] = {{5, "mad r{0}.x, r{0}.x, cb0[1].x, cb0[1].y"},
                                                {6, "mad r{0}.x, r{0}.x, r6.x, r7.x"},
                                                {7, "mad r{0}.x, r{0}.x, r{0}.x, l0.z"},
                                                {2, "mad r{0}, r{0}, cb0[1], cb0[2]"},
                                                {4, "mad r{0}, r{0}, r6, r7"},
                                                {5, "mad r{0}.x, r{0}.x, cb0[{1}].x, cb0[{1}].y"}};
  for (const char* chip : {"hd3870", "hd5870"})
    for (const auto& [registers, line] : shapes) {
      Compiled kernel(looped(8, times(60, repeat(registers, line))), chip);
      EXPECT_GE(kernel.slots[MULADD], 4.8 * kernel.bundles_with[MULADD]) << line << " on " << chip;
    }
}

TEST(IlPacking, ChainsWrittenOneAfterAnotherAreInterleaved) {
  Compiled kernel(looped(8, repeat(8, times(40, "mad r{0}.x, r{0}.x, cb0[1].x, cb0[1].y\n"))));
  EXPECT_LE(kernel.bundles_with[MULADD], 8 * 40 / 5 + 1);
}

TEST(IlPacking, DoubleAddsGoTwoToABundleAndOtherWorkBesideThem) {
  Compiled kernel(looped(5, times(3, repeat(4, "dadd r{0}.xy, r{0}.xy, r4.xy"))));
  EXPECT_EQ(kernel.bundles_with[ADD_64], 6);
  EXPECT_EQ(kernel.loop_bundles, 6 + 1);  // The count shares a bundle, and the test has its own.
}

// A 4 x 4 block of a double matrix product, two steps to a trip.
TEST(IlPacking, ABlockedDoubleProductTakesNoMoreThanAmdsCompilerDid) {
  std::string step;
  for (int k = 0; k < 2; ++k) {
    for (int t = 0; t < 4; ++t)
      step += fmt::format("sample_resource({})_sampler(0)_aoffimmi({},{},0) r{}, r20.{}\n", t / 2, t % 2, k, 10 + t,
                          t < 2 ? "xz" : "yz");
    for (int i = 0; i < 16; ++i)
      step += fmt::format("dmad r{0}.{1}, r{2}.{3}, r{4}.{1}, r{0}.{1}\n", i / 2, i % 2 ? "zw" : "xy", 10 + i / 8,
                          i / 4 % 2 ? "zw" : "xy", 12 + i / 2 % 2);
  }
  Compiled kernel(pixel("flr r20.xy, v0\nwhileloop\nadd r20.z, r20.z, cb0[0].x\nbreakc_relop(eq) r20.z, cb0[0].y\n" +
                        step + "endloop\nftoi r21, r20\n" +
                        repeat(8, "dadd r{0}.xy, r{0}, g[r21.x+{0}]\nmov g[r21.x+{0}], r{0}")));
  EXPECT_EQ(kernel.bundles_with[MULADD_64], 32);
  EXPECT_LE(kernel.loop_bundles, 35);
  EXPECT_LE(kernel.program.metadata.gprs, 22);
  EXPECT_EQ(kernel.cf_ops[CfOp::TEX], 1);
}

TEST(IlPacking, TheBaselineHasOneOperationToABundle) {
  const std::string text = pixel("add r0, v0.xyxy, cb0[0]\nmul o0, r0, r0.wzyx");
  const Statistics packed = Compiled(text).statistics, plain = Compiled(text, "hd3870", Packing::none).statistics;
  EXPECT_EQ(plain.bundles, plain.slots);
  EXPECT_EQ(packed.slots, plain.slots);
  EXPECT_EQ(packed.bundles, 2);
  EXPECT_EQ(packed.lower_bound, 2);
}

TEST(IlPacking, ALongClauseIsSplitWithNothingForwardedAcross) {
  for (const int length : {127, 128, 129}) {
    // Decoding checks that no clause starts by reading PV.
    Compiled kernel(pixel("mov r0, v0\n" + times(length, "mul r0.x, r0.x, r0.x\n") + "mov o0.x, r0.x"));
    EXPECT_NO_THROW(isa::check(kernel.program, config::built_in_chip("hd3870").target()));
    EXPECT_EQ(kernel.cf_ops[CfOp::ALU], length <= isa::alu_clause_slots ? 1 : 2);
  }
}

TEST(IlPasses, ModifiersAndCopiesCostNothing) {
  Compiled kernel(pixel("abs r1.x, v0.x\nmov r2.x, r1.x_neg(x)\nadd_x2 r3.x, r2.x, v0.y\nmov_sat o0.x, r3.x"));
  EXPECT_EQ(kernel.statistics.slots, 1);
}

TEST(IlPasses, ConstantsFoldButNeverAMultiplyAddOrATranscendental) {
  const std::string numbers = "dcl_literal l1, 1.5, 2.5, 3.5, 4.5\n";
  Compiled folded(
      pixel(numbers +
            "add r0, l1, l1\nftoi r0, r0\nimul r0, r0, l0\nif_logicalnz r0.x\nmov r0, v0\nendif\nudiv o0, r0, l0.w"));
  EXPECT_EQ(folded.statistics.slots, folded.statistics.copies);
  Compiled kept(
      pixel(numbers + "mad o0.x, l1.x, l1.y, l1.z\nsqrt_vec o0.y, l1.w\nmul r0.x, v0.x, v0.y\nadd o0.z, r0.x, v0.x"));
  EXPECT_THAT(kept.slots,
              testing::IsSupersetOf({std::pair<const isa::AluOp, int>{MULADD, 1}, {SQRT_IEEE, 1}, {MUL, 1}, {ADD, 1}}));
}

TEST(IlPasses, QuotientAndRemainderShareOneDivision) {
  EXPECT_EQ(Compiled(pixel("udiv o0.x, v0.x, v0.y\numod o0.y, v0.x, v0.y")).slots[RECIP_UINT], 1);
  EXPECT_EQ(Compiled(pixel("mov r0, l0\nudiv o0.x, v0.x, r0.w")).slots[RECIP_UINT], 0);
}

TEST(IlPasses, InvariantsLeaveLoopsAndShortIfsBecomeSelects) {
  Compiled kernel(
      looped(2, "rsq_vec r5.x, r1.x\nif_logicalnz r0.y\nadd r0.x, r0.x, r5.x\nelse\nmul r0.x, r0.x, r5.x\nendif\n"));
  EXPECT_EQ(kernel.slots[RECIPSQRT_IEEE], 1);
  EXPECT_EQ(kernel.loop_slots[RECIPSQRT_IEEE], 0);
  EXPECT_EQ(kernel.loop_slots[MOV], 0);
  EXPECT_EQ(kernel.cf_ops[CfOp::JUMP], 0);
}

// `body` leaves the owner in r1.x and the offset in r1.y, from the thread's id in r0.x.
bool waterfalls(const std::string& body, int threads = 64) {
  const Compiled kernel(compute(threads,
                                "dcl_lds_size_per_thread 8\ndcl_cb cb0[1]\ndcl_literal l1, 4, 63, 60, 62\n"
                                "mov r0, vTidInGrpFlat\nmov r1, l0.xxxx\n" +
                                    body + "\nlds_read_vec r2, r1.xy\nmov g[r0.x], r2"),
                        "hd4870");
  bool any = false;
  for (const isa::CfInstruction& cf : kernel.code.cf)
    for (const isa::FetchInstruction& fetch : cf.fetches) any |= fetch.waterfall;
  return any;
}

TEST(IlPasses, LdsReadsWaterfallOnlyWhereAQuadCouldConflict) {
  const std::string loop = "mov r3, cb0[0]\nwhileloop\nbreak_logicalz r3.x\niadd r3.x, r3.x, l0.y\n";
  const std::string read = "lds_read_vec r2, r1.xy\nmov g[r0.x], r2\n", reset = "endloop\nmov r1, l0.xxxx";
  for (const std::string& safe : std::vector<std::string>{
           "mov r1.x, r0.x", "iadd r1.x, r0.x, l0.y\niand r1.x, r1.x, l1.y", "ixor r1.x, r0.x, cb0[0].x",
           "mov r1.xy, r0.xx", "mov r1.xy, cb0[0]", "ushr r1.x, r0.x, l0.w", "iand r1.x, r0.x, l1.z",
           "mov r1.x, r0.x\n" + loop + read + "iadd r1.x, r1.x, l0.y\n" + reset})
    EXPECT_FALSE(waterfalls(safe)) << safe;
  for (const std::string& conflicting : std::vector<std::string>{
           "iadd r1.x, r0.x, r0.x", "ishl r1.x, r0.x, l0.z", "imul r1.x, r0.x, l1.x", "ishl r1.y, r0.x, l0.z",
           "ior r1.x, r0.x, l0.y\nmov r1.y, r0.x", "iand r1.x, r0.x, l1.w\nishl r1.y, r0.x, l0.z",
           "iadd r1.x, r0.x, l0.y\niand r1.x, r1.x, l1.z", "mov r1.x, g[r0.x].x",
           "if_logicalz r0.x\nmov g[0], r0\nmov r1.x, l1.x\nendif",
           "mov r1.x, r0.x\n" + loop + read + "iadd r1.x, r1.x, r0.x\n" + reset,
           "whileloop\niadd r1.x, r1.x, l1.x\nult r3.x, r0.x, r1.x\nbreak_logicalnz r3.x\nendloop"})
    EXPECT_TRUE(waterfalls(conflicting)) << conflicting;
  EXPECT_TRUE(waterfalls("mov r1.x, r0.x", 6));
}

TEST(IlText, TellingItFromAListingNeverThrows) {
  EXPECT_FALSE(is_il("\xFF\xFEil_ps_2_0"));
  EXPECT_TRUE(is_il("il_ps_2_0" + std::string(3 << 20, '\n')));
}

TEST(IlPasses, AnyPassCanBeDumped) {
  for (const std::string& pass : pass_names()) {
    std::string dump;
    compile(looped(2, "max r0, r0, r1\n"), {}, {.dump_after = pass, .dump = &dump});
    EXPECT_THAT(dump, testing::HasSubstr(pass == "bound" ? "bundles" : "MAX_DX10")) << pass;
  }
  EXPECT_THROW(compile(pixel(""), {}, {.dump_after = "parse"}), InputError);
}

TEST(IlPasses, MachineInstructionsRememberTheirLines) {
  Compiled kernel(pixel("sample_resource(0)_sampler(0) r0, v0\nfrc r0.x, r0.y\nmov o0, r0"));
  ASSERT_EQ(kernel.code.cf.size(), 3U);
  EXPECT_EQ(kernel.code.cf[0].fetches.at(0).line, 8U);
  const auto& slots = kernel.code.cf[1].bundles.at(0).slots;
  EXPECT_EQ(std::ranges::count_if(slots, [](const auto& alu) { return alu && alu->line == 9; }), 1);
  EXPECT_EQ(kernel.code.cf[2].line, 10U);
}

}  // namespace
}  // namespace vliw5::il
