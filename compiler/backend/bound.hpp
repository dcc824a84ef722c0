#pragma once

#include <vector>

#include "compiler/ir/ir.hpp"

namespace vliw5::compiler::backend {

// An ALU operation, and the bundles that its dependences put before and after it.
struct Task {
  isa::AluOp op;
  int before = 0, after = 0;
  bool stands_alone = false;
};

// No schedule of these tasks has fewer bundles.
int fewest_bundles(std::vector<Task> tasks, const isa::Target& target);

// For each block, the bundles that no schedule of its operations can go below. Moves do not count.
std::vector<int> block_bounds(const ir::Function& function, const isa::Target& target);

// Their sum, with the moves that no choice of registers avoids. The function is in single-assignment form.
int lower_bound(const ir::Function& function, const std::vector<int>& block_bounds, const isa::Target& target);

}  // namespace vliw5::compiler::backend
