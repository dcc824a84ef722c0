// Textures, fetch buffers, the global buffer, scratch and exports.
#include <fmt/core.h>

#include <cmath>

#include "tests/sim/exec/rig.hpp"

namespace vliw5::exec {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

Words floats(std::initializer_list<float> values) {
  Words words;
  for (const float value : values) words.push_back(f(value));
  return words;
}

Words texel(const Rig& rig, const std::string& gpr, int lane = 0) {
  return {rig[gpr + ".x"][lane], rig[gpr + ".y"][lane], rig[gpr + ".z"][lane], rig[gpr + ".w"][lane]};
}

TEST(Texture, CopiesBitsOfEveryWidthOnEveryTarget) {
  for_each_target([] {
    for (const uint8_t channels : {1, 2, 3, 4}) {
      Rig rig;
      const Words& out = rig.pixels(19, 11).output(0);
      rig.texture(0, {.width = 19, .height = 11, .channels = channels},
                  tabulate(19 * 11 * channels, [](uint32_t n) { return 0x7F800001 + n; }));
      rig.run("00 TEX:\n 0 SAMPLE R0, R0.xy0x, t0, s0 UNNORM(XYZW)\n01 EXP_DONE: PIX0, R0");
      EXPECT_EQ(out, tabulate(19 * 11 * 4, [&](uint32_t n) {
                  return n % 4 < channels ? 0x7F800001 + n / 4 * channels + n % 4 : n % 4 == 3 ? f(1) : 0;
                }));
    }
  });
}

TEST(Texture, ClampsWrapsAndFilters) {
  Rig rig;
  rig.texture(0, {.width = 4, .height = 2, .channels = 1}, floats({0, 10, 20, 30, 100, 110, 120, 130}));
  rig.bindings.samplers = {{1, {.addressing = isa::Addressing::wrap}},
                           {2, {.linear = true}},
                           {3, {.linear = true, .addressing = isa::Addressing::wrap}}};
  rig.set("R0.x", floats({-0.5, 1.75, 4, 1e30, NAN})).set("R0.y", floats({0.5, 1, 0.5, 0.5, 0.5})).run(R"(
      00 TEX:
         0 SAMPLE R1.x___, R0.xy00, t0, s0 UNNORM(XYZW)
         1 SAMPLE R1._x__, R0.xy00, t0, s1 UNNORM(XYZW)
         2 SAMPLE R1.__x_, R0.xy00, t0, s2 UNNORM(XYZW)
         3 SAMPLE R1.___x, R0.xy00, t0, s3 UNNORM(XYZW)
         4 SAMPLE R2.x01_, R0.yy00, t0, s0 XOFFSET(1.0) YOFFSET(-1.0))");
  EXPECT_EQ(rig["R1.x"], floats({0, 110, 30, 30, 0}));
  EXPECT_EQ(rig["R1.y"], floats({30, 110, 0, 0, 0}));
  EXPECT_EQ(rig["R1.z"], floats({0, 62.5, 30, 30, 0}));
  EXPECT_EQ(rig["R1.w"], floats({30, 62.5, 15, 0, 0}));
  EXPECT_EQ(texel(rig, "R2"), floats({30, 0, 1, 0}));
}

TEST(Texture, WidensNarrowChannels) {
  using enum ChannelFormat;
  const auto sample = [](ChannelFormat format, uint8_t channels) {
    Rig rig;
    rig.texture(0, {.width = 1, .channels = channels, .format = format}, {0xC000FF80, 0x7FFF0001});
    return texel(rig.run("00 TEX:\n 0 SAMPLE R1, R0, t0, s0"), "R1");
  };
  EXPECT_EQ(sample(unorm8, 3), floats({128.0F / 255, 1, 0, 1}));
  EXPECT_EQ(sample(snorm8, 4), floats({-1, -1.0F / 127, 0, -64.0F / 127}));
  EXPECT_THAT(sample(uint8, 2), ElementsAre(128, 255, 0, 1));
  EXPECT_THAT(sample(sint8, 1), ElementsAre(0U - 128, 0, 0, 1));
  EXPECT_EQ(sample(unorm16, 1), floats({65408.0F / 65535, 0, 0, 1}));
  EXPECT_EQ(sample(snorm16, 4), floats({-128.0F / 32767, -16384.0F / 32767, 1.0F / 32767, 1}));
  EXPECT_THAT(sample(uint16, 3), ElementsAre(0xFF80, 0xC000, 1, 1));
  EXPECT_THAT(sample(sint16, 2), ElementsAre(0U - 128, 0U - 16384, 0, 1));
  EXPECT_THAT(sample(float16, 3), ElementsAre(0xFFF00000, f(-2), f(0x1p-24), f(1)));
}

TEST(Texture, HasUpToThreeDimensions) {
  for (const std::string op :
       {"SAMPLE_L", "SAMPLE_LB", "SAMPLE_LZ", "SAMPLE_G", "SAMPLE_G_L", "SAMPLE_G_LB", "SAMPLE_G_LZ"}) {
    Rig rig("hd4870");
    rig.texture(0, {.width = 2, .height = 2, .depth = 2, .channels = 1}, floats({0, 1, 2, 3, 4, 5, 6, 7}));
    rig.bindings.samplers[1].linear = true;
    rig.set("R0.x", {f(0.75)})
        .set("R0.y", {f(0.5)})
        .run(fmt::format(R"(
        00 TEX:
           0 SET_GRADIENTS_H ____, R0, t0, s0
           1 SET_GRADIENTS_V ____, R0, t0, s0
           2 KEEP_GRADIENTS ____, R0, t0, s0
           3 SET_CUBEMAP_INDEX ____, R0, t0, s0
           4 {0} R1.x___, R0.x0x1, t0, s0
           5 {0} R1._x__, R0.xyy1, t0, s1)",
                         op));
    EXPECT_EQ(texel(rig, "R1"), floats({5, 4, 0, 0}));
  }
}

