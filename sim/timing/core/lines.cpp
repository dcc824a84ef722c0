#include "sim/timing/core/lines.hpp"

#include <array>
#include <bit>
#include <span>

#include "sim/exec/lane_tools.hpp"
#include "sim/timing/layout.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/timing/core/lines.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace vliw5::timing::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using exec::LaneMask;
using Patterns = Coalescer::Patterns;
using Tag = hn::CappedTag<uint32_t, 16>;
using Words = hn::Vec<Tag>;
constexpr Tag d;
constexpr size_t lanes = isa::wavefront_lanes;

HWY_INLINE LaneMask lanes_with(const exec::Lanes& numbers, uint32_t number) {
  const Words wanted = hn::Set(d, number);
  LaneMask found = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < lanes; i += hn::MaxLanes(d)) {
    uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Eq(hn::Load(d, &numbers[i]), wanted), reinterpret_cast<uint8_t*>(&bits));
    found |= bits << i;
  }
  return found;
}

// Each lane has up to `Sets` line numbers, and counts under the first only.
template <size_t Sets, class Found>
HWY_INLINE uint32_t for_each_distinct(const std::array<exec::Lanes, Sets>& numbers, LaneMask active, QuadLines quads,
                                      Found found) {
  std::array<LaneMask, Sets> left;
  left.fill(active);
  for (size_t set = 0; set < Sets; ++set) {
    // Walking the lanes, not what is left of them, lets the host overlap the searches.
    for (size_t lane = 0; left[set] != 0; ++lane) {
      if ((left[set] >> lane & 1) == 0) continue;
      const uint32_t number = numbers[set][lane];
      const LaneMask sharers = left[set] & lanes_with(numbers[set], number);
      left[set] ^= sharers;
      if (set == 0) quads.add(number, sharers);
      for (size_t later = set + 1; later < Sets; ++later) left[later] &= ~lanes_with(numbers[later], number);
      found(number, static_cast<uint8_t>(set == 0 ? std::popcount(sharers) : 0), lane);
    }
  }
  return quads.repeats();
}

template <size_t Sets>
uint32_t append_distinct(const std::array<exec::Lanes, Sets>& numbers, LaneMask active, Patterns& patterns,
                         std::vector<Line>& lines) {
  return for_each_distinct(numbers, active, QuadLines(patterns.l1),
                           [&](uint32_t number, uint8_t count, size_t /*lane*/) { lines.push_back({number, count}); });
}

uint32_t append_distinct(const std::array<exec::Lanes, 1>& only, LaneMask active, Patterns& patterns,
                         std::vector<Line>& lines) {
  if (active == 0) return 0;
  const uint32_t first = only[0][std::countr_zero(active)];
  const auto work_out = [&](Coalescer::Pattern& pattern, bool /*kept*/) HWY_ATTR {
    uint32_t size = 0;
    const auto keep = [&](uint32_t number, uint8_t count, size_t /*lane*/) {
      pattern.lines[size++] = {number - first, count};
    };
    pattern.repeats = for_each_distinct(only, active, QuadLines(patterns.l1), keep);
    pattern.size = size;
  };
  const Coalescer::Pattern& pattern = patterns.memo.find(std::array{&only[0]}, {first}, {active}, work_out);
  const auto added = lines.insert(lines.end(), pattern.lines.begin(), pattern.lines.begin() + pattern.size);
  for (Line& line : std::span(added, lines.end())) line.number += first;
  return pattern.repeats;
}

uint32_t buffer_lines(const exec::Access& access, int line_shift, Patterns& patterns, std::vector<Line>& lines) {
  const Words last_byte = hn::Set(d, std::max(access.bytes_per_lane, 1U) - 1);
  std::array<exec::Lanes, 1> firsts;
  exec::Lanes lasts;
  Words differences = hn::Zero(d);
  for (size_t i = 0; i < lanes; i += hn::MaxLanes(d)) {
    const Words address = hn::Load(d, &access.x[i]);
    const Words first = hn::ShiftRightSame(address, line_shift);
    const Words last = hn::ShiftRightSame(hn::Add(address, last_byte), line_shift);
    hn::Store(first, d, &firsts[0][i]);
    hn::Store(last, d, &lasts[i]);
    differences = hn::Or(differences, hn::Xor(first, last));
  }
  if (hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)))) return append_distinct(firsts, access.lanes, patterns, lines);
  return append_distinct(std::array{firsts[0], lasts}, access.lanes, patterns, lines);
}

