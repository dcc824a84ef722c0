#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/passes/facts.hpp"

namespace vliw5::compiler::passes {

struct Term {
  ir::Operand operand;
  uint32_t scale = 0;

  auto operator<=>(const Term&) const = default;
};

using Terms = std::array<Term, 6>;  // In order of their operands, and then the unused ones.

// An integer as a sum of multiples and a constant, modulo 2^32.
struct Sum {
  Terms terms{};
  uint32_t offset = 0;

  Sum times(uint32_t factor) const;
};

// The sums that a forward pass has seen.
class Sums {
 public:
  Sums(const Facts& facts, size_t values) : facts_(facts), places_(values) {}

  void learn(const ir::Instruction& instruction);
  // Any other integer is a sum of itself alone.
  Sum of(ir::Operand integer) const;

 private:
  std::optional<Sum> result_of(const ir::Instruction& instruction) const;

  const Facts& facts_;
  std::vector<Sum> sums_;
  std::vector<uint32_t> places_;  // Of each value, counted from 1; 0 for none.
};

}  // namespace vliw5::compiler::passes
