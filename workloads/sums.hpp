#pragma once

#include "workloads/toolkit.hpp"

namespace vliw5::workloads {

enum class Axis : uint8_t { across, down };

// Adds up an (H, W, 4) int32 texture along one axis, channel by channel, in pixel launches that each shorten it
// sixteen times. Partial sums stay on the device.
Buffer sum_along(Job& job, Buffer texture, Axis axis);

}  // namespace vliw5::workloads
