#include "compiler/backend/bound.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"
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
      fewest = std::max(fewest, task.before + divide_up(demand->slots, demand->per_bundle) + demand->shortest_tail);
    }
    fewest = std::max(fewest, task.before + 1 + task.after);
  }
  return fewest;
}

bool takes_a_bundle(const Instruction& instruction) { return instruction.uses_alu() && !instruction.is_copy(); }

// For each source of each instruction, the position of the last write before it.
std::vector<std::vector<uint32_t>> last_writes(const Function& function) {
  std::vector<std::vector<uint32_t>> writes;
  std::vector<uint32_t> written_at(function.value_count());
  for (uint32_t i = 0; i < function.code.size(); ++i) {
    writes.emplace_back();
    for (const Operand source : function.code[i].sources)
      writes.back().push_back(source.is_value() ? written_at[source.id] : 0);
    for (const Value result : function.code[i].results)
      if (result != no_value) written_at[result] = i;
  }
  return writes;
}

class BlockBound {
 public:
  BlockBound(const Function& function, const isa::Target& target)
      : function_(function), code_(function.code), target_(target), last_writes_(last_writes(function)) {}

  int of(const Block& block) const {
    return std::max({by_dependences(block, takes_a_bundle), without_full_bundles(block, &isa::SlotLoad::all),
                     without_full_bundles(block, &isa::SlotLoad::vector), by_stored_channels(block)});
  }

 private:
  // The position of what writes a source of the reader, if that is in the block.
  std::optional<uint32_t> producer(const Block& block, size_t reader, size_t source) const {
    if (!code_[reader].sources[source].is_value() || last_writes_[reader][source] < block.begin) return std::nullopt;
    return last_writes_[reader][source];
  }

  // Only the operations that `count` take slots and time. The others just hand on their dependences.
  template <class Counts>
  int by_dependences(const Block& block, Counts counts) const {
    std::vector<int> before(block.end - block.begin), after(before.size());
    const auto for_each_producer = [&](size_t i, auto visit) {
      for (size_t s = 0; s < code_[block.begin + i].sources.size(); ++s)
        if (const auto position = producer(block, block.begin + i, s)) visit(*position - block.begin);
    };
    const auto latency = [&](size_t i) -> int { return counts(code_[block.begin + i]); };
    for (size_t i = 0; i < before.size(); ++i)
      for_each_producer(i, [&](size_t p) { before[i] = std::max(before[i], before[p] + latency(p)); });
    const Instruction& branch = code_[block.end - 1];
    const bool test_is_last = counts(branch) && stands_alone(function_, branch);
    std::vector<Task> tasks;
    for (size_t i = after.size(); i-- > 0;) {
      const Instruction& instruction = code_[block.begin + i];
      if (test_is_last && &instruction != &branch) after[i] = std::max(after[i], 1);
      for_each_producer(i, [&](size_t p) { after[p] = std::max(after[p], after[i] + latency(i)); });
      if (counts(instruction))
        tasks.push_back({instruction.op, before[i], after[i], stands_alone(function_, instruction)});
    }
    return fewest_bundles(std::move(tasks), target_);
  }

  // Take out each bundle in which one operation fills these slots. What is left holds the others that need them.
  int without_full_bundles(const Block& block, int isa::SlotLoad::* slots) const {
    const int room = isa::capacity(target_).*slots;
    const auto taken = [&](const Instruction& instruction) {
      if (!takes_a_bundle(instruction)) return 0;
      return stands_alone(function_, instruction) ? room : bundle_load(instruction.op, target_).*slots;
    };
    const auto code = std::span(code_).subspan(block.begin, block.end - block.begin);
    const auto full = static_cast<int>(std::ranges::count(code, room, taken));
    if (full == 0) return 0;
    return full +
           by_dependences(block, [&](const Instruction& other) { return taken(other) > 0 && taken(other) < room; });
  }

  // A store has no swizzle, and only one vector slot and slot t can write each channel.
  int by_stored_channels(const Block& block) const {
    std::array<std::set<Value>, isa::channels> computed_for;
    for (uint32_t i = block.begin; i < block.end; ++i) {
      if (code_[i].kind != Kind::transfer || is_export(function_, code_[i])) continue;
      for (size_t s = 0; s < code_[i].sources.size(); ++s)
        if (const auto position = producer(block, i, s); position && takes_a_bundle(code_[*position]))
          computed_for[s % isa::channels].insert(code_[i].sources[s].id);
    }
    const auto most = static_cast<int>(std::ranges::max(computed_for, {}, &std::set<Value>::size).size());
    return divide_up(most, target_.features().t_word ? 2 : 1);
  }

