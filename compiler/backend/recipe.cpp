#include "compiler/backend/recipe.hpp"

#include "compiler/backend/bound.hpp"
#include "compiler/backend/liveness.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::backend {

Preparer::Preparer(const ir::Function& function, const isa::Target& target, const Inspect& inspect)
    : function_(function),
      target_(target),
      inspect_(inspect),
      plain_(coalesced(function)),
      live_(Lifetimes(plain_.function, ir::Flow(plain_.function.code)).peak()) {}

Attempt Preparer::coalesced(ir::Function function) const {
  Attempt attempt{std::move(function)};
  coalesce(attempt.function);
  speculate(attempt.function);
  inspect_("coalesce", attempt.function, attempt.dump);
  return attempt;
}

// These steps need single-assignment form, so the function is coalesced anew.
std::optional<Prepared> Preparer::with_constants_moved(const Recipe& recipe) const {
  if (recipe.preset_percent == 0 && !recipe.loads_constants) return Prepared{recipe, plain_};
  ir::Function function = function_;
  const int presets = passes::preset_stored_constants(function, recipe.preset_percent);
  if (recipe.preset_percent > 0 && presets == 0) return std::nullopt;
  if (recipe.loads_constants) {
    if (!passes::load_constants(function, target_)) return std::nullopt;
    passes::hoist(function);
  }
  return Prepared{recipe, coalesced(std::move(function)), presets};
}

std::optional<Prepared> Preparer::prepare(const Recipe& recipe) const {
  std::optional<Prepared> prepared = with_constants_moved(recipe);
  if (!prepared) return std::nullopt;
  Attempt& attempt = prepared->attempt;
  ir::Function& function = attempt.function;
  if (recipe.joins_chains) join_chains(function);
  if (recipe.shares_coordinates && !share_coordinates(function, target_)) return std::nullopt;
  if (recipe.rotate_percent > 0) {
    if (!rotate_addresses(function, target_, recipe.rotate_percent)) return std::nullopt;
    attempt.rotated_bounds = block_bounds(function, target_);
  }
  if (recipe.most_live > 0) attempt.spilled_values = spill(function, target_, recipe.most_live);
  if (recipe.scatter_percent > 0 && !scatter_fetches(function, recipe.scatter_percent)) return std::nullopt;
  inspect_("spill", function, attempt.dump);
  attempt.placement = place(function, target_, recipe.channels);
  inspect_("place", function, attempt.dump);
  return prepared;
}

}  // namespace vliw5::compiler::backend
