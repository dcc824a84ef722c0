#include "compiler/backend/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "compiler/backend/bound.hpp"
#include "compiler/backend/occupancy.hpp"
#include "compiler/backend/recipe.hpp"
#include "isa/check.hpp"

namespace vliw5::compiler::backend {
namespace {

constexpr size_t most_retried_operations = 20'000, most_polished_operations = 3'000;
constexpr int first_budget = 12;  // In registers, as every budget here is.
constexpr int few_values = 64;
constexpr double near_bound = 1.05, far_from_bound = 1.12;

// Gives the ratio of a schedule's bundles to the program's bound, which leaves out the copies that the back end adds.
class Yardstick {
 public:
  Yardstick(const ir::Function& function, const isa::Target& target) {
    const std::vector<int> bounds = block_bounds(function, target);
    const std::vector<ir::Block> blocks = ir::Flow(function.code).blocks;
    for (size_t b = 0; b < blocks.size(); ++b) repeated_ += (blocks[b].frequency() - 1) * bounds[b];
    whole_ = lower_bound(function, bounds, target);
  }

  double loops(const Cost& cost) const { return (cost.bundles - cost.static_bundles) / std::max(repeated_, 1.0); }
  // Of that and the ratio for the whole code.
  double worse(const Cost& cost) const { return std::max(loops(cost), cost.static_bundles / std::max(whole_, 1.0)); }

 private:
  double whole_ = 0, repeated_ = 0;
};

class Search {
 public:
  Search(const ir::Function& function, const isa::Target& target, const Options& options, const Inspect& inspect)
      : function_(function),
        target_(target),
        options_(options),
        inspect_(inspect),
        occupancy_(function.metadata, options.largest_group, target),
        yardstick_(function, target),
        preparer_(function, target, inspect) {}

  Attempt run() {
    const int live = preparer_.live(), room = occupancy_.limit() * isa::channels;
    // A better order may need far fewer registers than the code's own.
    if (room > 0 && live < 4 * room) try_budgets({});
    if (best_) refine();
    if (live < room && is_short_of_registers()) try_filling_holes(0);
    // Spilling counts those holes as taken, so a little more than the room may be left.
    const bool has_scratch = function_.metadata.scratch_vectors + live <= isa::max_scratch_vectors;
    if (live < 2 * room && has_scratch && is_short_of_registers()) try_filling_holes(room * 17 / 16);
    // Packs and pinned channels leave holes, so how many values fit in the registers is found by trying. What is left
    // over lets the reads of scratch share clauses.
    if (!best_ || (best_->spilled_values > 0 && is_small())) try_spilling(std::min(room * 3 / 4, live - 1));
    if (!best_)
      throw ir::Refusal{options_.group_line,
                        fmt::format("{} has only {} registers for each thread of this kernel, which is too few",
                                    target_.name, std::max(occupancy_.limit(), 0))};
    if (is_worth_refining() && ratio_to_bound() > far_from_bound) remove_overheads();
    return std::move(*best_);
  }

 private:
  struct Outcome {
    Cost cost;
    int registers = 0;
  };

  double ratio_to_bound() const { return yardstick_.worse(best_->cost); }
  double cycles(const Attempt& attempt) const { return occupancy_.cycles(attempt.cost, attempt.allocation.count); }
  bool is_small() const { return function_.code.size() <= most_retried_operations; }
  bool is_worth_refining() const { return options_.packing == Packing::full && is_small(); }
  // Of the bound of its own operations, copies included.
  bool is_within(double ratio) const { return best_->cost.bundles <= ratio * best_->cost.fewest_bundles; }

  bool is_short_of_registers() const {
    if (!best_) return true;
    const bool has_all = occupancy_.round_up(best_->allocation.count) == occupancy_.limit();
    return options_.packing == Packing::full && has_all && best_->cost.is_register_bound && !is_within(near_bound);
  }

