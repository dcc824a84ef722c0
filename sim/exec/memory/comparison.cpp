#include "sim/exec/memory/comparison.hpp"

#include <bit>
#include <cmath>
#include <compare>

#include "sim/exec/alu/micro_op.hpp"

namespace vliw5::exec {

void compare(Lanes& texels, const Lanes& references, isa::Comparison comparison, ChannelFormat format) {
  using enum isa::Comparison;
  const bool is_fraction = format == ChannelFormat::unorm8 || format == ChannelFormat::unorm16;
  const auto allows = [&](isa::Comparison part) {
    return (static_cast<int>(comparison) & static_cast<int>(part)) != 0;
  };
  for (int lane = 0; lane < lane_count; ++lane) {
    const auto given = std::bit_cast<float>(references[lane]), texel = std::bit_cast<float>(texels[lane]);
    const std::partial_ordering order = (is_fraction ? std::fmin(std::fmax(given, 0.0F), 1.0F) : given) <=> texel;
    const bool passes = order == std::partial_ordering::unordered ? allows(less) && allows(greater)
                                                                  : allows(std::is_lt(order)   ? less
                                                                           : std::is_gt(order) ? greater
                                                                                               : equal);
    texels[lane] = passes ? float_one : 0;
  }
}

}  // namespace vliw5::exec
