#include "sim/exec/memory/bound_texture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace vliw5::exec {
namespace {

using isa::Addressing;
using isa::FetchOp;

// Of the first texel of a filter, and of the second.
std::array<LaneMask, 2> border_lanes(const Lanes& coordinate, const Axis& axis) {
  std::array<LaneMask, 2> lanes{};
  const auto size = static_cast<float>(axis.size);
  for (int lane = 0; lane < lane_count; ++lane) {
    const float corner = std::bit_cast<float>(coordinate[lane]) * axis.scale + axis.bias - 0.5F;
    if (!(corner >= 0 && corner < size)) lanes[0] |= lane_bit(lane);
    if (!(corner >= -1 && corner < size - 1)) lanes[1] |= lane_bit(lane);
  }
  return lanes;
}

}  // namespace

BoundTexture::BoundTexture(const Transfer& transfer, const isa::FetchInstruction& fetch)
    : number(fetch.resource + transfer.wavefront.cf_index[fetch.resource_index_mode % 3]),
      image(transfer.context.launch.resources.texture(number)),
      sampler(transfer.context.launch.resources.sampler(fetch.sampler +
                                                        transfer.wavefront.cf_index[fetch.sampler_index_mode % 3])),
      transfer_(transfer),
      fetch_(fetch) {
  if (!image) transfer.fault(fmt::format("texture {} is not bound", number));
  has_z = image->depth > 1;
  const auto& kinds = transfer.context.launch.kernel.program.metadata.texture_kinds;
  if (const auto found = kinds.find(number); found != kinds.end()) {
    has_z = found->second != isa::TextureKind::array_1d;
    if (found->second != isa::TextureKind::volume) slice_axis = has_z ? 2 : 1;
  }
}

Axis BoundTexture::axis(int i) const {
  return {fetch_.normalized[i] ? static_cast<float>(size(i)) : 1, static_cast<float>(fetch_.offset_half_texels[i]) / 2,
          size(i), sampler.addressing == Addressing::wrap};
}

// A listing may leave anything in the y of a texture with one row.
bool BoundTexture::is_sampled(int i) const {
  if (image->sampled_axes > 0) return i < image->sampled_axes;
  return i != slice_axis && i < (has_z ? 3 : image->height > 1 ? 2 : 1);
}

// Reflects the coordinates into the image, where clamping does the rest. It uses up the axis's bias.
void BoundTexture::mirror(Lanes& coordinate, Axis& along) const {
  if (sampler.addressing != Addressing::mirror) return;
  const float shift = std::exchange(along.bias, 0) / along.scale;
  const float period = 2 * static_cast<float>(along.size) / along.scale;
  for (uint32_t& bits : coordinate)
    bits = std::bit_cast<uint32_t>(std::abs(std::remainder(std::bit_cast<float>(bits) + shift, period)));
}

// Rounded to the nearest even and clamped, whatever the sampler says (IL, SAMPLE).
Lanes BoundTexture::slices() const {
  Lanes slice = source(slice_axis);
  const auto last = static_cast<float>(size(slice_axis) - 1);
  for (uint32_t& bits : slice) {
    const auto coordinate = std::bit_cast<float>(bits);
    bits = coordinate > 0 ? static_cast<uint32_t>(std::rint(std::min(coordinate, last))) : 0;
  }
  return slice;
}

LaneMask BoundTexture::nearest(Lanes& out, int i) const {
  if (i == slice_axis) {
    out = slices();
    return 0;
  }
  if (sampler.addressing != Addressing::mirror) {
    const LaneMask outside = transfer_.context.tools.nearest_texel(out, source(i), axis(i));
    return outside != 0 && is_sampled(i) ? outside : 0;
  }
  Lanes mirrored = source(i);
  Axis along = axis(i);
  mirror(mirrored, along);
  transfer_.context.tools.nearest_texel(out, mirrored, along);
  return 0;
}

TexelPair BoundTexture::pair(int i) const {
  TexelPair result;
  if (size(i) == 1 && !has_border(i)) return result;
  if (i == slice_axis) {
    result.texel.fill(slices());
    return result;
  }
  Lanes coordinate = source(i);
  Axis along = axis(i);
  if (const auto& offsets = transfer_.wavefront.texture_offsets;
      fetch_.op == FetchOp::GATHER4_O || fetch_.op == FetchOp::GATHER4_C_O) {
    along.bias = 0;
    for (int lane = 0; !offsets.empty() && lane < lane_count; ++lane) {
      const auto offset = static_cast<float>(static_cast<int32_t>(offsets[i][lane]));
      coordinate[lane] = std::bit_cast<uint32_t>(std::bit_cast<float>(coordinate[lane]) + offset / along.scale);
    }
  }
  mirror(coordinate, along);
  transfer_.context.tools.texel_pair(result.texel[0], result.texel[1], result.weight, coordinate, along);
  if (has_border(i)) result.in_border = border_lanes(coordinate, along);
  return result;
}

}  // namespace vliw5::exec
