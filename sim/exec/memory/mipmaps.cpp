#include "sim/exec/memory/mipmaps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string_view>

namespace vliw5::exec {
namespace {

using isa::FetchOp;

constexpr size_t axes = 3;
constexpr float bias_steps = 16;  // Of the field LOD_BIAS, in one level.

float real(uint32_t bits) { return std::bit_cast<float>(bits); }

const Lanes& source(const Transfer& transfer, const isa::FetchInstruction& fetch, size_t i) {
  return transfer.read(fetch.src_gpr, fetch.src_rel, fetch.src_sel[i]);
}

// The opcodes are named by their parts, as in SAMPLE_C_G_LB.
bool has_ending(FetchOp op, std::string_view ending) { return std::string_view(info(op).name).ends_with(ending); }
bool takes_gradients(FetchOp op) { return std::string_view(info(op).name).find("_G") != std::string_view::npos; }

// Those of x, y and z across the quad, and then down it. A compute kernel has no quads.
std::vector<Lanes> own_gradients(const Transfer& transfer, const isa::FetchInstruction& fetch,
                                 const std::array<float, axes>& scales) {
  if (transfer.context.launch.demand.compute) return {};
  if (transfer.context.launch.config.pixel.order == config::PixelOrder::rows)
    transfer.fault("the choice of a mipmap level needs 2 x 2 quads, which pixel.order=rows lacks");
  std::vector<Lanes> gradients(2 * axes);
  for (size_t i = 0; i < axes; ++i) {
    if (scales[i] == 0) continue;
    gradients[i] = gradient(source(transfer, fetch, i), Neighbour::across);
    gradients[axes + i] = gradient(source(transfer, fetch, i), Neighbour::below);
  }
  return gradients;
}

// By the longer side of the pixel's footprint, as OpenGL defines it. Without gradients it is 0.
LevelsOfDetail by_gradients(const std::vector<Lanes>& gradients, const std::array<float, axes>& scales) {
  LevelsOfDetail details{};
  for (int lane = 0; lane < lane_count && !gradients.empty(); ++lane) {
    const auto texels = [&](size_t i) {
      return scales[i % axes] == 0 ? 0 : real(gradients[i][lane]) * scales[i % axes];
    };
    const auto side = [&](size_t first) { return std::hypot(texels(first), texels(first + 1), texels(first + 2)); };
    details[lane] = std::log2(std::max(side(0), side(axes)));
  }
  return details;
}

LevelRead& read_of(std::vector<LevelRead>& reads, uint32_t level, bool linear) {
  const auto place = std::ranges::find_if(reads, [&](const LevelRead& read) {
    return read.level > level || (read.level == level && read.linear == linear);
  });
  return place != reads.end() && place->level == level ? *place : *reads.insert(place, {level, linear});
}

}  // namespace

Lanes gradient(const Lanes& coordinate, Neighbour neighbour, bool fine) {
  const int step = static_cast<int>(neighbour), kept = fine ? ~step : ~3;
  Lanes slopes;
  for (int lane = 0; lane < lane_count; ++lane)
    slopes[lane] = std::bit_cast<uint32_t>(real(coordinate[(lane & kept) | step]) - real(coordinate[lane & kept]));
  return slopes;
}

void set_gradients(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  std::vector<Lanes>& kept = transfer.wavefront.texture_gradients;
  kept.resize(2 * axes);
  for (size_t i = 0; i < axes; ++i) {
    const Lanes& given = source(transfer, fetch, i);
    if (fetch.op == FetchOp::KEEP_GRADIENTS) {
      kept[i] = gradient(given, Neighbour::across);
      kept[axes + i] = gradient(given, Neighbour::below);
    } else {
      kept[fetch.op == FetchOp::SET_GRADIENTS_H ? i : axes + i] = given;
    }
  }
}

LevelsOfDetail levels_of_detail(const Transfer& transfer, const isa::FetchInstruction& fetch,
                                const std::array<float, axes>& scales) {
  LevelsOfDetail details{};
  if (has_ending(fetch.op, "_LZ")) return details;
  const bool is_stated = has_ending(fetch.op, "_L");
  if (!is_stated)
    details = by_gradients(
        takes_gradients(fetch.op) ? transfer.wavefront.texture_gradients : own_gradients(transfer, fetch, scales),
        scales);
  const Lanes added = is_stated || has_ending(fetch.op, "_LB") ? source(transfer, fetch, 3) : Lanes{};
  for (int lane = 0; lane < lane_count; ++lane)
    details[lane] += real(added[lane]) + static_cast<float>(fetch.lod_bias) / bias_steps;
  return details;
}

std::array<Lanes, isa::channels> computed_levels(const LevelsOfDetail& details, uint32_t levels) {
  std::array<Lanes, isa::channels> values{};
  for (int lane = 0; lane < lane_count; ++lane) {
    const float held = std::fmin(std::fmax(details[lane], 0.0F), static_cast<float>(levels - 1));
    values[0][lane] = std::bit_cast<uint32_t>(details[lane]);
    values[1][lane] = std::bit_cast<uint32_t>(held);
  }
  return values;
}

std::array<Lanes, isa::channels> level_sizes(const Image& image, const Lanes& wanted) {
  std::array<Lanes, isa::channels> values;
  for (int lane = 0; lane < lane_count; ++lane) {
    const Image& level = image.level(std::min(wanted[lane], image.levels() - 1));
    const std::array words = {level.width, level.height, level.depth, image.levels()};
    for (int i = 0; i < isa::channels; ++i) values[i][lane] = words[i];
  }
  return values;
}

std::vector<LevelRead> sampled_levels(LaneMask lanes, const LevelsOfDetail& details, uint32_t levels,
                                      const Sampler& sampler) {
  std::vector<LevelRead> reads;
  for_each_lane(lanes, [&](int lane) {
    const bool minifies = details[lane] > 0;
    const bool linear = minifies ? sampler.min_linear.value_or(sampler.linear) : sampler.linear;
    const float detail = minifies ? std::min(details[lane], static_cast<float>(levels - 1)) : 0;
    const bool blends = sampler.mip_linear.value_or(sampler.linear);
    const float first = std::floor(blends ? detail : detail + 0.5F);
    read_of(reads, static_cast<uint32_t>(first), linear).lanes |= lane_bit(lane);
    if (!blends || detail == first) return;
    LevelRead& second = read_of(reads, static_cast<uint32_t>(first) + 1, linear);
    second.lanes |= lane_bit(lane);
    second.blending |= lane_bit(lane);
    second.weight[lane] = std::bit_cast<uint32_t>(detail - first);
  });
  return reads;
}

std::vector<LevelRead> loaded_levels(LaneMask lanes, const Lanes& wanted, uint32_t levels) {
  std::vector<LevelRead> reads;
  for_each_lane(lanes, [&](int lane) {
    if (wanted[lane] < levels) read_of(reads, wanted[lane], false).lanes |= lane_bit(lane);
  });
  return reads;
}

}  // namespace vliw5::exec
