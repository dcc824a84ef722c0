#include <optional>

#include "compiler/ir/flow.hpp"
#include "compiler/passes/facts.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;
using isa::OutputModifier;

// Whether the branch's predicate becomes `test` itself, or with `inverted` its opposite.
bool adopt(Instruction& branch, const Instruction& test, bool inverted) {
  // A 64-bit predicate op gives all ones for false.
  const bool is_predicate = info(test.op).has(isa::flag::sets_predicate);
  const Comparison* comparison = find_comparison(test.op);
  if (is_predicate ? !inverted : !comparison) return false;
  const bool swaps = !is_predicate && inverted && comparison->swaps;
  if (!is_predicate && inverted) comparison = find_comparison(comparison->opposite);
  if (!is_predicate && (!comparison || comparison->predicate == NOP)) return false;
  branch.op = is_predicate ? test.op : comparison->predicate;
  branch.sources = test.sources;
  if (swaps) std::swap(branch.sources[0], branch.sources[1]);
  return true;
}

void fuse_condition(Instruction& branch, const Facts& facts) {
  while (const Instruction* test = facts.definition(branch.sources[0])) {
    const bool inverted = branch.op == PRED_SETE_INT;
    if (test->op != NOT_INT || !facts.is_boolean(test->sources[0])) {
      adopt(branch, *test, inverted);
      return;
    }
    branch.op = inverted ? PRED_SETNE_INT : PRED_SETE_INT;
    branch.sources[0] = test->sources[0];
  }
}

OutputModifier scale_of(const Instruction& instruction) {
  if (instruction.op != MUL_IEEE || instruction.omod != OutputModifier::none) return OutputModifier::none;
  const Operand factor = instruction.sources[1];
  if (factor == real(2)) return OutputModifier::times2;
  if (factor == real(4)) return OutputModifier::times4;
  return factor == real(0.5F) ? OutputModifier::halve : OutputModifier::none;
}

// Whether `producer` takes over the scale or clamp that `user` applies to its result.
bool absorb(Instruction& producer, const Instruction& user) {
  const isa::AluOpInfo& op = info(producer.op);
  if (!producer.is_pure_alu() || producer.clamp || op.flops == 0 || op.result != isa::ValueType::f32) return false;
  const OutputModifier scale = scale_of(user);
  if (scale != OutputModifier::none) {
    if (op.is_op3() || producer.omod != OutputModifier::none) return false;
    producer.omod = scale;
  } else if (user.op != MOV || !user.clamp) {
    return false;
  }
  producer.clamp = user.clamp;
  producer.results[0] = user.results[0];
  return true;
}

// Evergreen's integer operations that do the work of two.
class IntegerFuser {
 public:
  IntegerFuser(const Facts& facts, const std::vector<uint32_t>& uses) : facts_(facts), uses_(uses) {}

  void fuse(Instruction& instruction) const {
    const Operand a = instruction.sources[0], b = instruction.sources.back();
    std::optional<Fused> fused;
    if (instruction.op == ADD_INT) fused = multiply_add(a, b);
    if (instruction.op == ADD_INT && !fused) fused = multiply_add(b, a);
    if (instruction.op == OR_INT) fused = insertion(a, b);
    if (instruction.op == AND_INT && b.is_literal()) fused = masked_field(a, b.id);
    if ((instruction.op == LSHR_INT || instruction.op == ASHR_INT) && b.is_literal())
      fused = shifted_field(instruction.op == LSHR_INT ? BFE_UINT : BFE_INT, a, b.id % 32);
    if (!fused) return;
    instruction.op = fused->op;
    instruction.sources.assign(fused->sources.begin(), fused->sources.end());
  }

 private:
  struct Fused {
    isa::AluOp op;
    std::array<Operand, 3> sources;
  };

  const Instruction* only_for_this(Operand operand, isa::AluOp op) const {
    const Instruction* definition = facts_.definition(operand, op);
    return definition && uses_[operand.id] == 1 ? definition : nullptr;
  }
  const Instruction* by_literal(Operand operand, isa::AluOp op) const {
    return only_for_this(operand, op) ? facts_.with_literal(operand, op) : nullptr;
  }

  std::optional<Fused> multiply_add(Operand product, Operand addend) const {
    if (const Instruction* multiply = only_for_this(product, MUL_UINT24))
      return Fused{MULADD_UINT24, {multiply->sources[0], multiply->sources[1], addend}};
    const Instruction* shift = by_literal(product, LSHL_INT);
    if (!shift || shift->sources[1].id >= 24 || !facts_.fits_24_bits(shift->sources[0])) return std::nullopt;
    return Fused{MULADD_UINT24, {shift->sources[0], literal(1U << shift->sources[1].id), addend}};
  }

  std::optional<Fused> insertion(Operand a, Operand b) const {
    const Instruction *inside = by_literal(a, AND_INT), *outside = by_literal(b, AND_INT);
    if (!inside || !outside || inside->sources[1].id != ~outside->sources[1].id) return std::nullopt;
    return Fused{BFI_INT, {inside->sources[1], inside->sources[0], outside->sources[0]}};
  }

  std::optional<Fused> masked_field(Operand shifted, uint32_t mask) const {
    const Instruction* shift = only_for_this(shifted, LSHR_INT);
    if (!shift || !std::has_single_bit(mask + 1)) return std::nullopt;
    return Fused{BFE_UINT, {shift->sources[0], shift->sources[1], literal(std::popcount(mask))}};
  }

  std::optional<Fused> shifted_field(isa::AluOp op, Operand raised, uint32_t down) const {
    const Instruction* shift = by_literal(raised, LSHL_INT);
    if (!shift || down == 0 || shift->sources[1].id > down) return std::nullopt;
    return Fused{op, {shift->sources[0], literal(down - shift->sources[1].id), literal(32 - down)}};
  }

  const Facts& facts_;
  const std::vector<uint32_t>& uses_;
};

}  // namespace

void fuse(Function& function, const isa::Target& target) {
  const std::vector<uint32_t> uses = use_counts(function);
  std::vector<Instruction> code;
  code.reserve(function.code.size());
  Facts facts(code, function.value_count());
  std::vector<size_t> position_of(function.value_count());
  size_t block_begin = 0;
  for (Instruction& instruction : function.code) {
    if (instruction.is_control() && instruction.uses_alu()) fuse_condition(instruction, facts);
    if (instruction.is_pure_alu()) {
      if (isa::available(BFE_UINT, target)) IntegerFuser(facts, uses).fuse(instruction);
      const Operand source = instruction.sources[0];
      const bool only_use = source.is_value() && !source.has_modifiers() && uses[source.id] == 1;
      if (only_use && position_of[source.id] >= block_begin && absorb(code[position_of[source.id]], instruction)) {
        position_of[instruction.results[0]] = position_of[source.id];
        continue;
      }
    }
    for (const Value result : instruction.results)
      if (result != no_value) position_of[result] = code.size();
    if (instruction.is_control()) block_begin = code.size() + 1;
    code.push_back(std::move(instruction));
    facts.learn();
  }
  function.code = std::move(code);
}

}  // namespace vliw5::compiler::passes
