#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/events/work.hpp"

namespace vliw5::exec {

// How much some wavefronts have executed.
struct Effort {
  uint64_t steps = 0, passes = 0;
  uint64_t accesses = 0;  // Fetches, exports and memory instructions.

  Effort& operator+=(const Effort& other) {
    steps += other.steps;
    passes += other.passes;
    accesses += other.accesses;
    return *this;
  }
  bool operator==(const Effort&) const = default;
};

struct GroupRecord {
  uint64_t group = 0;  // Its number in the whole launch. The run fills in the rest.
  Effort effort;
  events::Cycle start = 0, end = 0;  // Only if it is timed.
};

// The part of a launch that sampling runs in place of the whole.
struct Excerpt {
  struct ShortLoop {
    uint32_t cf_address = 0;  // Of its LOOP_START.
    uint64_t iterations = 0;  // It ends after so many.
  };

  std::vector<GroupRecord> groups;  // In the order in which they start.
  std::optional<ShortLoop> short_loop;

  uint64_t most_iterations(uint32_t cf_address) const {
    return short_loop && short_loop->cf_address == cf_address ? short_loop->iterations : ~uint64_t{0};
  }
};

}  // namespace vliw5::exec
