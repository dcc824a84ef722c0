#pragma once

#include <optional>

#include "compiler/backend/search.hpp"

namespace vliw5::compiler::backend {

// One way to prepare a function for the scheduler. Each step can do harm as well as good, so the search tries them.
struct Recipe {
  int preset_percent = 0;  // Of the constants that are stored beside a loop's results.
  bool loads_constants = false;
  bool joins_chains = false;
  bool shares_coordinates = false;
  int rotate_percent = 0;
  int most_live = 0;  // For spilling, or else 0.
  int scatter_percent = 0;
  ChannelPolicy channels;
  FetchOrder fetch_order = FetchOrder::by_need;
};

// A function that is ready for the scheduler.
struct Prepared {
  Recipe recipe;
  Attempt attempt;
  int presets = 0;
};

// Runs the back end's passes as far as place().
class Preparer {
 public:
  Preparer(const ir::Function& function, const isa::Target& target, const Inspect& inspect);

  // In values, at the peak of the code's own order.
  int live() const { return live_; }
  // Gives nothing if a step of the recipe finds no work.
  std::optional<Prepared> prepare(const Recipe& recipe) const;

 private:
  Attempt coalesced(ir::Function function) const;
  std::optional<Prepared> with_constants_moved(const Recipe& recipe) const;

  const ir::Function& function_;
  const isa::Target& target_;
  const Inspect& inspect_;
  const Attempt plain_;
  const int live_;
};

}  // namespace vliw5::compiler::backend
