#pragma once

#include <span>
#include <string>

#include "compiler/ir/ir.hpp"
#include "frontend_il/warnings.hpp"

namespace vliw5::il {

// The register that four variables stand for. Those of the lowering's own have the kind `mem`.
struct VariableName {
  RegisterKind kind = RegisterKind::mem;
  uint32_t number = 0, element = 0;
  bool operator==(const VariableName&) const = default;
};

// As IL writes it, such as "r3". Empty for a kind that no variable or literal has.
std::string register_name(RegisterKind kind, uint32_t number);

// Warns where a channel is read that no path has written, if the value reaches an output, a write or a branch. It takes
// the function before the ssa pass, which turns such reads into zeros.
void warn_of_unwritten(const compiler::ir::Function& function, std::span<const VariableName> registers,
                       Warnings& warnings);

}  // namespace vliw5::il
