// Loop-invariant code motion.
#include <algorithm>
#include <ranges>

#include "compiler/ir/shape.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;

// Each hoisted value holds a register through the whole loop.
constexpr size_t max_hoisted_values = 48;

// The values that turn an index into an address: its scaling, the sums with the base and an offset, and the shift to
// dwords.
std::vector<bool> address_steps(const Function& function) {
  using enum isa::AluOp;
  std::vector<bool> steps(function.value_count());
  const auto mark = [&](Operand operand) {
    if (operand.is_value()) steps[operand.id] = true;
  };
  for (const Instruction& instruction : std::views::reverse(function.code)) {
    if (const Operand* address = address_of(instruction)) mark(*address);
    if (!instruction.is_pure_alu() || instruction.results[0] == no_value || !steps[instruction.results[0]]) continue;
    const isa::AluOp op = instruction.op;
    if (op == ADD_INT || op == LSHR_INT)
      std::ranges::for_each(instruction.sources, mark);
    else
      steps[instruction.results[0]] = op == LSHL_INT || op == MULADD_UINT24;
  }
  return steps;
}

}  // namespace

void hoist(Function& function) {
  // The open loops, each with its code so far; the first is the function itself.
  struct Level {
    std::vector<Instruction> code;
    size_t hoisted = 0;
  };
  std::vector<Level> levels(1);
  std::vector<size_t> level_of(function.value_count());
  const std::vector<bool> stays = function.amd_shapes ? address_steps(function) : std::vector<bool>(level_of.size());
  const auto must_stay = [&](const Instruction& instruction) {
    const Value result = instruction.results[0];
    return (result != no_value && stays[result]) || multiplies_by_a_size(function, instruction);
  };
  for (Instruction& instruction : function.code) {
    if (instruction.kind == Kind::loop) levels.emplace_back();
    size_t level = levels.size() - 1;
    if (instruction.is_pure_alu() && !must_stay(instruction)) {
      size_t deepest = 0;
      for (const Operand source : instruction.sources)
        if (source.is_value()) deepest = std::max(deepest, level_of[source.id]);
      for (; level > deepest && levels[level].hoisted < max_hoisted_values; --level)
        levels[level].hoisted += instruction.results.size();
    }
    for (const Value result : instruction.results)
      if (result != no_value) level_of[result] = level;
    const bool closes = instruction.kind == Kind::endloop;
    levels[level].code.push_back(std::move(instruction));
    if (!closes) continue;
    for (Instruction& inner : levels[level].code) {
      for (const Value result : inner.results)
        if (result != no_value) level_of[result] = level - 1;
      levels[level - 1].code.push_back(std::move(inner));
    }
    levels.pop_back();
  }
  function.code = std::move(levels[0].code);
}

}  // namespace vliw5::compiler::passes
