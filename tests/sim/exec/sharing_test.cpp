// LDS, GDS, RATs, barriers, and the checker.
#include <fmt/core.h>

#include "tests/sim/exec/rig.hpp"

namespace vliw5::exec {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint32_t minus_2 = 0U - 2;

struct Update {
  std::string share, rat;  // The op's name in the LDS and GDS, and in a RAT.
  uint32_t old, first, second, result;
};

// clang-format off
const std::vector<Update> updates = {
    {"ADD", "ADD", 5, 3, 0, 8},                   {"SUB", "SUB", 5, 3, 0, 2},                 {"RSUB", "RSUB", 5, 3, 0, minus_2},
    {"INC", "INC_UINT", 5, 6, 0, 6},              {"INC", "INC_UINT", 5, 5, 0, 0},            {"DEC", "DEC_UINT", 5, 9, 0, 4},
    {"DEC", "DEC_UINT", 0, 9, 0, 9},              {"MIN_INT", "MIN_INT", 5, minus_2, 0, minus_2},
    {"MAX_INT", "MAX_INT", 5, minus_2, 0, 5},     {"MIN_UINT", "MIN_UINT", 5, minus_2, 0, 5},
    {"MAX_UINT", "MAX_UINT", 5, minus_2, 0, minus_2},
    {"AND", "AND", 5, 3, 0, 1},                   {"OR", "OR", 5, 3, 0, 7},                   {"XOR", "XOR", 5, 3, 0, 6},
    {"MSKOR", "MSKOR", 0xABCD, 0xFF, 0x12, 0xAB12}, {"XCHG", "XCHG", 5, 3, 0, 3},             {"", "XCHG_FDENORM", 5, 3, 0, 0},
    {"CMP_XCHG", "CMPXCHG_INT", 5, 5, 9, 9},      {"CMP_XCHG", "CMPXCHG_INT", 0, 0x80000000, 9, 0},
    {"CMP_XCHG_SPF", "CMPXCHG_FLT", 0, 0x80000000, 9, 9}, {"CMP_XCHG_SPF", "CMPXCHG_FLT", ~0U, ~0U, 9, ~0U},
    {"", "CMPXCHG_FDENORM", 5, 6, f(1), f(1)},    {"", "NOP", 5, 3, 0, 5},
};
// clang-format on

// Runs one op on Evergreen's LDS or GDS, with R1.x at byte 8. R2.xy gets its results, and R3.xy bytes 8 and `other`.
Rig share(bool global, const std::string& op, const Words& sources, uint32_t old, int offset = 0, uint32_t other = 12) {
  Rig rig("hd5870");
  rig.groups({1, 1, 1}, {1, 1, 1}).set("R1.x", {old}).set("R1.y", {8}).set("R1.z", {other});
  std::string operands;
  for (size_t i = 0; i < sources.size(); ++i) {
    rig.set(fmt::format("R4.{}", "xyz"[i]), {sources[i]});
    operands += fmt::format("{}R4.{}", i ? ", " : "", "xyz"[i]);
  }
  const bool returns = op.ends_with("_RET"), twice = returns && (op.find("2") != op.npos || op.find("REL") != op.npos);
  if (global)
    return std::move(rig.run(fmt::format(
        "00 GDS:\n 0 GDS_WRITE R1.yx0\n 1 GDS_{} {} R4.xyz OFFSET_GPR({})\n 2 GDS_READ2_RET R3.xy__, R1.yz0", op,
        returns ? "R2.xy__," : "", offset)));
  return std::move(rig.run(fmt::format(
      "0 x: LDS_WRITE R1.y, R1.x\n 1 x: LDS_{} {} OFFSET({})\n 2 x: {}\n y: {}\n 3 x: LDS_READ2_RET R1.y, R1.z\n"
      "4 x: MOV R3.x, QA.pop\n y: MOV R3.y, QB.pop",
      op, operands, offset, returns ? "MOV R2.x, QA.pop" : "NOP ____", twice ? "MOV R2.y, QB.pop" : "NOP ____")));
}

Words results(const Rig& rig) { return {rig["R2.x"][0], rig["R2.y"][0], rig["R3.x"][0], rig["R3.y"][0]}; }

TEST(DataShare, UpdatesWithAndWithoutReturn) {
  for (const bool global : {false, true})
    for (const auto& [name, rat, old, first, second, result] : updates) {
      if (name.empty()) continue;
      const Words sources = second ? Words{8, first, second} : Words{8, first};
      EXPECT_THAT(results(share(global, name + "_RET", sources, old)), ElementsAre(old, 0, result, 0)) << name;
      const std::string plain = name == "XCHG"            ? "WRITE"
                                : name.starts_with("CMP") ? "CMP_STORE" + name.substr(8)
                                                          : name;
      EXPECT_THAT(results(share(global, plain, sources, old)), ElementsAre(0, 0, result, 0)) << plain;
    }
}

TEST(DataShare, PairedAndNarrowAccesses) {
  constexpr uint32_t old = 0x8081F2F3;
  for (const bool global : {false, true}) {
    EXPECT_THAT(results(share(global, "WRITE_REL", {8, 1, 2}, old, 1)), ElementsAre(0, 0, 1, 2));
    EXPECT_THAT(results(share(global, "WRITE2", {8, 1, 2}, old, 1, 264)), ElementsAre(0, 0, 1, 2));
    EXPECT_THAT(results(share(global, "XCHG_REL_RET", {4, 1, 2}, old, 1, 4)), ElementsAre(0, old, 2, 1));
    EXPECT_THAT(results(share(global, "XCHG2_RET", {8, 1, 2}, old, 2, 520)), ElementsAre(old, 0, 1, 2));
    EXPECT_THAT(results(share(global, "READ_REL_RET", {0}, old, 2)), ElementsAre(0, old, old, 0));
    EXPECT_THAT(results(share(global, "READWRITE_RET", {8, 12, 7}, old)), ElementsAre(old, 0, old, 7));
    EXPECT_THAT(results(share(global, "BYTE_WRITE", {9, 0x1234}, old)), ElementsAre(0, 0, 0x808134F3, 0));
    EXPECT_THAT(results(share(global, "SHORT_WRITE", {10, 0x71234}, old)), ElementsAre(0, 0, 0x1234F2F3, 0));
    for (const auto& [op, address, value] : {std::tuple{"READ_RET", 8U, old},
                                             {"BYTE_READ_RET", 9, 0xFFFFFFF2},
                                             {"UBYTE_READ_RET", 11, 0x80},
                                             {"SHORT_READ_RET", 10, 0xFFFF8081},
                                             {"USHORT_READ_RET", 8, 0xF2F3},
                                             {"READ_RET", 0xFFFFFFFC, 0}})
      EXPECT_EQ(share(global, op, {address}, old)["R2.x"][0], value) << op;
  }
}

TEST(Lds, EachGroupHasItsOwnAndBarriersOrderIt) {
  Rig rig("hd5870", {"simd.count=2"});
  rig.groups({512, 1, 1}, {256, 1, 1}).options.check = true;
  rig.run(R"(
      0 x: LSHL_INT T0.x, R0.x, 2
        y: MULADD_UINT24 T0.y, R1.x, 256, R0.x
      1 x: LDS_WRITE T0.x, T0.y
        z: SUB_INT T0.z, 1020, T0.x
      2 x: GROUP_BARRIER
      3 x: LDS_READ_RET T0.z
      4 x: MOV R2.x, QA.pop
        y: MOV R2.y, ALU_SRC_LDS_DIRECT_A LITERALS(0x402000, 0)
      5 x: SET_LDS_SIZE 4, 0
      6 x: LDS_READ_RET 4
      7 z: MOV R2.z, QA.pop)");
  EXPECT_EQ(rig["R2.x"], tabulate(512, [](uint32_t n) { return n ^ 255; }));
  EXPECT_EQ(rig["R2.y"], iota(512));
  EXPECT_THAT(rig["R2.z"], Each(0));
  EXPECT_THAT(rig.findings, IsEmpty());
}

// AMD's OpenCL guide, 4.7. The figure is the busiest bank's accesses, summed over the two half-wavefronts.
// The host may read straight into the register that a later bundle pops to.
TEST(Lds, AReadChangesNoRegisterBeforeItsPop) {
  const auto after = [](const std::string& between) {
    Rig rig("hd5870");
    rig.groups({1, 1, 1}, {1, 1, 1}).set("R1.x", {7}).set("R1.y", {8}).set("R2.x", {3}).set("R1.z", {2});
    rig.run("0 x: LDS_WRITE R1.y, R1.x\n y: MOVA_INT ____, R1.z\n 1 x: LDS_READ_RET R1.y\n 2 x: " + between +
            "\n 3 x: MOV R2.x, QA.pop");
    return Words{rig["R2.x"][0], rig["R3.x"][0]};
  };
  EXPECT_THAT(after("MOV R3.x, 1"), ElementsAre(7, 1));
  EXPECT_THAT(after("MOV R3.x, R2.x"), ElementsAre(7, 3));
  EXPECT_THAT(after("MOV R3.x, QA"), ElementsAre(7, 7));
  EXPECT_THAT(after("MOV R2.x, 1"), ElementsAre(7, 0));
  EXPECT_THAT(after("MOV R3.x, R0[AR.x].x"), ElementsAre(7, 3));
  EXPECT_THAT(after("MOV R0[AR.x].x, 1"), ElementsAre(7, 0));
}

TEST(Lds, BankConflicts) {
  const auto cycles = [](const std::string& op, uint32_t stride) {
    Rig rig("hd5870");
    rig.groups({64, 1, 1}, {64, 1, 1}).set("R2.x", tabulate(64, [&](uint32_t n) { return n * stride; }));
    return rig.trace("x: " + op).front().lds_cycles.at(0);
  };
  EXPECT_EQ(cycles("LDS_READ_RET R2.x", 4), 2);
  EXPECT_EQ(cycles("LDS_READ_REL_RET R2.x OFFSET(1)", 8), 4);
  EXPECT_EQ(cycles("LDS_READ_REL_RET R2.x OFFSET(1)", 16), 8);
  EXPECT_EQ(cycles("LDS_READ_RET R2.x", 128), 64);
  EXPECT_EQ(cycles("LDS_READ_RET R2.x", 0), 2);
  EXPECT_EQ(cycles("LDS_ADD R2.x, 1", 0), 64);
}

TEST(Lds, MisuseIsALocatedFault) {
  Rig rig("hd5870");
  rig.groups({128, 1, 1}, {128, 1, 1});
  EXPECT_THAT(rig.failure("00 ALU:\n 0 x: LDS_READ_RET 0\n01 ALU:\n 1 x: MOV R0.x, QA.pop"),
              AllOf(HasSubstr("test.isa:4"), HasSubstr("empty LDS queue")));
  for (const std::string who : {"R0.x, 63", "64, R0.x"})
    EXPECT_THAT(
        rig.failure("00 ALU:\n 0 x: PRED_SETGT_INT ____, " + who + " UPDATE_EXEC_MASK\n01 ALU:\n 1 x: GROUP_BARRIER"),
        AllOf(HasSubstr("test.isa:4"), HasSubstr("can never complete")));
}

TEST(Lds, OnR700AThreadWritesItsOwnAreaAndReadsAny) {
  for (Rig rig : {Rig("hd4870"), Rig("hd3870", {"lds.kib=16"})}) {
    rig.groups({128, 1, 1}, {128, 1, 1}).set("R2.x", iota(128)).set("R2.y", tabulate(128, [](uint32_t n) {
                                                                      return 1000 + n;
                                                                    }));
    rig.set("R3.x", tabulate(128, [](uint32_t n) { return 127 - n; })).set("R3.y", tabulate(128, [](uint32_t n) {
                                                                             return (127 - n) / 4 * 8;
                                                                           }));
    rig.run(R"(
        00 TEX:
           0 LDS_WRITE (4) R2.xyzw, STRIDE(8) SIMD_REL
        01 ALU:
           1 x: GROUP_BARRIER
        02 TEX:
           2 LDS_READ R4, R3.xy OFFSET(4) WATERFALL
           3 LDS_READ R5, R3.xy OFFSET(4) BROADCAST
           4 LDS_READ R6, R3.xy OFFSET(4) FFT_PERMUTE
           5 LDS_READ R7, R3.xy OFFSET(5) WORD_SELECT)");
    EXPECT_EQ(rig["R4.x"], tabulate(128, [](uint32_t n) { return 127 - n; }));
    EXPECT_EQ(rig["R5.x"], tabulate(128, [](uint32_t n) { return n < 64 ? 127 : 63; }));
    EXPECT_EQ(rig["R6.z"], tabulate(128, [](uint32_t n) { return std::array{125 - n, 1126 - n, 0U, 0U}[n % 4]; }));
    EXPECT_EQ(rig["R7.w"], tabulate(128, [](uint32_t n) { return 1127 - n; }));
  }
}

TEST(SharedRegisters, AreCommonToASimdsWavefronts) {
  Rig rig("hd4870", {"simd.count=1"});
  rig.groups({192, 1, 1}, {64, 1, 1}).run("0 x: ADD_INT SR0.x, SR0.x, 1\n 1 x: MOV R2.x, PV.x");
  EXPECT_EQ(rig["R2.x"], tabulate(192, [](uint32_t n) { return n / 64 + 1; }));
}

TEST(Gds, AppendGivesEachLaneItsOwnIndex) {
  Rig rig("hd5870");
  const Words& counters = rig.buffer("gds", {7, 100});
  rig.groups({130, 1, 1}, {64, 1, 1})
      .set("R2.y", {1})
      .run("00 GDS:\n 0 GDS_ADD_RET R3.x___, R2.0y0 UAV(1) ALLOC_CONSUME");
  EXPECT_THAT(rig["R3.x"], testing::UnorderedElementsAreArray(tabulate(130, [](uint32_t n) { return 100 + n; })));
  EXPECT_THAT(counters, ElementsAre(7, 230));
}

TEST(Rat, AtomicsReturnThroughTheReturnBuffer) {
  for (const auto& [share_name, name, old, first, second, result] : updates)
    for (const std::string suffix : {"_RTN", ""}) {
      if (suffix.empty() && name.starts_with("XCHG")) continue;
      Rig rig("hd5870");
      const Words& uav = rig.buffer("uav1", {0, old});
      rig.adjust = [](isa::Metadata& metadata) { metadata.fetch_buffers[0] = {"return1", 4, 1, false}; };
      rig.groups({1, 1, 1}, {1, 1, 1})
          .set("R2.x", {second ? second : first})
          .set("R2.y", {77})
          .set("R2.w", {first})
          .set("R3.x", {1});
      rig.run(
          fmt::format("00 MEM_RAT_{}{}_ACK: RAT(1)[R3], R2 MARK\n01 WAIT_ACK\n02 TEX:\n 0 VFETCH R4.x___, R2.y, fc0",
                      name, suffix));
      EXPECT_THAT(uav, ElementsAre(0, result)) << name;
      EXPECT_EQ(rig["R4.x"][0], suffix.empty() ? 0 : old) << name;
    }
}

TEST(Rat, StoresRawTypedAndNarrow) {
  Rig rig("hd5870");
  const Words &raw = rig.buffer("uav0", Words(5, 9)), &volume = rig.buffer("uav1", Words(8)),
              &bytes = rig.buffer("uav2", Words(1));
  rig.bindings.typed_uavs[1] = {rig.bindings.spaces["uav1"].parts[0].memory, 2, 2, 2, 1};
  rig.bindings.typed_uavs[2] = {rig.bindings.spaces["uav2"].parts[0].memory, 4, 1, 1, 1, ChannelFormat::uint8};
  rig.groups({3, 1, 1}, {3, 1, 1})
      .set("R2.x", {0x101, 0x102, 0x103})
      .set("R4.x", {1, 2, 0x103})
      .set("R3.x", {1, 0, 1})
      .set("R3.y", {0, 1, 2})
      .set("R3.z", {1});
  rig.run(R"(
      00 MEM_RAT_CACHELESS_STORE_RAW: RAT(0)[R0].x___, R2
      01 MEM_RAT_STORE_RAW_FDENORM: RAT(0)[R3].___w, R2
      02 MEM_RAT_STORE_TYPED: RAT(1)[R3], R2
      03 MEM_RAT_STORE_TYPED: RAT(2)[R0], R4)");
  EXPECT_THAT(raw, ElementsAre(0x101, 0x102, 0x103, 0, 0));
  EXPECT_THAT(volume, ElementsAre(0, 0, 0, 0, 0, 0x101, 0x102, 0));
  EXPECT_THAT(bytes, ElementsAre(0xFF0201));  // An integer saturates, as OpenCL asks of write_imageui.
  EXPECT_EQ(rig.work.out_of_range, 1);
}

TEST(Checker, ReportsUnwrittenReadsAndRacesWithTheirLines) {
  Rig rig("hd5870");
  rig.groups({128, 1, 1}, {128, 1, 1}).options.check = true;
  rig.run("0 x: MOV R2.x, R3.y\n 1 x: LDS_READ_RET 64\n 2 x: LDS_WRITE 0, QA.pop\n 3 x: MOV R2.x, T1.z");
  EXPECT_THAT(
      rig.findings,
      ElementsAre(
          HasSubstr("test.isa:1: lane 0 reads R3.y, which was never written"),
          HasSubstr("test.isa:2: lane 0 reads LDS byte 64, which was never written"),
          HasSubstr("test.isa:4: lane 0 reads R126.z"),
          HasSubstr("test.isa:3: race: lane 0 writes LDS byte 0, which wavefront 0 of the group writes on line 3")));
}

}  // namespace
}  // namespace vliw5::exec
