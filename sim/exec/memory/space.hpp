#pragma once

#include "sim/exec/ahead/race_guard.hpp"
#include "sim/exec/context.hpp"
#include "sim/exec/memory/element.hpp"

// Reads and writes of a byte-addressed space, a wavefront at a time. Each takes byte offsets, leaves device addresses
// in `access`, and takes the lanes that found no memory at all out of it.
namespace vliw5::exec {

// Fills the first (bytes + 3) / 4 channels. Every lane's offset must be valid.
void gather_bytes(const LaneTools& tools, const Channels& out, const std::byte* memory, const Lanes& offsets,
                  uint32_t bytes);

// Writes the low one or two bytes of each lane.
void scatter_narrow(std::byte* memory, const Lanes& offsets, const Lanes& values, LaneMask lanes, size_t bytes);

// Converts the channels that are not null to the image's format, and writes them.
void store_texels(const LaneTools& tools, const Image& image, const Lanes& offsets, const ConstChannels& in,
                  LaneMask lanes);

// Tells an excerpt what is about to be written.
inline void announce_write(const Context& context, const Memory& memory, const Lanes& offsets, LaneMask lanes,
                           uint32_t bytes) {
  if (const Excerpt* excerpt = context.launch.options.excerpt; excerpt && excerpt->before_write)
    for_each_lane(lanes, [&](int lane) { excerpt->before_write(memory.bytes.subspan(offsets[lane], bytes)); });
}

// These give the lanes that strayed, wholly or in part. A dword that strays reads 0, and is not written.
LaneMask read_space(const Context& context, const Space& space, const Lanes& offsets, uint32_t bytes,
                    const Channels& out, Access& access);
LaneMask write_space(const Context& context, const Space& space, const Lanes& offsets, const ConstChannels& in,
                     Access& access);

// Calls visit(memory, offsets within it, lanes) for each part of the space that holds all `bytes` of some lanes, and
// gives the lanes that none holds. The other lanes' offsets are valid too.
template <class Visit>
LaneMask for_each_part(const Context& context, Use use, const Space& space, Lanes offsets, LaneMask lanes,
                       uint32_t bytes, Lanes& addresses, Visit visit) {
  if (!lanes) return 0;
  const LaneTools& tools = context.tools;
  const Range range = tools.confine(offsets, lanes);
  const LaneMask asked = lanes;
  for (const auto& [start, memory] : space.parts) {
    const uint64_t end = uint64_t{start} + memory.bytes.size();
    if (range.most < start || range.least >= end) continue;
    LaneMask inside = lanes;
    if (range.least < start || uint64_t{range.most} + bytes > end)
      for_each_lane(lanes, [&](int lane) {
        if (offsets[lane] < start || uint64_t{offsets[lane]} + bytes > end) inside &= ~lane_bit(lane);
      });
    if (!inside) continue;
    Lanes moved, device;
    const bool is_usual = start == 0 && inside == asked;
    if (!is_usual) tools.offset(moved, offsets, 0 - start, ~0U);
    if (inside != asked) tools.confine(moved, inside);
    const Lanes& local = is_usual ? offsets : moved;
    tools.offset(inside == all_lanes ? addresses : device, local, memory.address, ~0U);
    if (inside != all_lanes) tools.blend(addresses, device, inside);
    if (context.guard) context.guard->touch_memory(use, memory.bytes.data(), local, bytes);
    if (use != Use::read) announce_write(context, memory, local, inside, bytes);
    visit(memory.bytes.data(), local, inside);
    lanes &= ~inside;
  }
  return lanes;
}

}  // namespace vliw5::exec
