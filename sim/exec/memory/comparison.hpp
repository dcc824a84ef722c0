#pragma once

#include <optional>

#include "isa/opcodes.hpp"
#include "sim/exec/step.hpp"

// The fetches that compare each texel with a reference, as for shadow maps.
namespace vliw5::exec {

// The channel of its source that holds the reference, if the op compares.
std::optional<int> reference_channel(isa::FetchOp op);

// Replaces each texel by 1.0 if the reference passes the comparison with it, and by 0 if not.
void compare(Lanes& texels, const Lanes& references, isa::Comparison comparison, ChannelFormat format);

}  // namespace vliw5::exec
