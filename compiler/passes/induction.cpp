// Strength reduction: an address that grows by the same amount on every trip of a loop gets a counter of its own.
#include <map>
#include <optional>
#include <unordered_map>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;

// Each counter holds a register or two through the loop, and takes an add.
constexpr size_t most_counters = 8;
constexpr int fewest_saved = 2;  // In operations.

class StrengthReducer {
 public:
  StrengthReducer(Function& function, const isa::Target& target)
      : function_(function), code_(function.code), target_(target), defined_at_(definitions(function)) {}

  bool run() {
    for (const Construct& construct : Flow(code_).constructs)
      if (code_[construct.begin].kind == Kind::loop && construct.continues.empty()) reduce(construct);
    if (before_.empty()) return false;
    insert(code_, before_);
    return true;
  }

 private:
  // On trip n, the value is start + n x step.
  struct Progression {
    Operand start, step;
    int operations = 0;  // Those that compute it from the loop's own counters.
  };

  bool is_invariant(Operand operand) const {
    return !operand.is_value() || (operand.id < defined_at_.size() && defined_at_[operand.id] < loop_begin_);
  }

  std::optional<Progression> progression_of(Operand operand) const {
    if (is_invariant(operand)) return Progression{operand, literal(0)};
    const auto found = known_.find(operand.id);
    return found == known_.end() || operand.has_modifiers() ? std::nullopt : std::optional(found->second);
  }

  void find_counters(const Instruction& head, const Instruction& tail) {
    for (size_t column = 0; column < head.results.size(); ++column) {
      const Operand next = tail.arguments[column], counter = value(head.results[column]);
      if (!next.is_value() || next.has_modifiers() || !head.arguments[column].exists()) continue;
      const Instruction& update = code_[defined_at_[next.id]];
      for (size_t side = 0; side < 2 && update.op == ADD_INT; ++side)
        if (update.sources[side] == counter && is_invariant(update.sources[1 - side]))
          known_[counter.id] = {head.arguments[column], update.sources[1 - side]};
    }
  }

  // What it builds before the loop is mostly never used, and goes with the dead code.
  void learn(const Instruction& instruction, Builder& build) {
    const isa::AluOp op = instruction.op;
    const bool adds = op == ADD_INT || op == SUB_INT;
    if (!instruction.is_pure_alu() || (!adds && op != LSHL_INT && op != MULLO_INT)) return;
    const auto a = progression_of(instruction.sources[0]), b = progression_of(instruction.sources[1]);
    if (!a || !b) return;
    const bool a_is_fixed = a->step.is_literal(0), b_is_fixed = b->step.is_literal(0);
    if (!adds && !b_is_fixed && !(op == MULLO_INT && a_is_fixed)) return;
    if (a_is_fixed && b_is_fixed && multiplies_by_a_size(function_, instruction)) return;
    const Operand start = build(op, {a->start, b->start});
    if (a_is_fixed && b_is_fixed) {
      known_[instruction.results[0]] = {start, literal(0)};
      return;
    }
    const Operand step =
        build(op, {adds || !a_is_fixed ? a->step : a->start, adds || !b_is_fixed ? b->step : b->start});
    known_[instruction.results[0]] = {start, step, std::min(a->operations + b->operations + 1, fewest_saved)};
  }

  // Looks through the last constant, which neighbouring accesses do not share, and through a shift to dwords.
  Operand shared_part(Operand address) const {
    while (!is_invariant(address) && address.id < defined_at_.size()) {
      const Instruction& last = code_[defined_at_[address.id]];
      if ((last.op != ADD_INT && last.op != LSHR_INT) || !last.is_pure() || !last.sources[1].is_literal()) break;
      address = last.sources[0];
    }
    return address;
  }

  void add_counter(const Construct& loop, Value id, const Progression& progression) {
    // Before a break that ends the loop, the add shares its clause.
    const uint32_t last = loop.end - code_[loop.end - 1].is_jump();
    Builder build(function_, before_[last], target_);
    Instruction& old = code_[defined_at_[id]];
    build.line = old.line;
    const Value counter = function_.new_value(function_.hints[id]);
    code_[loop.begin].results.push_back(counter);
    code_[loop.begin].arguments.push_back(progression.start);
    code_[loop.end].arguments.push_back(build(ADD_INT, {value(counter), progression.step}));
    old = copy(id, value(counter), old.line);
  }

  void reduce(const Construct& loop) {
    loop_begin_ = loop.begin;
    known_.clear();
    find_counters(code_[loop.begin], code_[loop.end]);
    if (known_.empty()) return;
    Builder build(function_, before_[loop.begin], target_);
    build.line = code_[loop.begin].line;
    std::map<Value, Progression> chosen;
    for (uint32_t i = loop.begin + 1; i < loop.end; ++i) {
      learn(code_[i], build);
      const Operand* address = address_of(code_[i]);
      if (!address) continue;
      const Operand part = shared_part(*address);
      if (const auto found = progression_of(part); found && found->operations >= fewest_saved)
        chosen.emplace(part.id, *found);
    }
    if (chosen.size() > most_counters) return;
    for (const auto& [id, progression] : chosen) add_counter(loop, id, progression);
  }

  Function& function_;
  std::vector<Instruction>& code_;
  const isa::Target& target_;
  const std::vector<uint32_t> defined_at_;
  Insertions before_;
  uint32_t loop_begin_ = 0;
  std::unordered_map<Value, Progression> known_;
};

}  // namespace

bool reduce_strength(Function& function, const isa::Target& target) { return StrengthReducer(function, target).run(); }

}  // namespace vliw5::compiler::passes
