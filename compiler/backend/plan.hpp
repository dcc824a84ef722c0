#pragma once

#include "compiler/backend/backend.hpp"
#include "compiler/backend/graph.hpp"

namespace vliw5::compiler::backend {

// A block's work in an order that is known to fit the registers, and as parallel as they allow. The list scheduler
// departs from it only where the rest of the plan still fits.
struct Plan {
  Graph graph;                // In that order, with the fetches of each clause merged.
  std::vector<int> pressure;  // The values that are live after each node.
  int most_live = 0;          // What was asked for, or more if no order found needs so few.
  int fewest_live = 0;        // At the peak of the leanest order found.
  int fewest_bundles = 0;
  bool is_register_bound = false;  // More registers would give another plan.
};

Plan make_plan(const Graph& graph, const ir::Function& function, const isa::Target& target, int most_live,
               FetchOrder fetch_order);

}  // namespace vliw5::compiler::backend
