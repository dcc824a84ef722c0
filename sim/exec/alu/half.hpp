#pragma once

#include <bit>
#include <cstdint>

#include "isa/program.hpp"
#include "sim/exec/step.hpp"

namespace vliw5::exec {

// The bits of the float that a float16 stands for. No step meets a denormal float, so flushing does no harm.
inline uint32_t half_to_float(uint32_t half) {
  const uint32_t size = half & 0x7FFF, rebias = (size >= 0x7C00 ? 255 - 31 : 127 - 15) << 23;
  const float denormal = static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24F;
  const uint32_t if_denormal = size < 0x400 ? ~0U : 0;  // With a branch, GCC would not vectorise a loop over lanes.
  const uint32_t magnitude =
      (std::bit_cast<uint32_t>(denormal) & if_denormal) | (((size << 13) + rebias) & ~if_denormal);
  return (half & 0x8000) << 16 | magnitude;
}

// The float16s of floats, whose denormals count as zero.
Lanes to_halves(const Lanes& floats, isa::Rounding rounding);

}  // namespace vliw5::exec
