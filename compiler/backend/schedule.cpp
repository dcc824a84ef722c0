#include <algorithm>
#include <optional>

#include "compiler/backend/backend.hpp"
#include "compiler/backend/list_scheduler.hpp"
#include "compiler/backend/liveness.hpp"
#include "isa/check.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using enum isa::AluOp;

// A long block gets fewer strategies.
constexpr size_t most_retried_nodes = 16'000;

void add_pops(std::vector<Instruction>& code) {
  std::vector<Instruction> split;
  split.reserve(code.size());
  for (Instruction& instruction : code) {
    const bool pushes = info(instruction.op).has(isa::flag::pushes_a);
    const std::vector<Value> queued = pushes ? std::exchange(instruction.results, {}) : std::vector<Value>();
    const uint32_t line = instruction.line;
    split.push_back(std::move(instruction));
    for (size_t i = 0; i < queued.size(); ++i)
      split.push_back(copy(queued[i], special(i == 0 ? isa::sel::lds_pop_a : isa::sel::lds_pop_b), line));
  }
  code = std::move(split);
}

BlockSchedule best_schedule(const Function& function, const Plan& plan, Placement& placement, const isa::Target& target,
                            Effort effort) {
  using enum Strategy::Priority;
  const auto run = [&](const Strategy& strategy) {
    return schedule_block(function, plan, placement, target, strategy);
  };
  if (effort == Effort::unpacked) return run({.priority = order, .most_members = 1});
  BlockSchedule best = run({packed_path, true});
  if (effort == Effort::quick) return best;

  // The clause temporaries hold some of the live values.
  const int affordable = plan.most_live / isa::channels + target.clause_temporaries / 2;
  const auto cost = [&](const BlockSchedule& s) {
    constexpr double excess_cost = 0.02;  // For each register.
    const double penalty = 1 + excess_cost * std::max(s.registers - affordable, 0);
    return std::pair((2 * s.bundles + s.clauses) * penalty, s.registers);
  };
  const int good_enough = plan.fewest_bundles + plan.fewest_bundles / 100;
  const Strategy strategies[] = {{path, true}, {order, true}, {path, false}, {packed_path, false}};
  for (size_t i = 0; i < std::size(strategies) && i * plan.graph.nodes.size() < most_retried_nodes; ++i) {
    if (best.registers <= affordable && best.bundles <= good_enough) break;
    if (BlockSchedule other = run(strategies[i]); cost(other) < cost(best)) best = std::move(other);
  }
  if (effort == Effort::thorough) return best;

  constexpr uint32_t shuffles = 12;
  for (uint32_t seed = 1; seed <= shuffles && best.bundles > good_enough; ++seed)
    if (BlockSchedule other = run({.fullest = true, .shuffle = seed}); cost(other) < cost(best))
      best = std::move(other);
  return best;
}

void add_cost(Cost& cost, const Plan& plan, const BlockSchedule& schedule, double frequency,
              isa::Generation generation) {
  int fetches = 0;
  for (const Node& node : plan.graph.nodes) {
    if (node.is_alu() || node.writes.empty() || node.instructions[0] == 0) continue;
    fetches += static_cast<int>(node.instructions.size());
    cost.fetch_clauses += frequency;
  }
  cost.fetches += frequency * fetches;
  cost.fewest_fetch_clauses += frequency * divide_up(fetches, isa::fetch_clause_instructions(generation));
  cost.bundles += frequency * schedule.bundles;
  cost.static_bundles += schedule.bundles;
  cost.fewest_bundles += frequency * plan.fewest_bundles;
  cost.clauses += frequency * (schedule.clauses + 1);  // The branch that ends the block waits as long.
  cost.registers_needed = std::max(cost.registers_needed, divide_up(plan.fewest_live, isa::channels));
  cost.is_register_bound |= plan.is_register_bound || schedule.is_register_bound;
}

// The manual promises a reduction's result only in PV.x.
uint8_t result_slot(const Instruction& instruction, uint8_t channel) {
  return instruction.slot == isa::t_slot || info(instruction.op).grouping == isa::Grouping::reduction ? instruction.slot
                                                                                                      : channel;
}

// Reads from PV and PS whatever the bundle before has written.
void forward_results(std::vector<Instruction>& code, const Placement& placement) {
  std::vector<std::pair<Value, uint8_t>> previous, current;
  for (Instruction& instruction : code) {
    if (!instruction.joins_bundle) previous = std::exchange(current, {});
    if (!instruction.joins_clause) previous.clear();
    if (!instruction.uses_alu()) continue;
    for (Operand& source : instruction.sources)
      for (const auto& [id, slot] : previous)
        if (source.is_value() && source.id == id) source = {Operand::Kind::forwarded, source.neg, source.abs, slot};
    for (const Value result : instruction.results)
      if (result != no_value) current.emplace_back(result, result_slot(instruction, placement.channel(result)));
  }
}

}  // namespace

Cost schedule(Function& function, Placement& placement, const isa::Target& target, Effort effort, Budget budget,
              FetchOrder fetch_order) {
  if (target.lds == isa::LdsKind::banked) add_pops(function.code);
  const Flow flow(function.code);
  const std::vector<std::vector<Value>> live = live_out(function, flow);
  GraphBuilder graphs(function, placement, target, effort == Effort::exhaustive);
  std::vector<Instruction> code;
  code.reserve(function.code.size());
  const bool has_loops = std::ranges::any_of(flow.blocks, &Block::loop_depth);
  Cost cost;
  for (size_t b = 0; b < flow.blocks.size(); ++b) {
    const int most_live = flow.blocks[b].loop_depth > 0 || !has_loops ? budget.most_live : budget.around_loops;
    const Plan plan = make_plan(graphs.build(flow.blocks[b], live[b]), function, target, most_live, fetch_order);
    const BlockSchedule best = best_schedule(function, plan, placement, target, effort);
    add_cost(cost, plan, best, flow.blocks[b].frequency(), target.generation);
    for (const auto& [id, channel] : best.channels) placement.channels[id] = channel_bit(channel);
    for (const Scheduled& scheduled : best.order) {
      Instruction& instruction = code.emplace_back(std::move(function.code[scheduled.position]));
      instruction.slot = scheduled.slot;
      instruction.channel = scheduled.channel;
      instruction.joins_bundle = scheduled.joins_bundle;
      instruction.joins_clause = scheduled.joins_clause;
    }
    if (Instruction& last = function.code[flow.blocks[b].end - 1]; !last.uses_alu()) code.push_back(std::move(last));
  }
  forward_results(code, placement);
  function.code = std::move(code);
  return cost;
}

}  // namespace vliw5::compiler::backend
