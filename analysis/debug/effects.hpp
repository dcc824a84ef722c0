#pragma once

#include "analysis/debug/scope.hpp"

// What a bundle or a CF instruction has just done.
namespace vliw5::analysis {

// Some lanes did what a breakpoint waits for.
struct Effect {
  exec::LaneMask lanes = 0;
  uint32_t line = 0;
  std::optional<uint32_t> step;
};

// `lanes` ran at `site`, and the scope is of the place after it.
std::vector<Effect> nans_made(const Scope& scope, Site site, exec::LaneMask lanes);

// To device memory in [first, end).
std::vector<Effect> writes_made(const Scope& scope, Site site, uint64_t first, uint64_t end);

}  // namespace vliw5::analysis
