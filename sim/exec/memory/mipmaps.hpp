#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/exec/memory/registers.hpp"

// Which of a texture's mipmap levels each lane reads, and through which filter.
namespace vliw5::exec {

// How a coordinate changes within each 2 x 2 quad. A coarse gradient is that of the quad's first pixel.
enum class Neighbour : uint8_t { across = 1, below = 2 };  // The bit of its lane.
Lanes gradient(const Lanes& coordinate, Neighbour neighbour, bool fine = false);

// SET_GRADIENTS_H, SET_GRADIENTS_V and KEEP_GRADIENTS.
void set_gradients(const Transfer& transfer, const isa::FetchInstruction& fetch);

// The base 2 logarithm of the texels that each pixel covers. `scales` takes coordinates to texels, and is 0 for an
// axis that is not sampled.
using LevelsOfDetail = std::array<float, lane_count>;
LevelsOfDetail levels_of_detail(const Transfer& transfer, const isa::FetchInstruction& fetch,
                                const std::array<float, 3>& scales);

// GET_COMP_TEX_LOD: the level of detail, and then the same within the texture's levels, as Mesa is reported to read
// them.
std::array<Lanes, isa::channels> computed_levels(const LevelsOfDetail& details, uint32_t levels);
// GET_TEXTURE_RESINFO: the sizes of each lane's level, or of the last, and the number of levels.
std::array<Lanes, isa::channels> level_sizes(const Image& image, const Lanes& wanted);

struct LevelRead {
  uint32_t level = 0;
  bool linear = false;
  LaneMask lanes = 0;
  LaneMask blending = 0;  // Those that mix it, by their weights, with what they read from the level before.
  Lanes weight{};
};

// From the largest level on.
std::vector<LevelRead> sampled_levels(LaneMask lanes, const LevelsOfDetail& details, uint32_t levels,
                                      const Sampler& sampler);
// A lane whose level the texture lacks is in none.
std::vector<LevelRead> loaded_levels(LaneMask lanes, const Lanes& wanted, uint32_t levels);

}  // namespace vliw5::exec
