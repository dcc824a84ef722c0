#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/flow.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using Variables = std::vector<uint32_t>;

constexpr size_t max_arguments = 8'000'000;

// Those that are assigned twice, or read outside the rest of the arm or loop body that assigns them, if only by the
// debugger.
std::vector<bool> unsettled_variables(const Function& function) {
  constexpr uint32_t nowhere = 0;
  std::vector<bool> unsettled = function.debug_notes.named, is_open = {false, true};
  unsettled.resize(function.variables);
  std::vector<uint32_t> assigned_in(function.variables, nowhere), arms = {1};
  for (const Instruction& instruction : function.code) {
    for (const Operand source : instruction.sources)
      if (source.kind == Operand::Kind::variable && !is_open[assigned_in[source.id]]) unsettled[source.id] = true;
    if (instruction.kind == Kind::set)
      for (const uint32_t variable : instruction.results)
        if (std::exchange(assigned_in[variable], arms.back()) != nowhere) unsettled[variable] = true;
    if (instruction.closes_scope()) {
      is_open[arms.back()] = false;
      arms.pop_back();
    }
    if (instruction.opens_scope()) {
      arms.push_back(static_cast<uint32_t>(is_open.size()));
      is_open.push_back(true);
    }
  }
  return unsettled;
}

// Those that some block reads before it assigns them. No other needs a value at a join.
std::vector<bool> crossing_variables(const Function& function) {
  std::vector<bool> crosses = function.debug_notes.named;  // The debugger may read these anywhere.
  crosses.resize(function.variables);
  std::vector<uint32_t> assigned_in(function.variables);
  uint32_t block = 1;
  for (const Instruction& instruction : function.code) {
    for (const Operand source : instruction.sources)
      if (source.kind == Operand::Kind::variable && assigned_in[source.id] != block) crosses[source.id] = true;
    if (instruction.kind == Kind::set)
      for (const uint32_t variable : instruction.results) assigned_in[variable] = block;
    block += instruction.is_control();
  }
  return crosses;
}

// For each if and loop in order, the variables that it assigns and that need a value at its joins.
std::vector<Variables> assigned_variables(const Function& function) {
  const std::vector<bool> crosses = crossing_variables(function), unsettled = unsettled_variables(function);
  std::vector<Variables> assigned;
  std::vector<size_t> open;
  for (const Instruction& instruction : function.code) {
    if (instruction.kind == Kind::if_ || instruction.kind == Kind::loop) {
      open.push_back(assigned.size());
      assigned.emplace_back();
    } else if (instruction.kind == Kind::set && !open.empty()) {
      for (const uint32_t variable : instruction.results)
        if (crosses[variable] && unsettled[variable]) assigned[open.back()].push_back(variable);
    } else if (instruction.kind == Kind::endif || instruction.kind == Kind::endloop) {
      Variables& inner = assigned[open.back()];
      std::sort(inner.begin(), inner.end());
      inner.erase(std::unique(inner.begin(), inner.end()), inner.end());
      open.pop_back();
      if (!open.empty()) assigned[open.back()].insert(assigned[open.back()].end(), inner.begin(), inner.end());
    }
  }
  return assigned;
}

class Renamer {
 public:
  explicit Renamer(Function& function)
      : function_(function), assigned_(assigned_variables(function)), current_(function.variables, literal(0)) {}

  void rename(Instruction& instruction) {
    line_ = instruction.line;
    for (Operand& source : instruction.sources)
      if (source.kind == Operand::Kind::variable) source = current_[source.id].with_modifiers_of(source);
    switch (instruction.kind) {
      case Kind::set: instruction.kind = Kind::erased; return assign(instruction.results, instruction.sources);
      case Kind::if_:
        open_.push_back({&assigned_[next_++]});
        open_.back().at_entry = gather(*open_.back().variables, instruction);
        return;
      case Kind::else_:
        instruction.arguments = gather(*open_.back().variables, instruction);
        return assign(*open_.back().variables, open_.back().at_entry);
      case Kind::loop:
        open_.push_back({&assigned_[next_++]});
        loops_.push_back(open_.back().variables);
        return join(instruction);
      case Kind::endloop: loops_.pop_back(); [[fallthrough]];
      case Kind::endif: join(instruction); return open_.pop_back();
      case Kind::break_:
      case Kind::continue_: instruction.arguments = gather(*loops_.back(), instruction); return;
      default: return;
    }
  }

 private:
  struct Open {
    const Variables* variables;
    std::vector<Operand> at_entry;
  };

  void assign(const Variables& variables, const std::vector<Operand>& operands) {
    for (size_t i = 0; i < variables.size(); ++i) assign(variables[i], operands[i]);
  }

  void assign(uint32_t variable, Operand operand) {
    current_[variable] = operand;
    if (function_.debug_notes.follows(variable))
      function_.debug_notes.assignments.push_back({line_, variable, operand});
  }

  std::vector<Operand> gather(const Variables& variables, const Instruction& at) {
    if ((arguments_ += variables.size()) > max_arguments)
      throw Refusal{at.line, fmt::format("the program's branches carry more than {} values in all", max_arguments)};
    std::vector<Operand> operands;
    operands.reserve(variables.size());
    for (const uint32_t variable : variables) operands.push_back(current_[variable]);
    return operands;
  }

  void join(Instruction& instruction) {
    const Variables& variables = *open_.back().variables;
    instruction.arguments = gather(variables, instruction);
    for (const uint32_t variable : variables) {
      instruction.results.push_back(function_.new_value(variable));
      assign(variable, value(instruction.results.back()));
    }
  }

  Function& function_;
  const std::vector<Variables> assigned_;
  std::vector<Operand> current_;
  std::vector<Open> open_;
  std::vector<const Variables*> loops_;
  size_t next_ = 0, arguments_ = 0;
  uint32_t line_ = 0;
};

}  // namespace

void build_ssa(Function& function) {
  Renamer renamer(function);
  for (Instruction& instruction : function.code) renamer.rename(instruction);
  remove_erased(function.code);
}

}  // namespace vliw5::compiler::passes
