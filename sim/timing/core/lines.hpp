#pragma once

#include <array>
#include <bit>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/exec/pattern_memo.hpp"
#include "sim/timing/links/messages.hpp"

namespace vliw5::timing {

// How many lines each quad of lanes touches, in four bits each. A lane counts under its first line only.
class QuadLines {
 public:
  explicit QuadLines(const config::Config::L1& l1) : l1_(l1) {}

  void add(uint32_t line, exec::LaneMask lanes) {
    lanes |= lanes >> 1;
    const uint64_t touched = (lanes | lanes >> 2) & ones;
    all_ += touched;
    if (l1_.banks > 0) by_bank_[line % l1_.banks] += touched;
  }

  // Turns beyond its first, summed over the quads. A turn serves l1.quad_lines lines, and one from each bank.
  uint32_t repeats() const {
    int sum = 0;
    for (int turns = 1; turns < quad; ++turns) {
      uint64_t unfinished = quads_with_more(all_, std::min(turns * l1_.quad_lines, quad));
      for (int bank = 0; bank < l1_.banks; ++bank) unfinished |= quads_with_more(by_bank_[bank], turns);
      sum += std::popcount(unfinished);
    }
    return static_cast<uint32_t>(sum);
  }

 private:
  static constexpr uint64_t ones = 0x1111111111111111;
  static constexpr int quad = 4, most_banks = 8;

  static uint64_t quads_with_more(uint64_t counts, int lines) { return (counts + (7 - lines) * ones) & 8 * ones; }

  const config::Config::L1& l1_;
  uint64_t all_ = 0;
  std::array<uint64_t, most_banks> by_bank_{};
};

// Finds the different lines that an access touches, in the order of the first lane to touch each.
class Coalescer {
 public:
  explicit Coalescer(const config::Config& config) : config_(config), patterns_{config.l1} {}

  // Returns the turns that L1 needs beyond one for each quad.
  uint32_t append(const exec::Access& access, int line_shift, std::vector<Line>& lines);

  struct Pattern {
    uint32_t repeats, size;
    std::array<Line, isa::wavefront_lanes> lines;  // Relative to the first.
  };
  struct TilePattern {
    exec::Lanes x, y;  // Of a texel in each line, from the corner of the first lane's tile.
    exec::Lanes lanes;
    uint32_t repeats, size;
  };
  struct Patterns {
    const config::Config::L1& l1;
    exec::PatternMemo<Pattern> memo{128};
    exec::PatternMemo<TilePattern, 2> in_tiles{256};
  };

 private:
  const config::Config& config_;
  Patterns patterns_;
};

}  // namespace vliw5::timing
