#pragma once

#include <llvm/IR/Instructions.h>

#include <string>
#include <vector>

// Once everything is inlined, the calls that remain are known by their names (library/il.h).
namespace vliw5::translator {

// Empty unless the value is a call.
llvm::StringRef callee_name(const llvm::Value& value);

// The name of the call that reads one of isa::launch_constant.
std::string launch_constant_hook(uint32_t index);

std::vector<llvm::CallInst*> calls_of(llvm::StringRef name, llvm::Function& caller);

// A barrier is one too.
bool is_fence(const llvm::Instruction& instruction);

// Declares a function that always returns, so that the passes need respect only these effects.
llvm::Function* declare_hook(llvm::Module& module, llvm::StringRef name, llvm::FunctionType* type,
                             llvm::MemoryEffects effects = llvm::MemoryEffects::none());

void replace_instruction(llvm::Instruction& instruction, llvm::Value* value);

}  // namespace vliw5::translator