TEST(Texture, ComparesEachTexelBeforeItFilters) {
  // The reference is in w, or in z where w is a level or a bias.
  for (const std::string op : {"C", "C_LZ", "C_G", "C_G_LZ", "C_L", "C_LB", "C_G_L", "C_G_LB"}) {
    Rig rig("hd4870");
    rig.texture(0, {.width = 4, .channels = 1}, floats({1, 2, 3, 4}));
    rig.bindings.samplers[0] = {.linear = true, .comparison = isa::Comparison::less};
    rig.set("R0.x", {f(0.75)}).set("R0.y", {f(0.5), f(1), f(2)});
    const bool has_level = op.ends_with("_L") || op.ends_with("_LB");
    rig.run(fmt::format("00 TEX:\n 0 SAMPLE_{} R0.x___, R0.x0{}, t0, s0 UNNORM(XYZW)", op, has_level ? "y0" : "0y"));
    EXPECT_EQ((std::vector{rig["R0.x"][0], rig["R0.x"][1], rig["R0.x"][2]}), floats({1, 0.25, 0})) << op;
  }
  Rig rig("hd5870");
  rig.texture(0, {.width = 3, .height = 2, .channels = 1}, floats({1, 2, 3, 4, 5, 6}));
  rig.bindings.samplers[0].comparison = isa::Comparison::greater_equal;
  rig.set("R0.x", {f(1)}).set("R0.y", {1}).set("R0.w", {f(2)}).run(R"(
      00 TEX:
         0 GATHER4_C R2, R0.xx0w, t0, s0 UNNORM(XYZW)
         1 SET_TEXTURE_OFFSETS ____, R0.y000, t0, s0
         2 GATHER4_C_O R3, R0.xx0w, t0, s0 UNNORM(XYZW))");
  EXPECT_EQ(texel(rig, "R2"), floats({0, 0, 1, 1}));
  EXPECT_EQ(texel(rig, "R3"), floats({0, 0, 0, 1}));
}

