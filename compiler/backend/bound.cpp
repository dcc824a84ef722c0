#include "compiler/backend/bound.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "compiler/backend/backend.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

// The tasks that cannot start before some bundle need room after it, and then the shortest of their tails.
int fewest_by_start(std::vector<Task>& tasks, const isa::Target& target) {
  std::sort(tasks.begin(), tasks.end(), [](const Task& a, const Task& b) { return a.before > b.before; });
  const isa::SlotLoad room = isa::capacity(target);
  struct Demand {
    int per_bundle, slots = 0, shortest_tail = INT_MAX;
  } all{room.all}, vector{room.vector}, t{room.t};
  int fewest = 0;
  for (const Task& task : tasks) {
    // The compiler keeps this conversion to slot t, but other code need not.
    isa::SlotLoad load =
        task.op == isa::AluOp::FLT_TO_INT ? isa::load_of(task.op, target) : bundle_load(task.op, target);
    if (task.stands_alone) load.all = room.all;
    for (const auto& [demand, slots] : {std::pair{&all, load.all}, {&vector, load.vector}, {&t, load.t}}) {
      if (slots == 0) continue;
      demand->slots += slots;
      demand->shortest_tail = std::min(demand->shortest_tail, task.after);
      fewest = std::max(
          fewest, task.before + (demand->slots + demand->per_bundle - 1) / demand->per_bundle + demand->shortest_tail);
    }
    fewest = std::max(fewest, task.before + 1 + task.after);
  }
  return fewest;
}

bool takes_a_bundle(const Instruction& instruction) { return instruction.uses_alu() && !instruction.is_copy(); }

// The moves that must have run before an instruction, wherever they are put.
class NeededMoves {
 public:
  int of(const Instruction& instruction) {
    if (instruction.kind == Kind::loop) return to_start_loop(instruction.arguments);
    if (instruction.kind != Kind::fetch && instruction.kind != Kind::transfer) return 0;
    // These read only registers, but a swizzle may give 0 and 1.
    int moves = 0;
    for (const Operand source : instruction.sources)
      if (source.is_literal() && source != real(0) && source != real(1)) moves += in_registers_.insert(source).second;
    return moves;
  }

 private:
  // Each variable has a register of its own, and a value can leave its register to only one.
  int to_start_loop(const std::vector<Operand>& starts) {
    std::set<Operand> inherited;
    for (const Operand start : starts) (start.is_value() ? inherited : in_registers_).insert(start);
    return static_cast<int>(std::ranges::count_if(starts, &Operand::exists) - std::ssize(inherited));
  }

  std::set<Operand> in_registers_;
};

}  // namespace

int fewest_bundles(std::vector<Task> tasks, const isa::Target& target) {
  const int forward = fewest_by_start(tasks, target);
  for (Task& task : tasks) std::swap(task.before, task.after);
  return std::max(forward, fewest_by_start(tasks, target));
}

int lower_bound(const Function& function, const isa::Target& target) {
  const std::vector<Instruction>& code = function.code;
  const std::vector<uint32_t> defined_at = definitions(function);
  std::vector<int> before(code.size()), after(code.size());
  const int width = isa::capacity(target).all;
  NeededMoves moves;
  int total = 0, slots = 0;
  for (const Block& block : Flow(code).blocks) {
    const auto for_each_producer = [&](uint32_t i, auto visit) {
      for (const Operand source : code[i].sources)
        if (source.is_value() && defined_at[source.id] >= block.begin) visit(defined_at[source.id]);
    };
    std::vector<Task> tasks;
    for (uint32_t i = block.begin; i < block.end; ++i)
      for_each_producer(i, [&](uint32_t p) { before[i] = std::max(before[i], before[p] + takes_a_bundle(code[p])); });
    for (uint32_t i = block.begin; i < block.end; ++i) slots += moves.of(code[i]);
    const bool test_is_last = stands_alone(function, code[block.end - 1]);
    for (uint32_t i = block.end; i-- > block.begin;) {
      if (test_is_last && i + 1 < block.end) after[i] = std::max(after[i], 1);
      for_each_producer(i, [&](uint32_t p) { after[p] = std::max(after[p], after[i] + takes_a_bundle(code[i])); });
      if (takes_a_bundle(code[i])) tasks.push_back({code[i].op, before[i], after[i], stands_alone(function, code[i])});
    }
    for (const Task& task : tasks) slots += task.stands_alone ? width : isa::load_of(task.op, target).all;
    // A move may fill a slot that any block so far has left empty.
    total = std::max(total + fewest_bundles(std::move(tasks), target), divide_up(slots, width));
  }
  return total;
}

}  // namespace vliw5::compiler::backend
