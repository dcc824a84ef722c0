#pragma once

namespace vliw5::sampling {

// A quantity of work, in instructions of whole wavefronts.
struct Amount {
  double steps = 0, passes = 0;
  double accesses = 0;  // Fetches, exports and memory instructions.

  // One figure for all three. A unit is about one bundle's time, on the chip and on the host.
  double cost() const {
    constexpr double access_cost = 8;
    return steps + passes + access_cost * accesses;
  }

  Amount& operator+=(const Amount& other) {
    steps += other.steps;
    passes += other.passes;
    accesses += other.accesses;
    return *this;
  }
  Amount operator*(double factor) const { return {steps * factor, passes * factor, accesses * factor}; }
};

}  // namespace vliw5::sampling
