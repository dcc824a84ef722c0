#pragma once

#include "compiler/ir/ir.hpp"

// The passes on single-assignment form. None changes a defined result.
namespace vliw5::compiler::passes {

// Replaces variables by values, and gives each join the values that meet there. A variable starts as 0.
void build_ssa(ir::Function& function);

// Propagates copies and modifiers, evaluates constants, applies identities, and drops what cannot be reached.
void fold(ir::Function& function, const isa::Target& target);

// Computes each pure operation once.
void share_subexpressions(ir::Function& function);

void remove_dead_code(ir::Function& function);

// Turns integer division into multiplies, and each operation that the chip lacks into those that it has.
void expand_operations(ir::Function& function, const isa::Target& target);

// Turns short ifs into selects, and an if around a break or continue into a conditional one.
void convert_ifs(ir::Function& function, const isa::Target& target);

// Moves compares into branches, and scales and clamps into the operation that feeds them. Makes one of two integer
// operations where the chip has one for both.
void fuse(ir::Function& function, const isa::Target& target);

// Moves constant parts of addresses into the instructions' own fields, and notes which bytes each access touches.
void fold_addresses(ir::Function& function, const isa::Target& target);

// Gives each address that steps evenly through a loop a counter of its own. Returns whether it changed
// anything; then it leaves copies and dead code.
bool reduce_strength(ir::Function& function, const isa::Target& target);

// Makes one operation of two reads of Evergreen's LDS, or of two writes.
void pair_lds_accesses(ir::Function& function, const isa::Target& target);

// Clears WATERFALL on each read of R700's LDS whose lanes cannot conflict.
void drop_needless_waterfalls(ir::Function& function, const isa::Target& target);

// Adds a move for each modifier or constant that an instruction cannot take. Throws ir::Refusal for an unmet require.
void legalize(ir::Function& function, const isa::Target& target);

// Keeps the constants and literals that a block reads most in registers, as a bundle has few ports for them. Returns
// whether there were any.
bool load_constants(ir::Function& function, const isa::Target& target);

// Where a loop's result is stored beside a constant, sets the constant before the loop. The moves that start the loop's
// variables leave its slot free there. It does so for `percent` of them, and returns how many that was.
int preset_stored_constants(ir::Function& function, int percent);

// Moves invariant arithmetic out of loops.
void hoist(ir::Function& function);

}  // namespace vliw5::compiler::passes