  // The share of the best schedule's cycles that a rotated one must get below. Wavefronts and clauses count for more
  // than the estimate says when a loop waits for memory, or when few wavefronts run. Nor is longer code worth a tie.
  std::optional<double> bar_for_rotation(const Attempt& attempt) const {
    const bool loses_wavefronts = attempt.allocation.count > polishing_registers_;
    const bool adds_clauses = attempt.cost.clauses > 1.05 * best_->cost.clauses;
    if (loses_wavefronts || adds_clauses) return 0.9;
    if (best_recipe_.rotate_percent == 0 && attempt.cost.static_bundles > best_->cost.static_bundles) return 0.99;
    return std::nullopt;
  }

  bool is_better(const Attempt& attempt, const Recipe& recipe) const {
    constexpr double tie = 0.005;
    const double ratio = cycles(attempt) / cycles(*best_);
    if (!polishing_registers_) return ratio < 1;
    if (const auto bar = recipe.rotate_percent > 0 ? bar_for_rotation(attempt) : std::nullopt) return ratio < *bar;
    if (std::abs(ratio - 1) > tie) return ratio < 1;
    // A loop may run for far longer than the estimate assumes, so it never grows for the sake of the code around it.
    if (yardstick_.loops(attempt.cost) > yardstick_.loops(best_->cost)) return false;
    const auto rank = [&](const Attempt& any) {
      return std::tuple(std::max(yardstick_.loops(any.cost), far_from_bound), yardstick_.worse(any.cost),
                        any.cost.bundles, cycles(any));
    };
    return rank(attempt) < rank(*best_);
  }

  Budget values_for(const Prepared& start, int budget) const {
    // Presets lie in channels that were empty.
    const int values = budget * isa::channels + start.presets;
    // Where the registers are all taken, work that runs once must not be what makes them overflow.
    return {values, start.recipe.most_live > 0 ? values * 3 / 4 : values};
  }

  Outcome consider(const Prepared& start, int budget, Effort effort) {
    if (options_.packing != Packing::full) effort = Effort::unpacked;
    Attempt attempt = start.attempt;
    attempt.cost = schedule(attempt.function, attempt.placement, target_, effort, values_for(start, budget),
                            start.recipe.fetch_order);
    inspect_("schedule", attempt.function, attempt.dump);
    attempt.allocation = allocate(attempt.function, attempt.placement, target_);
    inspect_("allocate", attempt.function, attempt.dump);
    const Outcome outcome{attempt.cost, attempt.allocation.count};
    if (outcome.registers <= occupancy_.limit() && (!best_ || is_better(attempt, start.recipe))) {
      best_ = std::move(attempt);
      best_recipe_ = start.recipe;
      best_channels_ = start.attempt.placement.channels;
      best_budget_ = budget;
    }
    return outcome;
  }

  // Holes among the registers add to the budget, and clause temporaries take from it. So a schedule may just miss a
  // step of occupancy, or leave free registers unused, and then a second one corrects for that.
  Outcome aim_at(const Prepared& start, int budget, Effort effort) {
    const Outcome outcome = consider(start, budget, effort);
    if (best_ && !is_small()) return outcome;
    const int step = polishing_registers_.value_or(occupancy_.round_up(budget)), spare = step - outcome.registers;
    if (spare > 0 && outcome.cost.is_register_bound && effort == Effort::quick)
      return consider(start, std::max(budget, outcome.cost.registers_needed + 1) + spare, effort);
    const int lower = budget + spare - 1;
    const double least_gain = polishing_registers_ ? 1 : 0.99;
    const bool could_win = !best_ || occupancy_.cycles(outcome.cost, step) < least_gain * cycles(*best_);
    if (spare < 0 && lower > outcome.cost.registers_needed && could_win) consider(start, lower, effort);
    return outcome;
  }

