#pragma once

#include "sim/exec/executor.hpp"

namespace vliw5::exec {

// For a group of so many wavefronts. A launch may ask for more LDS than the kernel states.
Demand demand_of(const DecodedKernel& kernel, const config::Config& config, int wavefronts,
                 uint32_t launch_lds_bytes = 0);

}  // namespace vliw5::exec
