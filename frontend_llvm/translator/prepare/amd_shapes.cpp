// Work that AMD's compiler leaves in a loop although it does not change, and that LLVM would take out.
#include "frontend_llvm/translator/prepare/amd_shapes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <optional>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

// A longer chain is a pointer that the program itself moves along.
constexpr size_t most_steps = 3;

struct Steps {
  llvm::Value* base = nullptr;
  llvm::MapVector<llvm::Value*, llvm::APInt> strides;  // Of each index.
  llvm::APInt offset{32, 0};
};

// Back to the first step with an index that was taken before the loop, if there is one.
std::optional<Steps> steps_to(llvm::Value* pointer, const llvm::Loop& loop) {
  Steps steps{pointer};
  for (size_t count = 0; count < most_steps; ++count) {
    auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(steps.base);
    if (!step || !step->collectOffset(step->getDataLayout(), 32, steps.strides, steps.offset)) break;
    steps.base = step->getPointerOperand();
    if (!loop.contains(step) && !step->hasAllConstantIndices()) return steps;
  }
  return std::nullopt;
}

llvm::Value* rebuilt(const Steps& steps, llvm::Instruction& access) {
  llvm::IRBuilder<> build(&access);
  llvm::MapVector<uint64_t, llvm::Value*> sums;  // By stride.
  for (const auto& [index, stride] : steps.strides) {
    llvm::Value* word = build.CreateSExtOrTrunc(index, build.getInt32Ty());
    llvm::Value*& sum = sums[stride.getZExtValue()];
    sum = sum ? build.CreateAdd(sum, word) : word;
  }
  llvm::Value* pointer = steps.base;
  for (const auto& [stride, sum] : sums)
    pointer = build.CreateGEP(llvm::ArrayType::get(build.getInt8Ty(), stride), pointer, sum);
  return steps.offset.isZero() ? pointer : build.CreatePtrAdd(pointer, build.getInt(steps.offset));
}

constexpr const char *asked_size = "asked.size", *pinned_size = "pinned.size";

llvm::Value* add_trip_counter(const llvm::Loop& loop) {
  llvm::BasicBlock* header = loop.getHeader();
  llvm::IRBuilder<> build(header, header->getFirstNonPHIIt());
  llvm::PHINode* trip = build.CreatePHI(build.getInt32Ty(), 2);
  llvm::Value* next = build.CreateAdd(trip, build.getInt32(1));
  for (llvm::BasicBlock* from : llvm::predecessors(header))
    trip->addIncoming(loop.contains(from) ? next : build.getInt32(0), from);
  return trip;
}

}  // namespace

// The pinned size seems to depend on the loop's trip.
void pin_sizes(llvm::Function& function, bool pins) {
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  llvm::DenseMap<const llvm::Loop*, llvm::Value*> trips;
  for (llvm::CallInst* asked : calls_of(asked_size, function)) {
    llvm::Value* size = asked->getArgOperand(0);
    if (const llvm::Loop* loop = loops.getLoopFor(asked->getParent()); loop && pins) {
      llvm::Value*& trip = trips[loop];
      if (!trip) trip = add_trip_counter(*loop);
      llvm::Type* word = size->getType();
      llvm::Function* pin =
          declare_hook(*function.getParent(), pinned_size, llvm::FunctionType::get(word, {word, word}, false));
      size = llvm::IRBuilder<>(asked).CreateCall(pin, {size, trip});
    }
    replace_instruction(*asked, size);
  }
}

void unpin_sizes(llvm::Function& function) {
  for (llvm::CallInst* pinned : calls_of(pinned_size, function)) replace_instruction(*pinned, pinned->getArgOperand(0));
}

void sink_addresses(llvm::Function& function) {
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  for (llvm::Instruction& access : llvm::instructions(function)) {
    const llvm::Loop* loop = loops.getLoopFor(access.getParent());
    llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
    if (!loop || !pointer || pointer->getType()->getPointerAddressSpace() == space::private_) continue;
    if (const auto steps = steps_to(pointer, *loop)) access.replaceUsesOfWith(pointer, rebuilt(*steps, access));
  }
}

}  // namespace vliw5::translator
