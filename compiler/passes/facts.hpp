#pragma once

#include <vector>

#include "compiler/ir/ir.hpp"

namespace vliw5::compiler::passes {

// What is known of the values that a forward pass has seen.
class Facts {
 public:
  Facts(const std::vector<ir::Instruction>& code, size_t values) : code_(code), values_(values) {}

  // Takes note of the results of the last instruction in the code.
  void learn();
  void learn_limit(ir::Value id, uint32_t limit);

  // Null unless the operand is the unmodified result of a pure ALU instruction.
  const ir::Instruction* definition(ir::Operand operand) const;
  const ir::Instruction* definition(ir::Operand operand, isa::AluOp op) const;
  // The same, for `x op literal`.
  const ir::Instruction* with_literal(ir::Operand operand, isa::AluOp op) const;
  // Whether it can only be 0 or all ones.
  bool is_boolean(ir::Operand operand) const;
  // The greatest that it can be, as an unsigned integer.
  uint32_t limit(ir::Operand operand) const;
  bool fits_24_bits(ir::Operand operand) const { return limit(operand) < 1U << 24; }
  // The plainest integer that is zero just when this one is.
  ir::Operand as_condition(ir::Operand operand) const;

 private:
  struct Known {
    uint32_t position = UINT32_MAX, limit = ir::all_ones;
    bool boolean = false;
  };

  bool gives_boolean(const ir::Instruction& instruction) const;
  uint32_t limit_of(const ir::Instruction& instruction) const;

  const std::vector<ir::Instruction>& code_;
  std::vector<Known> values_;
};

// A compare that gives all ones or zero, and what else tests the same.
struct Comparison {
  isa::AluOp set, predicate;
  isa::AluOp opposite;  // NOP if a NaN makes both false.
  bool swaps;           // The opposite takes its sources the other way round.
};
const Comparison* find_comparison(isa::AluOp op);

}  // namespace vliw5::compiler::passes
