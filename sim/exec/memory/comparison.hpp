#pragma once

#include <optional>

#include "isa/opcodes.hpp"
#include "sim/exec/step.hpp"

// The fetches that compare each texel with a reference, as for shadow maps.
namespace vliw5::exec {

// The channel of its source that holds the reference, if the op compares. Where w holds a level or a bias, Mesa is
// reported to put it in z.
constexpr std::optional<int> reference_channel(isa::FetchOp op) {
  using enum isa::FetchOp;
  if (op == SAMPLE_C_L || op == SAMPLE_C_LB || op == SAMPLE_C_G_L || op == SAMPLE_C_G_LB) return 2;
  if ((op >= SAMPLE_C && op <= SAMPLE_C_G_LZ) || op == GATHER4_C || op == GATHER4_C_O) return 3;
  return std::nullopt;
}

// Replaces each texel by 1.0 if the reference passes the comparison with it, and by 0 if not.
void compare(Lanes& texels, const Lanes& references, isa::Comparison comparison, ChannelFormat format);

}  // namespace vliw5::exec