  const Function& function_;
  const std::vector<Instruction>& code_;
  const isa::Target& target_;
  const std::vector<std::vector<uint32_t>> last_writes_;
};

// The moves that must have run before an instruction, wherever they are put. Memory does not count as a way to move.
class NeededMoves {
 public:
  explicit NeededMoves(const Function& function)
      : function_(function),
        flow_(function.code),
        loops_(innermost_loops(function.code, flow_)),
        defined_at_(definitions(function)) {}

  int before(uint32_t position) {
    const Instruction& instruction = function_.code[position];
    if (instruction.kind == Kind::loop) return to_start_loop(instruction.arguments);
    if (instruction.kind != Kind::fetch && instruction.kind != Kind::transfer) return 0;
    // These read only registers, but a swizzle may give 0 and 1.
    int moves = 0;
    for (const Operand source : instruction.sources)
      if (source.is_literal() && !is_swizzle_literal(source)) moves += to_hold(source, 1);
    return moves + to_store_beside_a_result(position);
  }

 private:
  // The further moves that put the literal in this many registers.
  int to_hold(Operand literal, int registers) {
    int& so_far = registers_with_[literal];
    const int before = std::exchange(so_far, std::max(so_far, registers));
    return so_far - before;
  }

  // Each variable has a register of its own, and a value can leave its register to only one.
  int to_start_loop(const std::vector<Operand>& starts) {
    std::set<Operand> inherited;
    for (const Operand start : starts)
      if (start.is_value())
        inherited.insert(start);
      else
        to_hold(start, 1);
    return static_cast<int>(std::ranges::count_if(starts, &Operand::exists) - std::ssize(inherited));
  }

  // A store takes its words from one register, with no swizzle. A loop's results are all live at its end, so no two
  // of them lie in the same channel x. Each that is stored beside a literal needs the literal moved to it, or must
  // itself move.
  int to_store_beside_a_result(uint32_t position) {
    const Instruction& store = function_.code[position];
    if (store.kind != Kind::transfer || is_export(function_, store) || !store.sources[0].is_value()) return 0;
    const auto data = std::span(store.sources).first(isa::channels);
    const auto literal = std::ranges::find_if(data, [](Operand word) { return word.is_literal(); });
    const Construct* loop = loops_[defined_at_[data[0].id]];
    if (literal == data.end() || !loop || loop->end > position || !stored_.insert(data[0].id).second) return 0;
    return to_hold(*literal, ++stored_beside_[{loop, *literal}]);
  }

  const Function& function_;
  const Flow flow_;
  const std::vector<const Construct*> loops_;
  const std::vector<uint32_t> defined_at_;
  std::map<Operand, int> registers_with_;  // Each literal.
  std::set<Value> stored_;
  std::map<std::pair<const Construct*, Operand>, int> stored_beside_;  // The results of each loop, by literal.
};

}  // namespace

int fewest_bundles(std::vector<Task> tasks, const isa::Target& target) {
  const int forward = fewest_by_start(tasks, target);
  for (Task& task : tasks) std::swap(task.before, task.after);
  return std::max(forward, fewest_by_start(tasks, target));
}

std::vector<int> block_bounds(const Function& function, const isa::Target& target) {
  const BlockBound bound(function, target);
  std::vector<int> bounds;
  for (const Block& block : Flow(function.code).blocks) bounds.push_back(bound.of(block));
  return bounds;
}

int lower_bound(const Function& function, const std::vector<int>& block_bounds, const isa::Target& target) {
  const int width = isa::capacity(target).all;
  NeededMoves moves(function);
  int total = 0, slots = 0;
  auto of_block = block_bounds.begin();
  for (uint32_t i = 0; i < function.code.size(); ++i) {
    const Instruction& instruction = function.code[i];
    slots += moves.before(i);
    if (takes_a_bundle(instruction))
      slots += stands_alone(function, instruction) ? width : isa::load_of(instruction.op, target).all;
    // A move may fill a slot that any block so far has left empty.
    if (instruction.is_control()) total = std::max(total + *of_block++, divide_up(slots, width));
  }
  return total;
}

}  // namespace vliw5::compiler::backend