TEST(Texture, LoadsGathersAndAnswersQueries) {
  Rig rig("hd5870");
  rig.texture(0, {.width = 3, .height = 2, .channels = 1}, {1, 2, 3, 4, 5, 6});
  rig.set("R0.x", {2, 3}).set("R0.y", {1}).set("R0.z", {f(1)}).set("R0.w", {f(1.25)}).run(R"(
      00 TEX:
         0 LD R1.xw__, R0.xy00, t0
         1 GATHER4 R2, R0.zz00, t0, s0 UNNORM(XYZW)
         2 SET_TEXTURE_OFFSETS ____, R0.y000, t0, s0
         3 GATHER4_O R3, R0.zz00, t0, s0 UNNORM(XYZW)
         4 GET_TEXTURE_RESINFO R4, R0, t0
         5 GET_NUMBER_OF_SAMPLES R1.___w, R0, t0
         6 GET_COMP_TEX_LOD R0._y__, R0, t0, s0)");
  EXPECT_THAT(texel(rig, "R1"), ElementsAre(6, f(1), 0, 1));
  EXPECT_THAT(texel(rig, "R1", 1), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(texel(rig, "R2"), ElementsAre(4, 5, 2, 1));
  EXPECT_THAT(texel(rig, "R3"), ElementsAre(5, 6, 3, 2));
  EXPECT_THAT(texel(rig, "R4"), ElementsAre(3, 2, 1, 1));
  EXPECT_THAT(rig["R0.y"], Each(0));
  EXPECT_EQ(rig.work.out_of_range, 1);

  rig.config = Rig("hd4870").config;
  rig.run("00 TEX:\n 0 FETCH4 R2, R0.zz00, t0, s0 UNNORM(XYZW)\n 1 GET_LERP R3, R0.wz00, t0, s0 UNNORM(XYZW)");
  EXPECT_THAT(texel(rig, "R2"), ElementsAre(4, 5, 2, 1));
  EXPECT_EQ(texel(rig, "R3"), floats({0.75, 0.5, 0, 0}));
}

TEST(Texture, ALoadStraysFromAnImageOfOneRowToo) {
  Rig rig;
  rig.texture(0, {.width = 1, .channels = 1}, {7});
  EXPECT_THAT(rig.set("R0.y", {~0U, 0, 1}).run("00 TEX:\n 0 LD R1, R0, t0")["R1.x"], ElementsAre(0, 7, 0));
}

TEST(Texture, GradientsAreDifferencesWithinAQuad) {
  Rig rig;
  const std::string listing = R"(
      00 ALU:
         0 x: MUL R1.x, R0.x, R0.y
      01 TEX:
         1 GET_GRADIENTS_H R2, R1, t0, s0
         2 GET_GRADIENTS_V R3, R1, t0, s0)";
  rig.pixels(3, 3).run(listing);
  EXPECT_EQ(rig["R2.x"], floats({0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 2.5, 2.5, 2.5}));
  EXPECT_EQ(rig["R3.x"], floats({0.5, 0.5, 2.5, 0.5, 0.5, 2.5, 0.5, 0.5, 2.5}));
  EXPECT_THAT(Rig("hd3870", {"pixel.order=rows"}).pixels(3, 3).failure(listing), HasSubstr("quads"));
}

TEST(Buffer, FetchesByFormatAndReadsZeroOutside) {
  for (const std::string clause : {"VTX", "VTX_TC", "VTX_ACK", "VTX_TC_ACK", "TEX_ACK"}) {
    Rig rig("hd4870");
    rig.buffer("fc0", {0x04030201, 0xFFFE0005, 3, 4, 5, 6});
    rig.set("R0.x", {0, 1, 0x10000000})
        .run(fmt::format(R"(
        00 {}:
           0 VFETCH R1, R0.x, fc0
           1 VFETCH R2, R0.x, fc0 FORMAT(32_FLOAT) OFFSET(8)
           2 VFETCH R3, R0.x, fc0 FORMAT(16_16) NUM_FORMAT(SCALED) FORMAT_COMP(SIGNED)
           3 VFETCH R4, R0.x, fc0 FORMAT(32) NUM_FORMAT(INT) ENDIAN_SWAP(8IN32))",
                         clause));
    EXPECT_THAT(texel(rig, "R1", 1), ElementsAre(5, 6, 0, 0));
    EXPECT_THAT(texel(rig, "R1", 2), Each(0));
    EXPECT_THAT(texel(rig, "R2", 1), ElementsAre(4, 0, 0, f(1)));
    EXPECT_EQ(texel(rig, "R3", 1), floats({5, -2, 0, 1}));
    EXPECT_THAT(texel(rig, "R4"), ElementsAre(0x01020304, 0, 0, 1));
    EXPECT_EQ(rig.work.out_of_range, 5);
  }
  Rig rig("hd5870");
  rig.buffer("fc2", Words(12));
  EXPECT_THAT(rig.run("00 TEX:\n 0 GET_BUFFER_RESINFO R1, R0.x, fc2")["R1.x"], Each(3));
}