template <int Shift>
HWY_INLINE Words spread(Words bits, uint32_t keep) {
  return hn::And(hn::Or(bits, hn::ShiftLeft<Shift>(bits)), hn::Set(d, keep));
}

template <int Shift>
HWY_INLINE Words swap_neighbours(Words bits, uint32_t lower) {
  const Words mask = hn::Set(d, lower);
  return hn::Or(hn::ShiftLeft<Shift>(hn::And(bits, mask)), hn::And(hn::ShiftRight<Shift>(bits), mask));
}

HWY_INLINE Words low_bits(Words value, int count) { return hn::And(value, hn::Set(d, (1U << count) - 1)); }
HWY_INLINE Words joined(Words high, Words low, int low_count) {
  return hn::Or(hn::ShiftLeftSame(high, low_count), low_bits(low, low_count));
}

// A tile's bank, above its channel. Each is some bits of one coordinate, xor those of the other in reverse, so that
// both a row and a column of tiles visit them all.
HWY_INLINE Words bank_and_channel(Words column, Words row, const Layout& layout) {
  const int channel_bits = layout.channel_bits, bits = channel_bits + layout.bank_bits;
  const Words straight = joined(hn::ShiftRightSame(column, layout.bank_x_shift), row, channel_bits);
  Words reversed = joined(column, hn::ShiftRightSame(row, layout.bank_y_shift), layout.bank_bits);
  reversed = hn::ShiftLeftSame(reversed, 8 - bits);
  reversed = swap_neighbours<1>(swap_neighbours<2>(swap_neighbours<4>(reversed, 0x0F), 0x33), 0x55);
  // In a number of three bits or more, the lowest bit also flips the next.
  const uint32_t lowest = (channel_bits >= 3 ? 1U : 0U) | (layout.bank_bits >= 3 ? 1U << channel_bits : 0U);
  reversed = hn::Xor(reversed, hn::ShiftLeft<1>(hn::And(reversed, hn::Set(d, lowest))));
  return hn::Xor(low_bits(straight, bits), reversed);
}

HWY_INLINE Words tiled_offset(Words x, Words y, const Layout& layout) {
  constexpr int side = Layout::tile_shift, run = Layout::run_shift;
  const Words both = spread<1>(spread<2>(joined(low_bits(y, side), low_bits(x, side), 16), 0x130013), 0x150015);
  const Words z_order = hn::Or(both, hn::ShiftRight<15>(both));
  const Words column = hn::ShiftRight<side>(x), row = hn::ShiftRight<side>(y);
  const Words macro_tile = hn::Add(hn::Mul(hn::ShiftRightSame(row, layout.height_shift), hn::Set(d, layout.pitch)),
                                   hn::ShiftRightSame(column, layout.width_shift));
  const Words in_bank = hn::ShiftLeftSame(joined(macro_tile, z_order, 2 * side), layout.texel_shift);
  const Words earlier_runs = hn::ShiftLeftSame(hn::ShiftRight<run>(in_bank), layout.channel_bits + layout.bank_bits);
  return joined(hn::Or(earlier_runs, bank_and_channel(column, row, layout)), in_bank, run);
}

HWY_INLINE Words linear_offset(Words x, Words y, const Layout& layout) {
  return hn::ShiftLeftSame(hn::Add(hn::Mul(y, hn::Set(d, layout.pitch)), x), layout.texel_shift);
}

HWY_INLINE Words line_at(Words x, Words y, const exec::Image& image, const Layout& layout, int line_shift) {
  const Words offset = layout.tiled ? tiled_offset(x, y, layout) : linear_offset(x, y, layout);
  return hn::ShiftRightSame(hn::Add(offset, hn::Set(d, image.memory.address)), line_shift);
}

// `Corners` is 4 for a bilinear footprint, whose far side is taken as clamped.
template <size_t Corners>
std::array<exec::Lanes, Corners> footprint(const exec::Access& access, Layout layout, int line_shift) {
  const exec::Image& image = *access.image;
  std::array<exec::Lanes, Corners> numbers;
  for (uint32_t corner = 0; corner < Corners; ++corner) {
    for (size_t i = 0; i < lanes; i += hn::MaxLanes(d)) {
      Words x = hn::Load(d, &access.x[i]), y = hn::Load(d, &access.y[i]);
      if (corner != 0) {
        x = hn::Min(hn::Add(x, hn::Set(d, corner % 2)), hn::Set(d, image.width - 1));
        y = hn::Min(hn::Add(y, hn::Set(d, corner / 2)), hn::Set(d, image.height * image.depth - 1));
      }
      hn::Store(line_at(x, y, image, layout, line_shift), d, &numbers[corner][i]);
    }
  }
  return numbers;
}

