#include "compiler/backend/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "compiler/backend/bound.hpp"
#include "compiler/backend/liveness.hpp"
#include "compiler/backend/occupancy.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::backend {
namespace {

constexpr size_t most_retried_operations = 20'000;
constexpr int first_budget = 12;  // In registers.
constexpr int few_values = 64;
constexpr double far_from_bound = 1.15;

class Search {
 public:
  Search(const ir::Function& function, const isa::Target& target, const Options& options, const Inspect& inspect)
      : function_(function),
        target_(target),
        options_(options),
        inspect_(inspect),
        occupancy_(function.metadata, options.largest_group, target) {}

  Attempt run() {
    const Attempt plain = coalesced(function_);
    const int live = Lifetimes(plain.function, ir::Flow(plain.function.code)).peak();
    const int room = occupancy_.limit() * isa::channels;
    // A better order may need far fewer registers than the code's own.
    if (room > 0 && live < 4 * room) try_budgets(placed(plain, false), live);
    if (best_) refine(plain);
    if (best_) try_sharing_coordinates(plain, live);
    if (!best_ && live < room && is_small()) try_filling_holes(plain);
    // Packs and pinned channels leave holes, so how many values fit in the registers is found by trying. What is left
    // over lets the reads of scratch share clauses.
    if (!best_) try_spilling(plain, std::min(room * 3 / 4, live - 1));
    if (!best_)
      throw ir::Refusal{options_.group_line,
                        fmt::format("{} has only {} registers for each thread of this kernel, which is too few",
                                    target_.name, std::max(occupancy_.limit(), 0))};
    return std::move(*best_);
  }

 private:
  struct Outcome {
    Cost cost;
    int registers = 0;
  };

  Attempt coalesced(const ir::Function& function) const {
    Attempt attempt{function};
    coalesce(attempt.function);
    speculate(attempt.function);
    inspect_("coalesce", attempt.function, attempt.dump);
    return attempt;
  }

  Attempt placed(Attempt attempt, bool spread_reads) const {
    inspect_("spill", attempt.function, attempt.dump);
    attempt.placement = place(attempt.function, target_, spread_reads);
    inspect_("place", attempt.function, attempt.dump);
    return attempt;
  }

  double cycles(const Attempt& attempt) const { return occupancy_.cycles(attempt.cost, attempt.allocation.count); }
  bool is_small() const { return function_.code.size() <= most_retried_operations; }
  bool is_worth_refining() const { return options_.packing == Packing::full && is_small(); }

  Outcome consider(Attempt attempt, int budget, Effort effort) {
    if (options_.packing != Packing::full) effort = Effort::unpacked;
    attempt.cost = schedule(attempt.function, attempt.placement, target_, effort, budget);
    inspect_("schedule", attempt.function, attempt.dump);
    attempt.allocation = allocate(attempt.function, attempt.placement, target_);
    inspect_("allocate", attempt.function, attempt.dump);
    const Outcome outcome{attempt.cost, attempt.allocation.count};
    if (outcome.registers <= occupancy_.limit() && (!best_ || cycles(attempt) < cycles(*best_))) {
      best_ = std::move(attempt);
      best_budget_ = budget;
    }
    return outcome;
  }

  // Holes among the registers add to the budget, and clause temporaries take from it. So a schedule may just miss a
  // step of occupancy, or leave free registers unused, and then a second one corrects for that.
  Outcome aim_at(const Attempt& start, int budget, Effort effort) {
    const Outcome outcome = consider(start, budget, effort);
    if (best_ && !is_small()) return outcome;
    const int step = occupancy_.round_up(budget), spare = step - outcome.registers;
    if (spare > 0 && outcome.cost.is_register_bound && effort == Effort::quick)
      return consider(start, std::max(budget, outcome.cost.registers_needed + 1) + spare, effort);
    const int lower = budget + spare - 1;
    const bool could_win = !best_ || occupancy_.cycles(outcome.cost, step) < 0.99 * cycles(*best_);
    if (spare < 0 && lower > outcome.cost.registers_needed && could_win) consider(start, lower, effort);
    return outcome;
  }

  // Whether more registers could win, if they removed every empty slot and all but one fetch clause.
  bool could_gain(Cost cost, int budget) const {
    cost.bundles = cost.fewest_bundles;
    cost.clauses -= 2 * (cost.fetch_clauses - cost.fewest_fetch_clauses);
    cost.fetch_clauses = cost.fewest_fetch_clauses;
    return !best_ || occupancy_.cycles(cost, budget) < 0.99 * cycles(*best_);
  }

  // A large function gets one generous budget, unless that does not fit.
  void try_budgets(const Attempt& start, int live) {
    const int limit = occupancy_.limit();
    for (int budget = occupancy_.round_up(first_budget + (is_small() ? 0 : live / isa::channels));;) {
      const Outcome outcome = aim_at(start, budget, Effort::quick);
      if (best_ && !is_small()) return;
      if (budget == limit || outcome.cost.registers_needed > limit + target_.clause_temporaries) return;
      budget = occupancy_.round_up(std::max(budget + budget / 4, outcome.cost.registers_needed));
      if ((best_ && !outcome.cost.is_register_bound) || !could_gain(outcome.cost, budget)) return;
    }
  }

