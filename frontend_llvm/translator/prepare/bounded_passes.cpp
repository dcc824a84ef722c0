// Two of LLVM's passes, kept from taking time with the square of a long kernel and from losing accuracy.
#include "frontend_llvm/translator/prepare/bounded_passes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Vectorize/LoadStoreVectorizer.h>

#include "frontend_llvm/translator/calls.hpp"

namespace vliw5::translator {
namespace {

using llvm::PreservedAnalyses;

constexpr unsigned most_tests_of_a_value = 16, most_accesses_in_a_block = 256;

// Instcombine, with some values hidden from it behind calls that give back their operand.
class Combine : public llvm::PassInfoMixin<Combine> {
 public:
  PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    hide_repeated_tests(function);
    hide_double_quotients(function);
    PreservedAnalyses preserved = llvm::InstCombinePass().run(function, analyses);
    if (hiders_.empty()) return preserved;
    for (const auto& [type, hider] : hiders_) reveal(*hider);
    hiders_.clear();
    return PreservedAnalyses::none();
  }

 private:
  // To learn a value's bits, it looks at every branch that tests the value.
  void hide_repeated_tests(llvm::Function& function) {
    llvm::DenseMap<const llvm::Value*, unsigned> tests;
    for (llvm::BasicBlock& block : function) {
      auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
      if (!branch || !branch->isConditional()) continue;
      unsigned most = 0;
      llvm::findValuesAffectedByCondition(branch->getCondition(), false,
                                          [&](llvm::Value* tested) { most = std::max(most, ++tests[tested]); });
      if (most > most_tests_of_a_value) branch->setCondition(hide(branch->getCondition(), *branch));
    }
  }

  // It would divide floats in place of doubles that were floats, but only a quotient of doubles is correctly rounded.
  void hide_double_quotients(llvm::Function& function) {
    for (llvm::Instruction& quotient : llvm::instructions(function)) {
      if (quotient.getOpcode() != llvm::Instruction::FDiv || !quotient.getType()->getScalarType()->isDoubleTy())
        continue;
      llvm::CallInst* hidden = hide(&quotient, *quotient.getNextNode());
      quotient.replaceUsesWithIf(hidden, [&](const llvm::Use& use) { return use.getUser() != hidden; });
    }
  }

  llvm::CallInst* hide(llvm::Value* value, llvm::Instruction& before) {
    llvm::Type* type = value->getType();
    llvm::Function*& hider = hiders_[type];
    if (!hider)
      hider = declare_hook(*before.getModule(), "hide." + std::to_string(hiders_.size()),
                           llvm::FunctionType::get(type, type, false));
    return llvm::IRBuilder<>(&before).CreateCall(hider, value);
  }

  static void reveal(llvm::Function& hider) {
    for (llvm::User* hidden : llvm::make_early_inc_range(hider.users()))
      replace_instruction(*llvm::cast<llvm::Instruction>(hidden), hidden->getOperand(0));
    hider.eraseFromParent();
  }

  llvm::DenseMap<llvm::Type*, llvm::Function*> hiders_;
};

// For each merge, the vectoriser goes through the whole block. So long blocks are cut while it runs.
struct MergeAccesses : llvm::PassInfoMixin<MergeAccesses> {
  static PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    std::vector<llvm::Instruction*> cuts;
    for (llvm::BasicBlock& block : function) {
      unsigned accesses = 0;
      for (llvm::Instruction& instruction : block) {
        if (!llvm::getLoadStorePointerOperand(&instruction)) continue;
        if (accesses > 0 && accesses % most_accesses_in_a_block == 0) cuts.push_back(&instruction);
        ++accesses;
      }
    }
    // In these orders, each instruction moves once.
    std::vector<llvm::BasicBlock*> pieces;
    for (llvm::Instruction* cut : llvm::reverse(cuts)) pieces.push_back(cut->getParent()->splitBasicBlock(cut));
    if (!cuts.empty()) analyses.invalidate(function, PreservedAnalyses::none());
    llvm::LoadStoreVectorizerPass().run(function, analyses);
    for (llvm::BasicBlock* piece : llvm::reverse(pieces)) llvm::MergeBlockIntoPredecessor(piece);
    return PreservedAnalyses::none();
  }
};

}  // namespace

bool add_bounded_pass(llvm::StringRef name, llvm::FunctionPassManager& passes) {
  if (name == "combine")
    passes.addPass(Combine());
  else if (name == "merge-accesses")
    passes.addPass(MergeAccesses());
  else
    return false;
  return true;
}

}  // namespace vliw5::translator
