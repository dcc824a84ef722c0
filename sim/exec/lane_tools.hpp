#pragma once

#include <bit>

#include "sim/exec/step.hpp"

namespace vliw5::exec {

// One coordinate of a texture: texel = floor(coordinate * scale + bias), and then clamped or wrapped.
struct Axis {
  float scale = 1, bias = 0;
  uint32_t size = 1;
  bool wrap = false;
};

struct Range {
  uint32_t least, most;
};

// Vector code that is not an opcode, for the host's best target.
struct LaneTools {
  LaneMask (*zero_lanes)(const Lanes& in);
  void (*copy)(Lanes& out, const Lanes& in);
  void (*blend)(Lanes& out, const Lanes& in, LaneMask lanes);
  // out = (in + distance) & mask.
  void (*offset)(Lanes& out, const Lanes& in, uint32_t distance, uint32_t mask);
  // The same, and says whether no lane of `out` is past `last`.
  bool (*offset_within)(Lanes& out, const Lanes& in, uint32_t distance, uint32_t mask, uint32_t last);
  // out = index * stride + offset, or 0xFFFFFFFF if the product overflows.
  void (*scale)(Lanes& out, const Lanes& index, uint32_t stride, uint32_t offset);
  // Gives the lanes outside a mask, which is not empty, the value of one inside.
  Range (*confine)(Lanes& values, LaneMask lanes);
  // out = min(in + distance, last). Gives the lanes that went past it.
  LaneMask (*limit)(Lanes& out, const Lanes& in, uint32_t distance, uint32_t last);
  // Gives what outside() would.
  LaneMask (*nearest_texel)(Lanes& out, const Lanes& coordinate, Axis axis);
  // The lanes whose coordinate is not on the axis, a NaN among them.
  LaneMask (*outside)(const Lanes& coordinate, Axis axis);
  // The two texels of a linear filter, and the second one's weight.
  void (*texel_pair)(Lanes& first, Lanes& second, Lanes& weight, const Lanes& coordinate, Axis axis);
  void (*interpolate)(Lanes& first, const Lanes& second, const Lanes& weight);
  // out = (y * width + x) * texel_bytes.
  void (*texel_offsets)(Lanes& out, const Lanes& x, const Lanes& y, uint32_t width, uint32_t texel_bytes);
  // Replaces `pattern` by values - base, and says whether it was that already.
  bool (*same_pattern)(Lanes& pattern, const Lanes& values, uint32_t base);
  // Reads one to four dwords at each lane's offset, into as many channels.
  void (*gather)(Lanes* const* out, const std::byte* memory, const Lanes& offsets, int dwords);
  void (*gather_dwords)(Lanes& out, const std::byte* memory, const Lanes& offsets);  // One for each lane.
  // Writes the channels that are not null. Of lanes with one offset, the highest wins.
  void (*scatter)(std::byte* memory, const Lanes& offsets, const Lanes* const* in, LaneMask lanes);
  // By the host's rounding mode. The last two are the largest float16s that finite values of each sign give.
  void (*round_to_halves)(Lanes& out, const Lanes& floats, uint32_t most_positive, uint32_t most_negative);
};

const LaneTools& lane_tools();

template <class Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

constexpr LaneMask lane_bit(int lane) { return LaneMask{1} << lane; }

}  // namespace vliw5::exec
