// How tight scalar code is, as a front end writes it.
#include <gmock/gmock.h>

#include "tests/frontend_il/compiled.hpp"
#include "tests/frontend_il/kernels.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using isa::CfOp;

// lN is (N, 4N, 64N). r0.x is the thread's place, UAV 0 is for writing and UAV 1 for reading.
Compiled scalar(const std::string& body, const char* chip = "hd5870") {
  std::string text =
      "il_cs_2_0\ndcl_max_thread_per_group 256\ndcl_raw_uav_id(0)\ndcl_raw_uav_id(1)\ndcl_lds_id(0) 1024\n"
      "dcl_cb cb0[4]\n";
  for (int n = 0; n < 256; ++n) text += fmt::format("dcl_literal l{0}, {0}, {1}, {2}, 0\n", n, 4 * n, 64 * n);
  return Compiled(text + "ishl r0.x, vTidInGrp.x, l4.x\n" + body + "\nend\n", chip);
}

std::string in_loop(const std::string& body) {
  return "whileloop\niadd r1.y, r0.x, cb0[0].y\n" + body +
         "iadd r1.x, r1.x, l1.x\nilt r1.z, r1.x, cb0[0].x\nif_logicalz r1.z\nbreak\nendif\nmov r0.x, r1.y\nendloop\n";
}

std::string load(int to, int place) {
  return fmt::format("iadd r2.x, r0.x, l{}.z\nuav_raw_load_id(1) r{}, r2.x\n", place, to);
}

std::string store(int from, int place) {
  return fmt::format("iadd r2.x, r0.x, l{}.z\nuav_raw_store_id(0) mem.x, r2.x, r{}.x\n", place, from);
}

// Each fetch feeds chains of eight operations, one for each sum.
TEST(ScalarCode, ManyFetchesLeaveRoomToFillTheSlots) {
  for (const auto& [sums, fetches] : {std::pair(1, 128), {4, 128}, {8, 64}, {16, 16}}) {
    std::string body, stores;
    for (int f = 0; f < fetches; ++f) {
      body += load(3, f);
      for (int s = 0; s < sums; ++s)
        body += fmt::format("add r4.x, r3.x, l{}.x\n", s) + repeat(2, "mad r4.x, r4.x, r4.x, r3.y") +
                repeat(2, "mad r4.x, r4.x, r3.z, r4.x\nmul r4.x, r4.x, r3.w") +
                fmt::format("add r{0}.x, r{0}.x, r4.x\n", 10 + s);
    }
    for (int s = 0; s < sums; ++s) stores += store(10 + s, s);
    EXPECT_LE(scalar(in_loop(body) + stores).loop_bundles, 1.15 * sums * fetches * 8 / 5) << sums << " x " << fetches;
  }
}

TEST(ScalarCode, SumsThatAreStoredOneByOneStillUseEveryChannel) {
  std::string body, stores;
  for (int i = 0; i < 16; ++i) body += load(100 + i, i);
  for (int i = 0; i < 64; ++i) {
    body += fmt::format("mad r{0}.x, r{1}.x, r{2}.x, r{0}.x\n", 10 + i, 100 + i / 8, 108 + i % 8);
    stores += store(10 + i, i);
  }
  Compiled kernel = scalar(in_loop(body) + stores);
  EXPECT_LE(kernel.program.metadata.gprs, 31);  // Two groups.
  EXPECT_EQ(kernel.statistics.spilled_values, 0);
  EXPECT_LE(kernel.loop_bundles, 16);
  EXPECT_EQ(kernel.cf_ops[CfOp::TEX], 1);
}

// Sums of three channels, stored with a zero in the fourth.
Compiled vector_sums(int sums) {
  return scalar(in_loop(load(3, 0) + repeat(sums, "mad r1{0:02}.xyz_, r3, l{1}.x, r1{0:02}")) +
                repeat(sums, "mov g[r1.x+{0}], r1{0:02}"));
}

TEST(ScalarCode, TheBoundCountsTheMovesThatStartALoopAndThatFillItsStores) {
  // Five more sums take 15 multiply-adds and 15 moves to start, and five moves for the zeros beside them.
  EXPECT_EQ(vector_sums(20).statistics.lower_bound - vector_sums(15).statistics.lower_bound, 7);
}