  // Looks for the largest budget whose schedule takes no more than `registers`, and gives it, or else 0.
  int close_in_on(const Prepared& start, int budget, int registers) {
    const int most_tries = is_small() ? 5 : 3;
    std::optional<int> fits, too_much;
    for (int tries = 0; tries < most_tries && budget != fits; ++tries) {
      const Outcome outcome = consider(start, budget, Effort::quick);
      const int spare = registers - outcome.registers;
      (spare >= 0 ? fits : too_much) = budget;
      const bool is_at_an_end = spare >= 0 ? !outcome.cost.is_register_bound : budget <= outcome.cost.registers_needed;
      if (is_at_an_end) break;
      if (fits && too_much)
        budget = (*fits + *too_much) / 2;
      else if (fits)
        budget += 2 * spare + 1;
      else
        budget = std::max(budget + spare - 1 - tries, outcome.cost.registers_needed);
    }
    return fits.value_or(0);
  }

  // Whether more registers could win, if they removed every empty slot and all but one fetch clause.
  bool could_gain(Cost cost, int budget) const {
    cost.bundles = cost.fewest_bundles;
    cost.clauses -= 2 * (cost.fetch_clauses - cost.fewest_fetch_clauses);
    cost.fetch_clauses = cost.fewest_fetch_clauses;
    return !best_ || occupancy_.cycles(cost, budget) < 0.99 * cycles(*best_);
  }

  // A large function gets one generous budget, unless that does not fit.
  void try_budgets(const Recipe& recipe) {
    const std::optional<Prepared> start = preparer_.prepare(recipe);
    if (!start) return;
    const int limit = occupancy_.limit();
    for (int budget = occupancy_.round_up(first_budget + (is_small() ? 0 : preparer_.live() / isa::channels));;) {
      const Outcome outcome = aim_at(*start, budget, Effort::quick);
      if (best_ && !is_small()) return;
      if (budget == limit || outcome.cost.registers_needed > limit + target_.clause_temporaries) return;
      budget = occupancy_.round_up(std::max(budget + budget / 4, outcome.cost.registers_needed));
      if ((best_ && !outcome.cost.is_register_bound) || !could_gain(outcome.cost, budget)) return;
    }
  }

  // What keeps a schedule from the bound of its own operations is mostly the ports, for registers or for constants.
  void refine() {
    if (!is_worth_refining() || is_within(1)) return;
    const auto try_recipe = [&](const Recipe& recipe, int budget) {
      if (const std::optional<Prepared> start = preparer_.prepare(recipe)) aim_at(*start, budget, Effort::thorough);
    };
    const int taken = best_->allocation.count;
    const int budget = taken > occupancy_.round_up(best_budget_) ? occupancy_.round_up(taken) : best_budget_;
    for (const int percent : {0, 100, 50}) try_recipe({.preset_percent = percent}, budget);
    if (is_within(1.02)) return;
    constexpr ChannelPolicy spread{.spreads_reads = true};
    try_recipe({.channels = spread}, budget);
    if (is_within(1.02)) return;
    try_recipe({.loads_constants = true, .channels = spread}, std::max(budget, best_->allocation.count));
  }

  // The values, or all but a few, would fit but for the channels that their packs leave empty. Copies cost less than
  // scratch.
  void try_filling_holes(int most_live) {
    const int limit = occupancy_.limit();
    for (const int percent : is_small() ? std::vector{0, 15, 30, 50} : std::vector{0, 30}) {
      if (percent == 0 && most_live > 0) continue;
      const auto start = preparer_.prepare({.joins_chains = true,
                                            .most_live = most_live,
                                            .scatter_percent = percent,
                                            .channels = {.spreads_reads = true}});
      if (!start || close_in_on(*start, limit, limit) >= limit) return;
    }
  }

  // Gives whether the values that are left fit with a generous budget.
  bool try_with_live(int most_live) {
    const Prepared start = preparer_.prepare({.joins_chains = true, .most_live = most_live}).value();
    const int limit = occupancy_.limit(), generous = limit - limit / 16 - 1;
    const int budget = close_in_on(start, generous, limit);
    // With very few registers, even a short look ahead can be too much.
    if (!best_ && most_live < few_values) consider(start, 0, Effort::quick);
    if (!best_ && most_live < few_values / 8) consider(start, 0, Effort::unpacked);
    return budget >= generous;
  }

