#include "sim/exec/memory/space.hpp"

#include <algorithm>
#include <cstring>

namespace vliw5::exec {
namespace {

template <size_t bytes>
void gather_narrow(Lanes& out, const std::byte* memory, const Lanes& offsets) {
  for (size_t lane = 0; lane < out.size(); ++lane) {
    uint32_t value = 0;
    std::memcpy(&value, memory + offsets[lane], bytes);
    out[lane] = value;
  }
}

// The offsets of a later dword. One that wraps round stays out of range.
Lanes advanced(Lanes offsets, uint32_t bytes) {
  for (uint32_t& offset : offsets) offset = std::max(offset + bytes, offset);
  return offsets;
}

}  // namespace

void gather_bytes(const LaneTools& tools, const Channels& out, const std::byte* memory, const Lanes& offsets,
                  uint32_t bytes) {
  const uint32_t dwords = bytes / 4;
  if (dwords > 0) tools.gather(out.data(), memory, offsets, static_cast<int>(dwords));
  if (bytes % 4 != 0)
    std::array{gather_narrow<1>, gather_narrow<2>, gather_narrow<3>}[bytes % 4 - 1](
        *out[dwords], memory + size_t{4} * dwords, offsets);
}

void scatter_narrow(std::byte* memory, const Lanes& offsets, const Lanes& values, LaneMask lanes, size_t bytes) {
  for_each_lane(lanes, [&](int lane) {
    bytes == 1 ? std::memcpy(memory + offsets[lane], &values[lane], 1)
               : std::memcpy(memory + offsets[lane], &values[lane], 2);
  });
}

void store_texels(const LaneTools& tools, const Image& image, const Lanes& offsets, const ConstChannels& in,
                  LaneMask lanes) {
  std::byte* memory = image.memory.bytes.data();
  if (image.format == ChannelFormat::bits32) return tools.scatter(memory, offsets, in.data(), lanes);
  if (is_packed(image.format)) {
    const Lanes texels = pack(image.format, in);
    if (image.texel_bytes() == 2) return scatter_narrow(memory, offsets, texels, lanes, 2);
    return tools.scatter(memory, offsets, ConstChannels{&texels}.data(), lanes);
  }
  const size_t bytes = image.texel_bytes() / image.channels;
  for (size_t i = 0; i < in.size(); ++i)
    if (in[i]) scatter_narrow(memory + i * bytes, offsets, encode(image.format, *in[i]), lanes, bytes);
}

LaneMask read_space(const Context& context, const Space& space, const Lanes& offsets, uint32_t bytes,
                    const Channels& out, Access& access) {
  const LaneTools& tools = context.tools;
  const LaneMask lanes = access.lanes;
  const uint32_t dwords = (bytes + 3) / 4;
  std::array<Lanes, isa::channels> buffer;
  const Channels piece{&buffer[0], &buffer[1], &buffer[2], &buffer[3]};
  const LaneMask strayed = for_each_part(context, Use::read, space, offsets, lanes, bytes, access.x,
                                         [&](const std::byte* memory, const Lanes& local, LaneMask inside) {
                                           gather_bytes(tools, inside == lanes ? out : piece, memory, local, bytes);
                                           for (uint32_t i = 0; inside != lanes && i < dwords; ++i)
                                             tools.blend(*out[i], buffer[i], inside);
                                         });
  for (uint32_t i = 0; strayed && i < dwords; ++i) {
    const uint32_t size = std::min(4U, bytes - 4 * i);
    Lanes unused;
    tools.blend(*out[i], Lanes{}, strayed);
    const LaneMask missed =
        for_each_part(context, Use::read, space, advanced(offsets, 4 * i), strayed, size, i == 0 ? access.x : unused,
                      [&](const std::byte* memory, const Lanes& local, LaneMask inside) {
                        gather_bytes(tools, piece, memory, local, size);
                        tools.blend(*out[i], buffer[0], inside);
                      });
    if (i == 0) access.lanes &= ~missed;
  }
  return strayed;
}

LaneMask write_space(const Context& context, const Space& space, const Lanes& offsets, const ConstChannels& in,
                     Access& access) {
  const LaneTools& tools = context.tools;
  const uint32_t dwords = span_bytes(in) / 4;
  const LaneMask strayed = for_each_part(
      context, Use::write, space, offsets, access.lanes, 4 * dwords, access.x,
      [&](std::byte* memory, const Lanes& local, LaneMask inside) { tools.scatter(memory, local, in.data(), inside); });
  for (uint32_t i = 0; strayed && i < dwords; ++i) {
    Lanes unused;
    const LaneMask missed =
        for_each_part(context, Use::write, space, advanced(offsets, 4 * i), strayed, 4, i == 0 ? access.x : unused,
                      [&](std::byte* memory, const Lanes& local, LaneMask inside) {
                        tools.scatter(memory, local, ConstChannels{in[i]}.data(), inside);
                      });
    if (i == 0) access.lanes &= ~missed;
  }
  return strayed;
}

}  // namespace vliw5::exec
