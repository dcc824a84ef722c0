#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "compiler/backend/backend.hpp"
#include "compiler/compiler.hpp"

namespace vliw5::compiler::backend {

// The outcome of the back end, for one way of preparing the function.
struct Attempt {
  ir::Function function;
  Placement placement;
  Allocation allocation;
  Cost cost;
  int spilled_values = 0;
  std::vector<int> rotated_bounds;  // Of each block, if addresses have moved to the trip before.
  std::string dump;
};

// Called after each pass, with the dump of the attempt that it belongs to.
using Inspect = std::function<void(std::string_view pass, const ir::Function&, std::string& dump)>;

// Runs the back end with several register budgets and placements, and gives what should be fastest. Throws ir::Refusal
// if nothing fits the largest group.
Attempt best_attempt(const ir::Function& function, const isa::Target& target, const Options& options,
                     const Inspect& inspect);

}  // namespace vliw5::compiler::backend
