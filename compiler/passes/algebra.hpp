#pragma once

#include "compiler/passes/facts.hpp"

namespace vliw5::compiler::passes {

// Rewrites a pure ALU instruction as a cheaper one with the same result, which may be a plain MOV.
void simplify(ir::Instruction& instruction, const Facts& facts, const isa::Target& target);

}  // namespace vliw5::compiler::passes
