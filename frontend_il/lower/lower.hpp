#pragma once

#include "compiler/ir/ir.hpp"
#include "frontend_il/ast.hpp"
#include "frontend_il/warnings.hpp"

namespace vliw5::il {

namespace ir = compiler::ir;

struct Symbols;

// Inlines every function and macro, and turns each instruction into the chip's operations on single channels. IL's
// registers become variables. Throws InputError for what the chip lacks. With `symbols`, it names the variables.
ir::Function lower(const Module& module, const isa::Target& target, Warnings& warnings, Symbols* symbols = nullptr);

}  // namespace vliw5::il