// Whether an access that moves by whole tiles keeps its lanes together in lines, and its lines together in L1's banks.
bool tiles_are_alike(const exec::Image& image, const Layout& layout, int line_shift, const config::Config::L1& l1) {
  const uint32_t row_of_banks = static_cast<uint32_t>(std::max(l1.banks, 1)) << line_shift;
  const uint32_t adjacent_bytes = 1U << std::min(2 * Layout::tile_shift + layout.texel_shift, Layout::run_shift);
  return layout.tiled && std::has_single_bit(row_of_banks) && row_of_banks <= adjacent_bytes &&
         (image.memory.address & (row_of_banks - 1)) == 0;
}

// It finds the address of only one texel in each line.
uint32_t tile_lines(const exec::Access& access, const Layout& layout, int line_shift, Patterns& patterns,
                    std::vector<Line>& lines) {
  constexpr uint32_t whole_tiles = ~0U << Layout::tile_shift;
  const int first = std::countr_zero(access.lanes);
  const uint32_t left = access.x[first] & whole_tiles, top = access.y[first] & whole_tiles;
  const size_t lines_before = lines.size();
  const auto work_out = [&](Coalescer::TilePattern& pattern, bool /*kept*/) HWY_ATTR {
    uint32_t size = 0;
    const auto keep = [&](uint32_t number, uint8_t count, size_t lane) {
      pattern.x[size] = access.x[lane] - left;
      pattern.y[size] = access.y[lane] - top;
      pattern.lanes[size++] = count;
      lines.push_back({number, count});
    };
    pattern.repeats =
        for_each_distinct(footprint<1>(access, layout, line_shift), access.lanes, QuadLines(patterns.l1), keep);
    pattern.size = size;
  };
  const auto shifts = static_cast<uint32_t>(layout.texel_shift | line_shift << 8);
  const Coalescer::TilePattern& pattern =
      patterns.in_tiles.find(std::array{&access.x, &access.y}, {left, top}, {access.lanes, shifts}, work_out);
  if (lines.size() > lines_before) return pattern.repeats;

  static_assert(sizeof(Line) == 8 && offsetof(Line, lanes) == 4);
  std::array<Line, lanes> found;
  for (size_t i = 0; i < pattern.size; i += hn::MaxLanes(d)) {
    const Words x = hn::Add(hn::Load(d, &pattern.x[i]), hn::Set(d, left));
    const Words y = hn::Add(hn::Load(d, &pattern.y[i]), hn::Set(d, top));
    hn::StoreInterleaved2(line_at(x, y, *access.image, layout, line_shift), hn::Load(d, &pattern.lanes[i]), d,
                          &found[i].number);
  }
  lines.insert(lines.end(), found.begin(), found.begin() + pattern.size);
  return pattern.repeats;
}

uint32_t image_lines(const exec::Access& access, const Layout& layout, int line_shift, Patterns& patterns,
                     std::vector<Line>& lines) {
  if (access.filtered) return append_distinct(footprint<4>(access, layout, line_shift), access.lanes, patterns, lines);
  if (access.lanes != 0 && tiles_are_alike(*access.image, layout, line_shift, patterns.l1))
    return tile_lines(access, layout, line_shift, patterns, lines);
  return append_distinct(footprint<1>(access, layout, line_shift), access.lanes, patterns, lines);
}

}  // namespace vliw5::timing::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vliw5::timing {

HWY_EXPORT(buffer_lines);
HWY_EXPORT(image_lines);

uint32_t Coalescer::append(const exec::Access& access, int line_shift, std::vector<Line>& lines) {
  if (access.image == nullptr) return HWY_DYNAMIC_DISPATCH(buffer_lines)(access, line_shift, patterns_, lines);
  return HWY_DYNAMIC_DISPATCH(image_lines)(access, Layout(*access.image, config_), line_shift, patterns_, lines);
}

}  // namespace vliw5::timing
#endif
