#pragma once

#include <cstdint>
#include <span>

#include "sim/device.hpp"

namespace vliw5::fuzz {

// Each generation, with doubles and then without.
std::span<Device> devices();

// A small launch that gives the kernel all that it asks for, and saves all that it writes. The bits of `choices` pick
// the shapes and types.
Launch any_launch(const Kernel& kernel, uint32_t choices);

}  // namespace vliw5::fuzz