// What eight more steps add to the bound. Each is an operation that stands apart, and one of a chain.
int bound_of_eight_steps(const std::string& step, const char* chip) {
  const auto bound = [&](int steps) {
    return scalar(load(3, 0) + repeat(steps, step) + "uav_raw_store_id(0) mem, r0.x, r3", chip).statistics.lower_bound;
  };
  return bound(16) - bound(8);
}

TEST(ScalarCode, TheBoundKnowsWhatCannotShareABundle) {
  const std::string product = "imul r4.x, r3.y, l2{0:02}.x\nixor r3.x, r3.x, r4.x";
  EXPECT_EQ(bound_of_eight_steps(product, "hd5870"), 8);
  EXPECT_EQ(bound_of_eight_steps(product, "hd6970"), 16);  // A multiply takes all four slots.
  EXPECT_EQ(bound_of_eight_steps("dmul r3.zw, r3.zwzw, cb0[0].xyxy\ndadd r3.xy, r3.xy, cb0[1].xy", "hd5870"), 16);
}

TEST(ScalarCode, TheBoundKnowsThatScalarStoresReadChannelX) {
  const std::string step = "ixor r4.x, r3.y, l{1}.z\nmov g[r0.x+{0}].x, r4.x";
  EXPECT_EQ(bound_of_eight_steps(step, "hd5870"), 4);
  EXPECT_EQ(bound_of_eight_steps(step, "hd6970"), 8);
}

// With so much LDS, registers cost no wavefronts.
TEST(ScalarCode, TheFetchesOfAColumnShareTheRegistersThatHoldItsX) {
  const Compiled kernel =
      scalar("dcl_lds_id(1) 15360\ndcl_resource_id(0)_type(2d,unnorm)\n" +
             in_loop(repeat(64,
                            "mov r2.x, vTidInGrp.x\niadd r2.y, r1.x, l{1}.x\nload_resource(0) r4, r2.xy00\n"
                            "iadd r5.x, r3.x, r4.x\nmov r3.xyz, r3.yzw\nmov r3.w, r5.x")) +
             "mov g[0], r3");
  EXPECT_LE(kernel.statistics.copies, 16);
  EXPECT_LE(kernel.loop_bundles, 30);  // The adds fill 26, and a copy for each fetch would make that 39.
  EXPECT_EQ(kernel.cf_ops.at(CfOp::TEX), 4);
}

TEST(ScalarCode, AConstantStoredWithALoopsResultsIsSetBeforeTheLoop) {
  const Compiled kernel = vector_sums(6);  // The constants then cost no wavefronts.
  const auto end = std::ranges::find(kernel.code.cf, CfOp::LOOP_END, &isa::CfInstruction::op);
  ASSERT_TRUE(end != kernel.code.cf.end());
  for (auto after = end; after != kernel.code.cf.end(); ++after) EXPECT_LE(after->bundles.size(), 1U);
}

// Each set of three would take a register of its own, and there are only 62.
TEST(ScalarCode, FetchedValuesFillTheHolesBesideSumsRatherThanSpill) {
  std::string loads;
  for (int i = 0; i < 32; ++i) loads += load(200 + i, i);
  const Compiled kernel = scalar(loads + in_loop(load(3, 0) + repeat(32, "mad r1{0:02}.xyz_, r3, r2{0:02}, r1{0:02}")) +
                                 repeat(32, "mov g[r1.x+{0}], r1{0:02}"));
  EXPECT_EQ(kernel.statistics.spilled_values, 0);
}

TEST(ScalarCode, LoadsThatAllComeFirstSinkToTheirUsesRatherThanSpill) {
  std::string loads, sum;
  for (int i = 0; i < 128; ++i) {
    loads += load(10 + i, i);
    sum += fmt::format("add r3, r3, r{}\n", 10 + i);
  }
  EXPECT_EQ(scalar(loads + sum + "uav_raw_store_id(0) mem, r0.x, r3").statistics.spilled_values, 0);
}

TEST(ScalarCode, ALoopThatTestsAtItsEndIsOneAluClauseWithNoCopies) {
  Compiled kernel = scalar(in_loop("ixor r3.x, r3.x, r1.x\nimul r3.x, r3.x, r0.x\n") + "mov g[0].x, r3.x");
  const auto start = std::ranges::find(kernel.code.cf, CfOp::LOOP_START_DX10, &isa::CfInstruction::op);
  ASSERT_GE(kernel.code.cf.end() - start, 3);
  EXPECT_EQ(start[1].op, CfOp::ALU_BREAK);
  EXPECT_EQ(start[2].op, CfOp::LOOP_END);
  EXPECT_EQ(kernel.loop_slots[MOV], 0);
}

