#pragma once

#include <cstddef>
#include <span>

// The end of a launch, when the chip drains. Timing it would take a whole wave of groups, so it is modelled: work is a
// fluid, and each server (a SIMD, or the whole chip) shares out a rate that depends on how many groups it holds.
namespace vliw5::sampling {

// How the groups of the first wave advanced, each figure from 0 to 1.
struct Sharing {
  double priority = 0;  // 1 if a few groups of each SIMD got all of its time.
  double clumping = 0;  // 1 if SIMDs differ and their groups do not. The first to finish then take all the last groups.
};

// `progress` has a figure for each of the `slots` of each SIMD in turn, and 0 for an empty one.
Sharing sharing_of(std::span<const double> progress, size_t slots);

struct Servers {
  size_t count = 1, slots = 1;  // Each holds at most `slots` groups.
  double rate_alone = 0;        // The cost for each cycle of one group on an empty chip.
  double rate_together = 0;     // That of all servers, when they hold all the groups that they can get.
  Sharing sharing;
  bool retire_in_order = false;  // A group keeps its room until all earlier ones have ended.
};

// The cycles that the groups take beyond their cost at the full rate.
struct Tail {
  double cycles = 0;
  double error = 0;  // In cycles: what it matters how the rate is shared, and how sharply it saturates.
};

// `costs` are those of the last groups, in launch order.
Tail model_tail(std::span<const double> costs, const Servers& servers);

}  // namespace vliw5::sampling
