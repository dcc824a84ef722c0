// For a build without optimisation. After each write to a variable, a call that no pass may drop takes its parts.
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/prepare/variables.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

constexpr llvm::StringRef keep_name = "keep.variable", list_name = "kept.variables";

struct Stored {
  llvm::Value* home;  // An alloca, or a structure that is passed by value.
  llvm::Type* type;
  unsigned number;
  bool escapes;
};

llvm::Function* keep_function(llvm::Module& module) {
  auto* takes_anything = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), true);
  return declare_hook(module, keep_name, takes_anything, llvm::MemoryEffects::inaccessibleMemOnly());
}

std::vector<Stored> stored_variables(llvm::Function& function) {
  llvm::NamedMDNode* list = function.getParent()->getOrInsertNamedMetadata(list_name);
  std::vector<Stored> all;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
      llvm::Value* home = record.getVariableLocationOp(0);
      llvm::Type* type = nullptr;
      if (const auto* local = llvm::dyn_cast_or_null<llvm::AllocaInst>(home)) type = local->getAllocatedType();
      if (const auto* passed = llvm::dyn_cast_or_null<llvm::Argument>(home)) type = passed->getParamByValType();
      if (!type || function.getDataLayout().getTypeAllocSize(type) > most_followed_bytes) continue;
      all.push_back({home, type, list->getNumOperands(), llvm::PointerMayBeCaptured(home, true, true)});
      list->addOperand(record.getVariable());
    }
    instruction.dropDbgRecords();
  }
  return all;
}

bool may_write(const llvm::Instruction& instruction, const Stored& variable) {
  const auto reaches = [&](const llvm::Value* pointer) {
    if (!pointer->getType()->isPointerTy() || pointer->getType()->getPointerAddressSpace() != space::private_)
      return false;
    const llvm::Value* object = llvm::getUnderlyingObject(pointer);
    return object == variable.home || (variable.escapes && !llvm::isa<llvm::AllocaInst>(object));
  };
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return reaches(store->getPointerOperand());
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && !call->isLifetimeStartOrEnd() && llvm::any_of(call->args(), reaches);
}

// An aggregate goes dword by dword, since its members may share one.
void keep(llvm::Instruction& write, const Stored& variable) {
  llvm::IRBuilder<> build(write.getNextNode());
  build.SetCurrentDebugLocation(write.getDebugLoc());
  const auto keep_part = [&](llvm::Type* type, uint32_t offset) {
    llvm::Value* part = build.CreateConstGEP1_32(build.getInt8Ty(), variable.home, offset);
    const llvm::Align alignment =
        llvm::commonAlignment(variable.home->getPointerAlignment(write.getDataLayout()), offset);
    build.CreateCall(keep_function(*write.getModule()), {build.getInt32(variable.number), build.getInt32(offset),
                                                         build.CreateAlignedLoad(type, part, alignment)});
  };
  if (!variable.type->isAggregateType()) return keep_part(variable.type, 0);
  const auto bytes = static_cast<uint32_t>(write.getDataLayout().getTypeAllocSize(variable.type));
  for (uint32_t offset = 0; offset < bytes; offset += isa::word_bytes)
    keep_part(build.getIntNTy(8 * std::min<uint32_t>(bytes - offset, isa::word_bytes)), offset);
}

}  // namespace

bool describes_variables(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(),
                      [](const llvm::DICompileUnit* unit) { return !unit->getFlags().empty(); });
}

bool is_unoptimised(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(),
                      [](const llvm::DICompileUnit* unit) { return unit->getFlags() == "unoptimised"; });
}

void keep_variables(llvm::Module& module) {
  if (!is_unoptimised(module)) return;
  module.setIsNewDbgInfoFormat(true);
  keep_function(module);
  for (llvm::Function& function : module) {
    const std::vector<Stored> variables = stored_variables(function);
    std::vector<std::pair<llvm::Instruction*, const Stored*>> writes;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      for (const Stored& variable : variables)
        if (may_write(instruction, variable)) writes.emplace_back(&instruction, &variable);
    for (const auto& [write, variable] : writes) keep(*write, *variable);
  }
}

const llvm::DIType* without_qualifiers(const llvm::DIType* type) {
  while (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    const unsigned tag = derived->getTag();
    if (tag == llvm::dwarf::DW_TAG_pointer_type || tag == llvm::dwarf::DW_TAG_reference_type) break;
    type = derived->getBaseType();
  }
  return type;
}

void uncast_variables(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function))
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
      if (auto* cast = llvm::dyn_cast_or_null<llvm::AddrSpaceCastInst>(record.getVariableLocationOp(0)))
        record.replaceVariableLocationOp(0U, cast->getPointerOperand());
}

std::optional<VariablePart> kept_part(const llvm::Instruction& instruction) {
  if (callee_name(instruction) != keep_name) return {};
  const auto* call = llvm::cast<llvm::CallInst>(&instruction);
  const auto number = [&](unsigned i) {
    return static_cast<unsigned>(llvm::cast<llvm::ConstantInt>(call->getArgOperand(i))->getZExtValue());
  };
  const llvm::MDNode* variable = call->getModule()->getNamedMetadata(list_name)->getOperand(number(0));
  const llvm::Value* value = call->getArgOperand(2);
  return VariablePart{llvm::cast<llvm::DILocalVariable>(variable), 8 * number(1),
                      static_cast<unsigned>(call->getDataLayout().getTypeSizeInBits(value->getType())), value};
}

}  // namespace vliw5::translator
