#include "sim/exec/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sim/exec/alu/micro_op.hpp"
#include "sim/exec/lane_tools.hpp"

namespace vliw5::exec {
namespace {

constexpr uint32_t tile_side = 8;

// A wavefront's pixels are the first of a square of 8 by 8, in Z order.
std::array<uint32_t, 3> tile_of(uint32_t lanes) {
  const uint32_t width = lanes > 16 ? tile_side : tile_side / 2;
  return {width, lanes / width, 1};
}

// The place of the n-th cell in Z order, among those of a square that lie within width x height.
std::array<uint32_t, 2> z_order(uint32_t n, uint32_t side, uint32_t width, uint32_t height) {
  uint32_t x = 0, y = 0;
  for (side /= 2; side > 0; side /= 2) {
    const uint32_t rows = std::min(side, height - y);
    if (const uint32_t upper = rows * std::min(2 * side, width - x); n >= upper) {
      n -= upper;
      y += side;
    }
    if (const uint32_t left = std::min(side, height - y) * std::min(side, width - x); n >= left) {
      n -= left;
      x += side;
    }
  }
  return {x, y};
}

}  // namespace

ThreadLayout::ThreadLayout(isa::Stage stage, const Geometry& geometry, const config::Config& config)
    : stage_(stage), grid_(geometry.grid), size_(geometry.group), origin_{geometry.origin[0], geometry.origin[1]} {
  const bool tiled = stage == isa::Stage::pixel && config.pixel.order == config::PixelOrder::tiled;
  const uint32_t lanes = config.simd.lanes;
  if (stage != isa::Stage::compute) size_ = tiled ? tile_of(lanes) : std::array{lanes, 1U, 1U};
  if (tiled) supertile_ = config.pixel.supertile;
  for (size_t axis = 0; axis < 3; ++axis)
    groups_[axis] = static_cast<uint32_t>((uint64_t{grid_[axis]} + size_[axis] - 1) / size_[axis]);

  const uint32_t threads = size_[0] * size_[1] * size_[2];
  local_.resize((threads + lanes - 1) / lanes);
  for (uint32_t n = 0; n < threads; ++n) {
    std::array id{n % size_[0], n / size_[0] % size_[1], n / size_[0] / size_[1]};
    if (tiled) std::ranges::copy(z_order(n, tile_side, tile_side, tile_side), id.begin());
    Threads& wavefront = local_[n / lanes];
    for (size_t axis = 0; axis < 3; ++axis) wavefront.id[axis][n % lanes] = id[axis];
    wavefront.present |= lane_bit(static_cast<int>(n % lanes));
  }
}

std::array<uint32_t, 3> ThreadLayout::group_id(uint64_t index) const {
  const auto [across, down, deep] = groups_;
  if (supertile_ == 0)
    return {static_cast<uint32_t>(index % across), static_cast<uint32_t>(index / across % down),
            static_cast<uint32_t>(index / across / down)};
  // Supertiles go by rows, and those at the right and bottom edges are cut short.
  const uint32_t tiles_across = supertile_ / size_[0], tiles_down = supertile_ / size_[1];
  const uint64_t band = uint64_t{across} * tiles_down;
  const uint32_t top = static_cast<uint32_t>(index / band) * tiles_down, height = std::min(tiles_down, down - top);
  const uint32_t column = height * tiles_across;
  const uint32_t left = static_cast<uint32_t>(index % band / column) * tiles_across;
  const auto [x, y] = z_order(index % band % column, tiles_down, std::min(tiles_across, across - left), height);
  return {left + x, top + y, 0};
}

LaneMask ThreadLayout::covered(const Threads& local, const std::array<uint32_t, 3>& id) const {
  LaneMask lanes = local.present;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t room = grid_[axis] - id[axis] * size_[axis];
    for (int lane = 0; room < size_[axis] && lane < lane_count; ++lane)
      if (local.id[axis][lane] >= room) lanes &= ~lane_bit(lane);
  }
  return lanes;
}

Lanes Positions::along(size_t axis) const {
  Lanes all;
  lane_tools().offset(all, (*in_group)[axis], of_group[axis], ~0U);
  return all;
}

Positions ThreadLayout::positions(const Threads& local, const std::array<uint32_t, 3>& id) const {
  return {&local.id, {origin_[0] + id[0] * size_[0], origin_[1] + id[1] * size_[1], origin_[2] + id[2] * size_[2]}};
}

void ThreadLayout::place(Group& group) const {
  group.id = group_id(group.index);
  for (Wavefront* wavefront : group.members) {
    const Threads& local = local_[wavefront->index_in_group];
    wavefront->covered = covered(local, group.id);
    wavefront->positions = positions(local, group.id);
    preload(*wavefront, local);
  }
}

void ThreadLayout::preload(Wavefront& wavefront, const Threads& local) const {
  std::vector<Lanes>& gprs = wavefront.gprs;
  if (stage_ == isa::Stage::pixel) {
    const auto centres = [](Lanes position) {
      for (uint32_t& value : position)
        value = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(value)) + 0.5F);
      return position;
    };
    gprs[0] = centres(wavefront.positions.along(0));
    gprs[1] = centres(wavefront.positions.along(1));
    gprs[3].fill(float_one);
  } else if (stage_ == isa::Stage::compute) {
    std::ranges::copy(local.id, gprs.begin());
    for (size_t axis = 0; axis < 3 && gprs.size() > isa::channels; ++axis)
      gprs[isa::channels + axis].fill(wavefront.group->id[axis]);
  }
}

size_t ThreadLayout::row(const Wavefront& wavefront, int lane) const {
  const auto [x, y, z] = wavefront.positions.of_lane(lane);
  return (size_t{z} * grid_[1] + (y - origin_[1])) * grid_[0] + (x - origin_[0]);
}

// It may be one that is executed elsewhere, and so has never been placed.
std::string ThreadLayout::describe(const Wavefront& wavefront) const {
  const uint64_t number = wavefront.group->index * local_.size() + wavefront.index_in_group;
  const std::array id = group_id(wavefront.group->index);
  if (stage_ == isa::Stage::compute)
    return fmt::format("wavefront {} (number {} of group {},{},{})", number, wavefront.index_in_group, id[0], id[1],
                       id[2]);
  const Threads& local = local_[wavefront.index_in_group];
  const int last = std::max(lane_count - 1 - std::countl_zero(covered(local, id)), 0);
  const Lanes x = positions(local, id).along(0), y = positions(local, id).along(1);
  if (stage_ == isa::Stage::bare) return fmt::format("wavefront {} (threads {} to {})", number, x[0], x[last]);
  return fmt::format("wavefront {} (pixels {},{} to {},{})", number, x[0], y[0], x[last], y[last]);
}

}  // namespace vliw5::exec
