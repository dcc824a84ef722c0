#include <gmock/gmock.h>

#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "support/errors.hpp"
#include "support/json.hpp"

namespace vliw5::config {
namespace {

using testing::HasSubstr;

Config chip(const char* name, const std::vector<std::string>& settings = {}) {
  return with_settings(load_chip(name), settings);
}

template <class F>
std::string refusal(F action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal(const char* name, const std::vector<std::string>& settings) {
  return refusal([&] { chip(name, settings); });
}

TEST(Chips, HaveThePublishedPeaks) {
  struct Peak {
    const char* name;
    double gflops, gb_per_s;
  };
  for (const Peak& peak :
       {Peak{"r600", 475, 105.6}, {"hd3850", 428, 53},    {"RV670", 496, 72},      {"firestream9170", 512, 51.2},
        {"hd4850", 1000, 63.6},   {"rv770", 1200, 115.2}, {"juniper", 1360, 76.8}, {"cypress", 2720, 153.6},
        {"hd6950", 2253, 160},    {"cayman", 2703, 176},  {"rv610", 52, 8},        {"rv630", 192, 22.4},
        {"rv710", 96, 6.4},       {"rv730", 480, 32},     {"rv740", 960, 51.2},    {"cedar", 104, 12.8},
        {"redwood", 620, 64},     {"hd5850", 2088, 128},  {"turks", 768, 64},      {"barts", 2016, 134.4},
        {"hd6450", 200, 12.8}}) {
    const Config c = chip(peak.name);
    EXPECT_NEAR(c.simd.count * c.simd.units * 2 * c.simd.slots * c.clock.engine_mhz / 1e3, peak.gflops, 0.6)
        << peak.name;
    EXPECT_NEAR(c.peak_dram_gb_per_s(), peak.gb_per_s, 0.06) << peak.name;
  }
  EXPECT_EQ(chips().size(), 21);
}

TEST(Chips, GiveEveryValueABasisAndEveryGuessARange) {
  for (const Chip& each : chips()) {
    const Config& c = built_in_chip(each.name);
    for (const Parameter* declared : parameters()) {
      const Parameter& row = *declared;
      const Origin& from = origin(c, row);
      EXPECT_NE(from.source, "") << row.key;
      const bool guess = from.basis == Basis::assumed || from.basis == Basis::fitted;
      ASSERT_EQ(from.plausible.size(), guess ? 2 : 0) << row.key;
      if (guess && row.kind != Parameter::Kind::choice) {
        EXPECT_TRUE(from.plausible[0] <= row.get(c) && row.get(c) <= from.plausible[1]) << row.key;
      }
    }
  }
  EXPECT_EQ(origin(chip("hd3870", {"simd.count=8"}), parameter("simd.count")).basis, Basis::user);
}

TEST(Chips, TheWidthAndTheEncodingBringEachOtherAlong) {
  const Config narrowed = chip("hd5870", {"isa.generation=cayman"});
  EXPECT_EQ(narrowed.simd.slots, 4);
  EXPECT_FALSE(narrowed.simd.t_slot);
  EXPECT_EQ(chip("hd6970", {"simd.slots=3"}).isa.generation, isa::Generation::cayman);
  EXPECT_EQ(chip("hd6970", {"simd.slots=5"}).isa.generation, isa::Generation::evergreen);
  EXPECT_EQ(chip("hd6970", {"simd.t_slot=true"}).isa.generation, isa::Generation::evergreen);
  EXPECT_THROW(chip("hd5870", {"isa.generation=cayman", "simd.slots=5"}), InputError);
  EXPECT_THROW(chip("hd6970", {"fp64.issue=t-unit"}), InputError);
}

TEST(Chips, SurviveTomlAndJsonInEveryGeneration) {
  for (const Chip& each : chips()) {
    for (const std::string generation : {"r600", "r700", "evergreen", "cayman"}) {
      const Config c = chip(each.name.c_str(), {"isa.generation=" + generation, "clock.engine_mhz=700.1"});
      EXPECT_TRUE(from_toml(to_toml(c), "c.toml") == c) << each.name << generation;
      EXPECT_TRUE(from_json("{\"config\":" + to_json(to_record(c)) + "}", "r.json") == c) << each.name << generation;
    }
  }
}

TEST(Settings, BringAlongWhatTheyImply) {
  const isa::Target target = chip("hd3870", {" LDS.kib = 16 "}).target();
  EXPECT_EQ(target.lds, isa::LdsKind::owned);
  EXPECT_EQ(target.generation, isa::Generation::r600);
  EXPECT_TRUE(target.compute);
  EXPECT_EQ(chip("cypress", {"simd.count=1"}).simd.engines, 1);
  EXPECT_EQ(chip("hd4870", {"isa.generation=evergreen"}).lds.banks, 32);
}

TEST(Settings, AreRefusedWithTheReason) {
  EXPECT_THAT(refusal("hd3780", {}), HasSubstr("did you mean 'hd38"));
  EXPECT_THAT(refusal("hd3870", {"simd.cuont=2"}), HasSubstr("did you mean 'simd.count'"));
  EXPECT_THAT(refusal("hd3870", {"simd.scheduler=gredy"}), HasSubstr("did you mean 'greedy'"));
  for (const std::string value : {"0", "129", "2.5", "nan", "", "4x", "1e99"}) {
    EXPECT_THAT(refusal("hd3870", {"simd.count=" + value}), HasSubstr("an integer from 1 to 128"));
  }
  EXPECT_THAT(refusal("cypress", {"lds.banks=24"}), HasSubstr("a power of two"));
  EXPECT_THAT(refusal("hd3870", {"simd.count"}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(refusal("hd3870", {"lds.banks=8"}), HasSubstr("needs an LDS"));
  EXPECT_THAT(refusal("hd3870", {"lds.kib=16", "isa.compute=false"}), HasSubstr("needs compute mode"));
  EXPECT_THAT(refusal("hd3870", {"l1.kib=1", "l1.ways=32"}), HasSubstr("too few for a set"));
}

TEST(Settings, WithoutEffectAreRefusedButStoredChipsKeepThem) {
  const std::vector<std::vector<std::string>> idle = {{"write.conflict_cycles=7"},
                                                      {"isa.doubles=false", "fp64.rules.mine.multiply.latency=9"},
                                                      {"simd.count=1", "texture.shared=true"},
                                                      {"l1.kib=0", "l2.kib=0", "vertex.kib=0", "cache.warm=true"},
                                                      {"l1.ways=1", "l1.replacement=fifo"},
                                                      {"l2.ways=1", "l2.replacement=fifo"},
                                                      {"dram.channels=1", "l2.per_channel=false"},
                                                      {"dram.channels=1", "dram.banks=1", "dram.interleave_bytes=512"}};
  for (const auto& settings : idle) EXPECT_THAT(refusal("hd4870", settings), HasSubstr("no effect")) << settings.back();
  const Config stored = from_toml("base = 'hd3870'\n[write]\nconflict_cycles = 7", "c.toml");
  EXPECT_EQ(stored.write.conflict_cycles, 7);
  EXPECT_TRUE(from_json("{\"config\":" + to_json(to_record(stored)) + "}", "r.json") == stored);
}

TEST(ChipFiles, OfVersionOneStillOpen) {
  Config expected = chip("hd3870", {"simd.count=8", "simd.scheduler=greedy", "lds.kib=16"});
  expected.name = "wide RV670";
  EXPECT_TRUE(load_chip(KEPT_CHIP_FILE) == expected);
}

TEST(ChipFiles, ReadAsPeopleSaveThem) {
  const Config c = from_toml(
      "\xEF\xBB\xBF"
      "base = 'Cypress' # caf\xE9\r\n[SIMD]\r\n\tcount\xC2\xA0= 6",
      "c.toml");
  EXPECT_TRUE(c == chip("hd5870", {"simd.count=6"}));
}

TEST(ChipFiles, LocateTheirErrors) {
  EXPECT_THAT(refusal([] { from_toml("[simd]\ncuont = 3", "c.toml"); }), HasSubstr("c.toml:2:1: unknown setting"));
  EXPECT_THAT(refusal([] { from_toml("[simd\n", "c.toml"); }), HasSubstr("c.toml:1:"));
  EXPECT_THAT(refusal([] { from_toml("format_version = 2", "c.toml"); }), HasSubstr("version 1, not 2"));
  EXPECT_THAT(refusal([] { from_json("{}", "r.json"); }), HasSubstr("r.json: this is not a result"));
  EXPECT_THAT(refusal("missing.toml", {}), HasSubstr("missing.toml"));
}

}  // namespace
}  // namespace vliw5::config
