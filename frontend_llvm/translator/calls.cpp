#include "frontend_llvm/translator/calls.hpp"

#include <fmt/core.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace vliw5::translator {

llvm::StringRef callee_name(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call ? call->getCalledOperand()->getName() : "";
}

std::string launch_constant_hook(uint32_t index) { return fmt::format("register.cb0[{}]", index); }

std::vector<llvm::CallInst*> calls_of(llvm::StringRef name, llvm::Function& caller) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(caller))
    if (callee_name(instruction) == name) calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
  return calls;
}

bool is_fence(const llvm::Instruction& instruction) { return callee_name(instruction).starts_with("il.fence"); }

llvm::Function* declare_hook(llvm::Module& module, llvm::StringRef name, llvm::FunctionType* type,
                             llvm::MemoryEffects effects) {
  auto* hook = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  hook->setMemoryEffects(effects);
  hook->setDoesNotThrow();
  hook->setWillReturn();
  return hook;
}

void replace_instruction(llvm::Instruction& instruction, llvm::Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

}  // namespace vliw5::translator
