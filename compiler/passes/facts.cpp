#include "compiler/passes/facts.hpp"

#include <algorithm>

namespace vliw5::compiler::passes {

using namespace ir;
using enum isa::AluOp;

constexpr Comparison comparisons[] = {{SETE_INT, PRED_SETE_INT, SETNE_INT, false},
                                      {SETNE_INT, PRED_SETNE_INT, SETE_INT, false},
                                      {SETGT_INT, PRED_SETGT_INT, SETGE_INT, true},
                                      {SETGE_INT, PRED_SETGE_INT, SETGT_INT, true},
                                      {SETGT_UINT, PRED_SETGT_UINT, SETGE_UINT, true},
                                      {SETGE_UINT, PRED_SETGE_UINT, SETGT_UINT, true},
                                      {SETE_DX10, PRED_SETE, SETNE_DX10, false},
                                      {SETNE_DX10, PRED_SETNE, SETE_DX10, false},
                                      {SETGT_DX10, PRED_SETGT, NOP, false},
                                      {SETGE_DX10, PRED_SETGE, NOP, false},
                                      {SETE_64, PRED_SETE_64, SETNE_64, false},
                                      {SETNE_64, NOP, SETE_64, false},
                                      {SETGT_64, PRED_SETGT_64, NOP, false},
                                      {SETGE_64, PRED_SETGE_64, NOP, false}};

const Comparison* find_comparison(isa::AluOp op) {
  const auto found =
      std::find_if(std::begin(comparisons), std::end(comparisons), [op](const Comparison& c) { return c.set == op; });
  return found == std::end(comparisons) ? nullptr : found;
}

void Facts::learn() {
  const Instruction& instruction = code_.back();
  if (!instruction.is_pure_alu() || instruction.results[0] == no_value) return;
  values_[instruction.results[0]] = {static_cast<uint32_t>(code_.size() - 1), limit_of(instruction),
                                     gives_boolean(instruction)};
}

void Facts::learn_limit(Value id, uint32_t limit) { values_[id].limit = limit; }

const Instruction* Facts::definition(Operand operand) const {
  if (!operand.is_value() || operand.has_modifiers() || values_[operand.id].position == UINT32_MAX) return nullptr;
  const Instruction& instruction = code_[values_[operand.id].position];
  return instruction.has_output_modifier() ? nullptr : &instruction;
}

const Instruction* Facts::definition(Operand operand, isa::AluOp op) const {
  const Instruction* instruction = definition(operand);
  return instruction && instruction->op == op ? instruction : nullptr;
}

const Instruction* Facts::with_literal(Operand operand, isa::AluOp op) const {
  const Instruction* instruction = definition(operand, op);
  return instruction && instruction->sources[1].is_literal() ? instruction : nullptr;
}

bool Facts::is_boolean(Operand operand) const {
  if (operand.is_literal()) return operand.id == 0 || operand.id == all_ones;
  return operand.is_value() && !operand.has_modifiers() && values_[operand.id].boolean;
}

uint32_t Facts::limit(Operand operand) const {
  if (operand.is_literal()) return operand.id;
  return operand.is_value() && !operand.has_modifiers() ? values_[operand.id].limit : all_ones;
}

Operand Facts::as_condition(Operand operand) const {
  const Instruction* made = definition(operand);
  if (!made) return operand;
  const Operand a = made->sources[0], b = made->sources.back();
  const bool is_nonzero_literal = b.is_literal() && b.id != 0;
  if (made->op == SETNE_INT && b.is_literal(0)) return a;
  if (made->op == AND_INT && is_boolean(a) && is_nonzero_literal) return a;
  if (made->op == SUB_INT && a.is_literal(0)) return b;
  if (made->op == CNDE_INT && made->sources[1].is_literal(0) && is_nonzero_literal) return a;
  return operand;
}

bool Facts::gives_boolean(const Instruction& instruction) const {
  const isa::AluOp op = instruction.op;
  if (find_comparison(op) || op == PRED_SETE_64 || op == PRED_SETGT_64 || op == PRED_SETGE_64) return true;
  if (op != AND_INT && op != OR_INT && op != XOR_INT && op != NOT_INT && op != CNDE_INT) return false;
  return std::all_of(instruction.sources.begin() + (op == CNDE_INT), instruction.sources.end(),
                     [&](Operand s) { return is_boolean(s); });
}

uint32_t Facts::limit_of(const Instruction& instruction) const {
  const Operand second = instruction.sources.back();
  const uint64_t a = limit(instruction.sources[0]), b = limit(second);
  const auto capped = [](uint64_t most) { return static_cast<uint32_t>(std::min<uint64_t>(most, all_ones)); };
  switch (instruction.op) {
    case AND_INT:
    case MIN_UINT: return capped(std::min(a, b));
    case ADD_INT:
    case OR_INT:
    case XOR_INT: return capped(a + b);
    case MULLO_INT:
    case MUL_UINT24: return capped(a * b);
    case LSHL_INT: return second.is_literal() ? capped(a << b % 32) : all_ones;
    case ASHR_INT:
      if (a >= sign_bit) return all_ones;
      [[fallthrough]];
    case LSHR_INT: return capped(second.is_literal() ? a >> b % 32 : a);
    case MULHI_UINT: return capped(a * b >> 32);
    case MAX_UINT: return capped(std::max(a, b));
    case MIN_INT: return std::max(a, b) < sign_bit ? capped(std::min(a, b)) : all_ones;
    case MAX_INT:
      if (std::max(a, b) < sign_bit) return capped(std::max(a, b));
      return std::min(a, b) < sign_bit ? ~sign_bit : all_ones;
    case CNDE_INT:
    case CNDGT_INT:
    case CNDGE_INT: return std::max(limit(instruction.sources[1]), limit(second));
    case BFE_UINT: return second.is_literal() ? (1U << b % 32) - 1 : ~sign_bit;
    case ADDC_UINT:
    case SUBB_UINT: return 1;
    case BCNT_INT: return 32;
    default: return all_ones;
  }
}

}  // namespace vliw5::compiler::passes
