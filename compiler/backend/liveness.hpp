#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/flow.hpp"

namespace vliw5::compiler::backend {

// Each instruction, or once scheduled each bundle, is a step of four points in time.
enum Phase : uint32_t { reading, writing, block_end, next_block_start, phases };

struct Segment {
  uint32_t first = 0, last = 0;  // Points, inclusive.
};

// For each block, the values that are live at its end, in order. A value may have several definitions.
std::vector<std::vector<ir::Value>> live_out(const ir::Function& function, const ir::Flow& flow);

// The values that hold a register for long: across blocks, or over many instructions.
std::vector<bool> long_lived_values(const ir::Function& function);

struct Lifetimes {
  Lifetimes(const ir::Function& function, const ir::Flow& flow);

  uint32_t point(uint32_t position, Phase phase) const { return steps[position] * phases + phase; }
  uint32_t point_count() const { return (steps.back() + 1) * phases; }
  // The most values that are live at once.
  int peak() const;

  std::vector<uint32_t> steps;                 // Of each instruction.
  std::vector<std::vector<Segment>> segments;  // Of each value, in order. A write that nothing reads is one point.
};

}  // namespace vliw5::compiler::backend
