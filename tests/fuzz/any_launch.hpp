#pragma once

#include <cstdint>
#include <span>

#include "sim/device.hpp"

namespace vliw5::fuzz {

// A chip with doubles of each generation, in the order of isa::Generation, and then two without.
std::span<Device> devices();

// A small launch that gives the kernel all that it asks for, and saves all that it writes. The bits of `choices` pick
// the shapes and types.
Launch any_launch(const Kernel& kernel, uint32_t choices);

}  // namespace vliw5::fuzz
