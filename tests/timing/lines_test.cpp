// Which lines of memory an access touches, and where they lie.
#include "sim/timing/core/lines.hpp"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <random>
#include <set>

#include "sim/timing/divisor.hpp"
#include "sim/timing/layout.hpp"
#include "tests/timing/rig.hpp"

namespace vliw5::timing {
namespace {

// Calls `check` on each vector target of the host.
template <class Check>
void on_each_target(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Lines, OfABufferAreThoseThatActiveLanesTouch) {
  on_each_target([] {
    const config::Config config = chip("hd5870");
    Coalescer coalescer(config);
    std::mt19937_64 random(1);
    for (uint32_t trial = 0; trial < 200; ++trial) {
      const uint64_t more_lanes = random();
      exec::Access access{.lanes = random() | more_lanes, .bytes_per_lane = 4U << trial % 3};
      std::set<uint32_t> expected, found;
      for (int lane = 0; lane < 64; ++lane) {
        const uint32_t address = access.x[lane] = random() % (1 + 8 * trial) * 4;
        if (access.lanes >> lane & 1) expected.insert({address / 64, (address + access.bytes_per_lane - 1) / 64});
      }
      std::vector<Line> lines;
      coalescer.append(access, 6, lines);
      int lanes = 0;
      for (const Line& line : lines) {
        EXPECT_TRUE(found.insert(line.number).second);
        lanes += static_cast<int>(line.lanes);
      }
      EXPECT_EQ(found, expected);
      EXPECT_EQ(lanes, std::popcount(access.lanes));
    }
  });
}

TEST(Lines, AreTheSameWhetherOrNotTheirPatternHasBeenSeen) {
  const config::Config config = chip("hd5870");
  Coalescer used(config);
  std::mt19937 random(2);
  for (int trial = 0; trial < 3000; ++trial) {
    exec::Access access{.lanes = ~uint64_t{0} << random() % 3, .bytes_per_lane = 4};
    const uint32_t base = random() % 64 * 16, stride = 4 << random() % 6;
    for (uint32_t lane = 0; lane < 64; ++lane) access.x[lane] = base + lane * stride;
    if (trial % 2 == 0) access.x[random() % 64] += 4096;
    std::vector<Line> remembered, fresh;
    EXPECT_EQ(used.append(access, 6, remembered), Coalescer(config).append(access, 6, fresh));
    ASSERT_EQ(remembered, fresh) << trial;
  }
}

// Few shapes come again and again, each time in another place.
void expect_moved_texels_to_touch_the_lines_of_new_ones(const config::Config& config, int line_shift) {
  Coalescer used(config);
  std::mt19937 random(4);
  for (int trial = 0; trial < 400; ++trial) {
    exec::Image image{{}, 1024, 512};
    image.channels = 1 << random() % 3;
    image.format = trial % 4 == 0 ? exec::ChannelFormat::uint8 : exec::ChannelFormat::bits32;
    image.memory.address = trial % 8 == 1 ? 4096 + 32 : 4096;
    exec::Access access{.lanes = ~uint64_t{0} << trial % 2, .bytes_per_lane = image.texel_bytes(), .image = &image};
    const uint32_t left = random() % 64 * 8 + trial % 2, top = random() % 32 * 8, stride = 1 + random() % 2 * 4;
    for (uint32_t lane = 0; lane < 64; ++lane) {
      access.x[lane] = left + lane % 8 * stride;
      access.y[lane] = top + lane / 8;
    }
    std::vector<Line> remembered, fresh;
    EXPECT_EQ(used.append(access, line_shift, remembered), Coalescer(config).append(access, line_shift, fresh));
    ASSERT_EQ(remembered, fresh) << trial;
  }
}

TEST(Lines, OfAnImageAreTheSameWhetherOrNotTheirPatternHasBeenSeen) {
  on_each_target([] {
    for (const char* banks : {"l1.banks=0", "l1.banks=2", "l1.banks=3", "l1.banks=4", "l1.banks=8"})
      for (const int line_shift : {4, 6, 9})
        expect_moved_texels_to_touch_the_lines_of_new_ones(chip("hd5870", {banks}), line_shift);
  });
}

TEST(Divisor, IsExact) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100000; ++trial) {
    const uint32_t by = 1 + (random() >> (2 + random() % 30)), multiple = (random() >> 1) / by * by;
    for (const uint32_t number : {multiple, multiple + by - 1}) {
      ASSERT_EQ(Divisor(by).quotient(number), number / by);
      ASSERT_EQ(Divisor(by).remainder(number), number % by);
    }
  }
}

