#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/exec/decoded.hpp"
#include "sim/timing/occupancy.hpp"

namespace vliw5::analysis {

constexpr uint32_t default_trips = 32;

// The cycles that one resource needs for each wavefront of a SIMD, while all SIMDs run.
struct Cost {
  std::string_view resource;  // As `bottleneck` names it.
  double cycles = 0;
};

// A guess from the code alone: both sides of each branch run, reads hit L1 and use no more of a texel than they
// return, and the LDS has no conflicts. A loop runs `trips` times; by default as its constant says, or default_trips.
std::vector<Cost> estimate(const exec::DecodedKernel& kernel, const config::Config& chip,
                           const timing::Occupancy& occupancy, std::optional<uint32_t> trips);

}  // namespace vliw5::analysis