  // What only just fits has no room to batch its reads of scratch, or even to fill its slots. So one more step is
  // tried, and another if slots are still empty.
  void try_spilling(int most_live) {
    for (int steps_that_fit = 0; most_live > 0; most_live = most_live * 13 / 16) {
      if (try_with_live(most_live) && best_) return;
      if (best_ && ++steps_that_fit >= (is_within(near_bound) ? 2 : 3)) return;
    }
  }

  // Copies, and waits for addresses, can make code far longer than its bound. The cures are tried one upon another,
  // with the registers that the best schedule has already paid for.
  void remove_overheads() {
    if (best_recipe_.most_live == 0) try_budgets({.shares_coordinates = true});
    if (function_.code.size() > most_polished_operations) return;
    polishing_registers_ = occupancy_.round_up(std::max(best_->allocation.count, first_budget));
    aim_at(preparer_.prepare(best_recipe_).value(), best_budget_, Effort::exhaustive);
    try_reshaping_loops();
    try_changing([](Recipe& recipe) { recipe.channels.spreads_reads = !recipe.channels.spreads_reads; });
    for (const int uneven : {1, 8, isa::addressable_gprs})
      try_changing([&](Recipe& recipe) { recipe.channels.most_uneven = uneven; });
    for (const int percent : {100, 60, 30, 10})
      try_changing([&](Recipe& recipe) { recipe.preset_percent = std::max(recipe.preset_percent, percent); });
  }

  // Sharing and rotation change how many registers a schedule needs, so it finds a budget of its own.
  void try_reshaped(Recipe recipe, bool shares_coordinates, int rotate_percent) {
    recipe.shares_coordinates = shares_coordinates;
    recipe.rotate_percent = rotate_percent;
    const std::optional<Prepared> start = preparer_.prepare(recipe);
    if (!start) return;
    if (const int budget = close_in_on(*start, *polishing_registers_, *polishing_registers_))
      aim_at(*start, budget, Effort::exhaustive);
  }

  void try_reshaping_loops() {
    const Recipe before = best_recipe_;
    const bool is_worth_rotating = yardstick_.loops(best_->cost) > near_bound;
    try_reshaped(before, true, 0);
    if (!is_worth_rotating) return;
    for (const bool shares : {true, false}) try_reshaped(before, shares, 100);
    if (yardstick_.loops(best_->cost) <= far_from_bound) return;
    for (const bool shares : {true, false}) try_reshaped(before, shares, 50);
    if (yardstick_.loops(best_->cost) <= far_from_bound) return;
    Recipe in_order = before;
    in_order.fetch_order = FetchOrder::as_written;
    for (const int percent : {0, 100}) try_reshaped(in_order, true, percent);
  }

  // Schedules the best recipe with one change, unless that changes nothing.
  template <class Change>
  void try_changing(Change change) {
    if (ratio_to_bound() <= near_bound) return;
    Recipe recipe = best_recipe_;
    change(recipe);
    const std::optional<Prepared> start = preparer_.prepare(recipe);
    if (start && start->attempt.placement.channels != best_channels_) aim_at(*start, best_budget_, Effort::exhaustive);
  }

  const ir::Function& function_;
  const isa::Target& target_;
  const Options& options_;
  const Inspect& inspect_;
  const Occupancy occupancy_;
  const Yardstick yardstick_;
  const Preparer preparer_;
  std::optional<Attempt> best_;  // Of those that fit.
  Recipe best_recipe_;
  std::vector<ir::ChannelMask> best_channels_;  // Before it was scheduled.
  int best_budget_ = 0;
  std::optional<int> polishing_registers_;  // Once overheads are being removed.
};

}  // namespace

Attempt best_attempt(const ir::Function& function, const isa::Target& target, const Options& options,
                     const Inspect& inspect) {
  return Search(function, target, options, inspect).run();
}

}  // namespace vliw5::compiler::backend