void expect_squares_in_places_of_their_own(const config::Config& config) {
  const exec::Image image{{}, 200, 136, 1, 1};
  on_each_target([&] {
    Coalescer coalescer(config);
    std::set<uint32_t> seen;
    for (uint32_t tile = 0; tile < 25 * 17; ++tile) {
      exec::Access access{.lanes = ~uint64_t{0}, .bytes_per_lane = 4, .image = &image};
      for (uint32_t lane = 0; lane < 64; ++lane) {
        access.x[lane] = tile % 25 * 8 + lane % 8;
        access.y[lane] = tile / 25 * 8 + lane / 8;
      }
      std::vector<Line> lines, footprints;
      coalescer.append(access, 6, lines);
      ASSERT_EQ(lines.size(), 4);
      for (const Line& line : lines) EXPECT_TRUE(seen.insert(line.number).second);
      access.filtered = true;
      coalescer.append(access, 6, footprints);
      EXPECT_EQ(footprints.size(), (tile % 25 == 24 ? 2 : 3) * (tile / 25 == 16 ? 2 : 3));
    }
    EXPECT_LT(*seen.rbegin() * uint64_t{64}, Layout(image, config).bytes());
  });
}

TEST(Lines, OfATiledImageAreItsAlignedSquaresEachInAPlaceOfItsOwn) {
  for (const char* name : {"hd3870", "hd4870", "hd5870", "hd6450"}) expect_squares_in_places_of_their_own(chip(name));
  for (const char* channels : {"dram.channels=1", "dram.channels=6", "dram.channels=32"})
    expect_squares_in_places_of_their_own(chip("hd5870", {channels}));
}

uint32_t line_of_texel(const config::Config& config, const exec::Image& image, uint32_t x, uint32_t y) {
  exec::Access access{.lanes = 1, .bytes_per_lane = image.texel_bytes(), .image = &image};
  access.x[0] = x;
  access.y[0] = y;
  std::vector<Line> lines;
  Coalescer(config).append(access, 6, lines);
  return lines.at(0).number;
}

// The equations are those of AMD's address library, for 8 channels with 16 banks on Evergreen and 8 on R700.
TEST(Lines, OfALargeImageLieInTheChannelsAndBanksThatAmdGives) {
  const config::Config cypress = chip("hd5870"), rv770 = chip("hd4870", {"dram.banks=8"});
  const exec::Image image{{}, 2048, 1024};
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    const uint32_t column = random() % image.width, row = random() % image.height;
    const auto x = [&](int bit) { return column >> bit & 1; };
    const auto y = [&](int bit) { return row >> bit & 1; };
    const uint32_t channel = (y(3) ^ x(5)) | (y(4) ^ x(4) ^ x(5)) << 1 | (y(5) ^ x(3)) << 2;
    const uint32_t of_16 = (x(6) ^ y(6)) | (x(7) ^ y(5) ^ y(6)) << 1 | (x(8) ^ y(4)) << 2 | (x(9) ^ y(3)) << 3;
    const uint32_t of_8 = (x(3) ^ y(8)) | (x(4) ^ y(7) ^ y(8)) << 1 | (x(5) ^ y(6)) << 2;
    ASSERT_EQ(line_of_texel(cypress, image, column, row) / 4 % 128, channel + 8 * of_16);
    ASSERT_EQ(line_of_texel(rv770, image, column, row) / 4 % 64, channel + 8 * of_8);
  }
}

TEST(Lines, OfAnImageLowerThanAMacroTileGoByRowsOfTiles) {
  const exec::Image image{{}, 800, 24, 1, 1};
  EXPECT_EQ(line_of_texel(chip("hd5870"), image, 8 * 37, 8 * 2), (2 * 100 + 37) * 4);
}

}  // namespace
}  // namespace vliw5::timing
