#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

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
};

// The part of a launch that sampling runs in place of the whole.
struct Excerpt {
  std::vector<GroupRecord> groups;  // In the order in which they start.
  // Called before each write to bound memory, with the bytes of one lane. The run must be on one thread.
  std::function<void(std::span<std::byte>)> before_write;
};

}  // namespace vliw5::exec