  // What keeps a schedule from its bound is mostly the ports, for registers or for constants. Either cure can also do
  // harm, so each is tried.
  void refine(const Attempt& plain) {
    const auto is_within = [&](double ratio) { return best_->cost.bundles <= ratio * best_->cost.fewest_bundles; };
    if (!is_worth_refining() || is_within(1)) return;
    const int taken = best_->allocation.count;
    const int budget = taken > occupancy_.round_up(best_budget_) ? occupancy_.round_up(taken) : best_budget_;
    aim_at(placed(plain, false), budget, Effort::thorough);
    for (const int percent : {100, 50})
      if (ir::Function preset = function_; passes::preset_stored_constants(preset, percent))
        aim_at(placed(coalesced(preset), false), budget, Effort::thorough);
    if (is_within(1.02)) return;
    aim_at(placed(plain, true), budget, Effort::thorough);
    if (is_within(1.02)) return;
    ir::Function with_loads = function_;
    if (!passes::load_constants(with_loads, target_)) return;
    passes::hoist(with_loads);
    aim_at(placed(coalesced(with_loads), true), std::max(budget, best_->allocation.count), Effort::thorough);
  }

  // The schedule's own bound counts the copies that it was given, and this one does not.
  bool is_far_from_bound() const {
    const std::vector<int> bounds = block_bounds(function_, target_);
    const std::vector<ir::Block> blocks = ir::Flow(function_.code).blocks;
    double fewest = 0;
    for (size_t b = 0; b < blocks.size(); ++b) fewest += blocks[b].frequency() * bounds[b];
    return best_->cost.bundles > far_from_bound * fewest;
  }

  // It ties up registers and fixes the order of the fetches, so it is for code that copies have made long.
  void try_sharing_coordinates(Attempt attempt, int live) {
    if (!is_worth_refining() || !is_far_from_bound() || !share_coordinates(attempt.function, target_)) return;
    try_budgets(placed(attempt, false), live);
    for (const bool spread_reads : {false, true}) aim_at(placed(attempt, spread_reads), best_budget_, Effort::thorough);
  }

  // Gives whether there was anything to scatter.
  bool try_scattered(Attempt attempt, int percent) {
    if (!scatter_fetches(attempt.function, percent)) return false;
    for (const bool spread_reads : {true, false})
      aim_at(placed(attempt, spread_reads), occupancy_.limit(), Effort::quick);
    return true;
  }

  // The values would fit, but for the channels that their packs leave empty. Copies cost less than scratch. If many
  // make room, fewer may do, and may leave room for the constants of stores too.
  void try_filling_holes(const Attempt& plain) {
    if (!try_scattered(plain, 50) || !best_) return;
    for (const int percent : {25, 10}) try_scattered(plain, percent);
    if (ir::Function preset = function_; passes::preset_stored_constants(preset, 75))
      try_scattered(coalesced(preset), 10);
  }

  // Gives by how many registers the most generous schedule misses the limit.
  int try_with_live(Attempt attempt, int most_live) {
    attempt.spilled_values = spill(attempt.function, target_, most_live);
    attempt = placed(std::move(attempt), false);
    const int limit = occupancy_.limit(), generous = limit - limit / 16 - 1;
    const int excess = consider(attempt, generous, Effort::quick).registers - limit;
    if (excess > 0 && is_small()) consider(attempt, generous - excess, Effort::quick);
    if (!best_) consider(attempt, std::min(limit - excess - limit / 8, most_live / isa::channels + 4), Effort::quick);
    // With very few registers, even a short look ahead can be too much.
    if (!best_ && most_live < few_values) consider(attempt, 0, Effort::quick);
    if (!best_ && most_live < few_values / 8) consider(attempt, 0, Effort::unpacked);
    return excess;
  }

  // What only just fits has no room to batch its reads of scratch, so one more step is tried.
  void try_spilling(const Attempt& plain, int most_live) {
    for (bool is_last = false; most_live > 0 && !is_last;) {
      is_last = best_.has_value();
      const int excess = try_with_live(plain, most_live);
      if (best_ && (excess <= 0 || !is_small())) return;
      most_live = std::clamp(most_live - (excess + 2) * isa::channels, most_live * 3 / 4, most_live * 15 / 16);
    }
  }

  const ir::Function& function_;
  const isa::Target& target_;
  const Options& options_;
  const Inspect& inspect_;
  const Occupancy occupancy_;
  std::optional<Attempt> best_;  // Of those that fit.
  int best_budget_ = 0;
};

}  // namespace

Attempt best_attempt(const ir::Function& function, const isa::Target& target, const Options& options,
                     const Inspect& inspect) {
  return Search(function, target, options, inspect).run();
}

}  // namespace vliw5::compiler::backend
