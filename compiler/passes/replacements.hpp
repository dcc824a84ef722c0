#pragma once

#include <vector>

#include "compiler/ir/ir.hpp"

namespace vliw5::compiler::passes {

// What to read in place of values whose instructions are gone.
class Replacements {
 public:
  explicit Replacements(size_t values) : by_value_(values) {}

  void set(ir::Value old, ir::Operand replacement) {
    if (old != ir::no_value) by_value_[old] = replacement;
  }

  ir::Operand resolve(ir::Operand operand) const {
    while (operand.is_value() && by_value_[operand.id].exists())
      operand = by_value_[operand.id].with_modifiers_of(operand);
    return operand;
  }

  void apply(ir::Instruction& instruction) const {
    for_each_operand(instruction, [this](ir::Operand& operand) { operand = resolve(operand); });
  }

  void apply(ir::DebugNotes& notes) const {
    for (ir::DebugNotes::Assignment& assignment : notes.assignments) assignment.value = resolve(assignment.value);
  }

 private:
  std::vector<ir::Operand> by_value_;
};

}  // namespace vliw5::compiler::passes