TEST(Buffer, OneFetchCanReachSeveralBuffersOfASpace) {
  Rig rig("hd5870");
  rig.buffer("uav0", {1, 2});
  rig.buffer("uav11", {3, 4});
  rig.bindings.spaces["uav11"].parts.push_back({4096, rig.bindings.spaces["uav0"].parts[0].memory});
  rig.adjust = [](isa::Metadata& metadata) { metadata.fetch_buffers[153] = {"uav11", 4, 1}; };
  EXPECT_THAT(rig.set("R0.x", {1025, 0, 2, 1024}).run("00 TEX:\n 0 VFETCH R1.x___, R0.x, fc153")["R1.x"],
              ElementsAre(2, 3, 0, 1));
}

TEST(GlobalBuffer, IsIndexedInDwordsAndClampsAtItsEnd) {
  for (const auto& [chip, read] :
       {std::pair{"hd3870", "01 MEM_GLOBAL_READ_IND: R2, DWORD_PTR[1+R0.x], ELEM_SIZE(3)"},
        {"hd4870", "01 WAIT_ACK\n02 VTX:\n 0 MEM_SCATTER_READ_VF R2, DWORD_PTR[1+R0.x], ELEM_SIZE(3) UNCACHED"}}) {
    Rig rig(chip);
    const Words& g = rig.buffer("g", iota(10));
    rig.set("R0.x", {0, 7, 1000}).set("R1.x", {50, 51, 52}).set("R1.w", {60});
    rig.run(fmt::format("00 MEM_GLOBAL_WRITE_IND: DWORD_PTR[1+R0.x].x__w, R1, ELEM_SIZE(3)\n{}", read));
    EXPECT_THAT(g, ElementsAre(0, 50, 2, 3, 60, 5, 6, 7, 51, 9));
    EXPECT_THAT(texel(rig, "R2", 0), ElementsAre(50, 2, 3, 60));
    EXPECT_THAT(texel(rig, "R2", 1), ElementsAre(51, 9, 9, 9));
    EXPECT_THAT(texel(rig, "R2", 2), Each(9));
    EXPECT_EQ(rig.work.out_of_range, 4);
  }
}

TEST(Scratch, IsAPrivateArray) {
  for (const auto& [chip, read] :
       {std::pair{"hd2900xt", "01 MEM_SCRATCH_READ_IND: R3, VEC_PTR[0+R0.x], ARRAY_SIZE(1) ELEM_SIZE(3)"},
        {"hd5870", "01 TEX:\n 0 MEM_SCRATCH_READ_VF R3, VEC_PTR[0+R0.x], ARRAY_SIZE(1) ELEM_SIZE(3)"}}) {
    Rig rig(chip);
    rig.set("R0.x", {0, 1, 5}).set("R1.z", {10, 11, 12}).set("R2.z", {20, 21, 22});
    rig.run(fmt::format("00 MEM_SCRATCH_WRITE: VEC_PTR[0], R1, ELEM_SIZE(3) BURST_CNT(1)\n{}", read));
    EXPECT_THAT(rig["R3.z"], ElementsAre(10, 21, 22));
  }
  EXPECT_THAT(Rig().set("R0.x", {4}).failure("00 MEM_SCRATCH_WRITE_IND: VEC_PTR[0+R0.x], R1, ELEM_SIZE(3)"),
              HasSubstr("scratch element 4"));
}

TEST(Export, BurstsFillEightOutputs) {
  Rig rig;
  rig.pixels(1, 1);
  std::vector<const Words*> outputs;
  for (uint32_t i = 0; i < 8; ++i)
    outputs.push_back(&rig.set(fmt::format("R{}.z", i), {i}).output(static_cast<int>(i)));
  rig.run("00 EXP: PIX0, R0.z01_ BURST_CNT(6)\n01 EXP_DONE: PIX7, R7.z01_");
  for (uint32_t i = 0; i < 8; ++i) EXPECT_THAT(*outputs[i], ElementsAre(i, 0, f(1), 0xDEAD));
  EXPECT_THAT(rig.failure("00 EXP_DONE: PIX7, R0 BURST_CNT(1)"), HasSubstr("end at PIX7"));
}

}  // namespace
}  // namespace vliw5::exec
