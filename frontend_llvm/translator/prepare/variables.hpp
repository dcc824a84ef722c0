#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <optional>

#include "isa/program.hpp"

namespace vliw5::translator {

// Of a variable that the debugger shows.
constexpr unsigned most_followed_bytes = 256;

// Some bits of a variable take a value.
struct VariablePart {
  const llvm::DILocalVariable* variable = nullptr;
  unsigned first_bit = 0, bits = 0;
  const llvm::Value* value = nullptr;  // Null if it has been optimised away.
};

// Without typedefs and qualifiers. Null is void.
const llvm::DIType* without_qualifiers(const llvm::DIType* type);

// Whether the build options had -g.
bool describes_variables(const llvm::Module& module);
// Whether they had both -g and -cl-opt-disable.
bool is_unoptimised(const llvm::Module& module);

// In such a module, makes every value of every variable outlast the passes.
void keep_variables(llvm::Module& module);
// CUDA's variables hold generic pointers, whose casts the passes drop. So they take the pointers that were cast.
void uncast_variables(llvm::Function& function);
// What one of the calls that do so has kept.
std::optional<VariablePart> kept_part(const llvm::Instruction& instruction);

}  // namespace vliw5::translator