TEST(ScalarCode, AnAddressThatStepsEvenlyNeedsNoMultiply) {
  Compiled kernel = scalar(in_loop("imul r2.x, r1.x, cb0[1].x\nishl r2.x, r2.x, l2.x\nlds_load_id(0) r4.x, r2.x\n"
                                   "add r3.x, r3.x, r4.x\n") +
                           "mov g[0].x, r3.x");
  EXPECT_EQ(kernel.loop_slots[MULLO_INT] + kernel.loop_slots[LSHL_INT], 0);
}

TEST(ScalarCode, NeighboursShareOneAddress) {
  Compiled kernel = scalar(repeat(8,
                                  "iadd r2.x, vTidInGrp.x, l{0}.x\niadd r2.x, r2.x, cb0[0].x\nishl r2.x, r2.x, l4.x\n"
                                  "iadd r2.x, r2.x, cb0[0].y\nuav_raw_load_id(1) r4, r2.x\nadd r3.x, r3.x, r4.x") +
                           "uav_raw_store_id(0) mem.x, l0.x, r3.x");
  EXPECT_EQ(kernel.slots[ADD_INT] + kernel.slots[LSHL_INT], 3);
  EXPECT_EQ(kernel.cf_ops[CfOp::TEX], 1);
}

TEST(ScalarCode, UpdatesOfDifferentPlacesLoadTogetherAndWaitForNothing) {
  Compiled kernel = scalar(repeat(8,
                                  "iadd r2.x, r0.x, l{0}.z\nuav_raw_load_id(0) r3, r2.x\nadd r3.x, r3.x, r3.x\n"
                                  "uav_raw_store_id(0) mem.x, r2.x, r3.x"));
  EXPECT_EQ(kernel.cf_ops[CfOp::TEX], 1);
  EXPECT_EQ(kernel.cf_ops[CfOp::WAIT_ACK], 0);
}

TEST(ScalarCode, LdsAccessesGoInPairs) {
  Compiled kernel =
      scalar(repeat(4, "iadd r2.x, r0.x, l{0}.y\nlds_store_id(0) r2.x, cb0[{0}].x") + "fence_threads_lds\n" +
             repeat(4, "ixor r2.x, r0.x, l{0}.z\nlds_load_id(0) r4.x, r2.x\nadd r3.x, r3.x, r4.x") + store(3, 0));
  EXPECT_EQ(kernel.slots[LDS_WRITE_REL], 2);
  EXPECT_EQ(kernel.slots[LDS_READ2_RET], 2);
}

TEST(ScalarCode, SmallProductsAndFieldsTakeOneSlot) {
  Compiled kernel = scalar(
      "ushr r3.x, cb0[0].x, l8.x\niand r3.x, r3.x, l255.x\nimul r3.x, r3.x, vTidInGrp.y\niadd r3.x, r3.x, cb0[0].y\n" +
      store(3, 0));
  EXPECT_EQ(kernel.slots[BFE_UINT], 1);
  EXPECT_EQ(kernel.slots[MULADD_UINT24], 1);
  EXPECT_EQ(kernel.slots[MULLO_INT], 0);
}

TEST(ScalarCode, AFlagBecomesThePredicateThatSetIt) {
  Compiled kernel = scalar(
      "ilt r3.x, r0.x, cb0[0].x\nif_logicalnz r3.x\nmov r4.x, l3.x\nelse\nmov r4.x, l5.x\nendif\n"
      "ieq r5.x, r4.x, l3.x\nif_logicalnz r5.x\n" +
      store(0, 0) + "endif");
  EXPECT_EQ(kernel.slots[PRED_SETGT_INT], 1);
  EXPECT_EQ(kernel.slots[CNDE_INT] + kernel.slots[SETGT_INT], 0);
}

TEST(ScalarCode, AnElseOfCopiesTakesNoClause) {
  Compiled kernel = scalar("if_logicalnz r0.x\n" + load(3, 0) + "else\nmov r3.x, l7.x\nendif\n" + store(3, 0));
  EXPECT_EQ(kernel.cf_ops[CfOp::ELSE], 0);
}

}  // namespace
}  // namespace vliw5::il
