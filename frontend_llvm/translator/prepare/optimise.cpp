// What runs on each kernel once everything is inlined.
#include <fmt/core.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/prepare/amd_shapes.hpp"
#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/prepare/variables.hpp"
#include "frontend_llvm/translator/refusal.hpp"
#include "frontend_llvm/translator/spaces.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::translator {
namespace {

// Passes whose time grows with the square of the loops, of one loop's exits, or of the blocks, are left out of a kernel
// that has more.
constexpr size_t most_loops = 1024, most_exits = 128, most_blocks = 2048;

const char* if_few_exits(llvm::Function& function, const char* passes) {
  const auto has_few = [](const llvm::Loop* loop) {
    llvm::SmallVector<llvm::BasicBlock*> exits;
    loop->getUniqueExitBlocks(exits);
    return exits.size() <= most_exits;
  };
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  return llvm::all_of(loops.getLoopsInPreorder(), has_few) ? passes : "";
}

const char* if_few_loops(llvm::Function& function, const char* passes) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return back_edges.size() <= most_loops ? if_few_exits(function, passes) : "";
}

// Not LLVM's -O2. Regrouping sums makes chains of trees, and threading jumps splits what the lanes would run together.
std::string simplification(llvm::Function& function) {
  return fmt::format("sroa,early-cse<memssa>,combine,simplifycfg,{}sroa",
                     if_few_loops(function,
                                  "loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg,combine,"
                                  "loop(indvars,loop-deletion,loop-unroll-full),"));
}

std::string optimisation(llvm::Function& function) {
  return fmt::format(
      "{0}sccp,combine,simplifycfg,{1}{2}sroa,"
      "early-cse<memssa>,correlated-propagation,dse,adce,combine,simplifycfg,"
      "separate-const-offset-from-gep,early-cse<memssa>,{1}"
      "infer-alignment,merge-accesses",
      function.size() <= most_blocks ? "gvn<no-pre;no-load-pre>," : "",
      if_few_exits(function, "loop-mssa(licm<allowspeculation>),"),
      if_few_loops(function, "loop-unroll<O2;no-runtime;no-peeling>,"));
}

// Enough to put variables in registers, and to settle which of the library's branches a chip takes.
constexpr const char* least_passes = "sroa,early-cse,sccp,combine,simplifycfg,adce,infer-alignment";

bool has_a_loop_with_several_entries(llvm::Function& function) {
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, llvm::LoopInfo(llvm::DominatorTree(function)));
}

void structure_flow(llvm::Function& function) {
  run_passes(function, "early-cse,adce,lower-switch");
  // LLVM 19 can crash on a branch to two entries of such a loop, so each edge gets a block of its own.
  if (has_a_loop_with_several_entries(function)) run_passes(function, "break-crit-edges,fix-irreducible");
  run_passes(function, "loop-simplify");
}

// The caller passes a structure in the argument buffer, and the kernel may write to its own copy.
void copy_structures(const Signature& kernel) {
  llvm::Function& function = *kernel.function;
  llvm::IRBuilder<> build(&function.getEntryBlock(), function.getEntryBlock().begin());
  const llvm::Align alignment(isa::register_bytes);
  for (llvm::Argument& argument : function.args()) {
    if (!argument.hasByValAttr()) continue;
    const isa::Argument& place = kernel.metadata.arguments[argument.getArgNo()];
    llvm::AllocaInst* copy = build.CreateAlloca(argument.getParamByValType());
    copy->setAlignment(std::max(alignment, argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(copy);
    llvm::Value* passed = build.CreateIntToPtr(build.getInt32(place.offset_bytes), build.getPtrTy(space::arguments));
    build.CreateMemCpy(copy, alignment, passed, alignment, place.size_bytes);
  }
}

void describe_pointers(const Signature& kernel) {
  llvm::Function& function = *kernel.function;
  // To LLVM, `restrict` says that no call changes the memory. But other threads write to it across a barrier.
  const bool shares_memory = llvm::any_of(llvm::instructions(function), is_fence);
  for (llvm::Argument& argument : function.args()) {
    if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) continue;
    const bool is_const = llvm::StringRef(kernel.metadata.arguments[argument.getArgNo()].qualifiers).contains("const");
    if (shares_memory && !is_const) argument.removeAttr(llvm::Attribute::NoAlias);
    // Every buffer starts at least this well aligned.
    argument.removeAttr(llvm::Attribute::Alignment);
    argument.addAttr(llvm::Attribute::getWithAlignment(function.getContext(), llvm::Align(isa::register_bytes)));
  }
}

void use_required_group(const Signature& kernel) {
  if (!kernel.metadata.group) return;
  const auto [x, y, z] = *kernel.metadata.group;
  llvm::Constant* sizes = llvm::ConstantDataVector::get(kernel.function->getContext(), llvm::ArrayRef({x, y, z, 0U}));
  for (llvm::CallInst* call : calls_of(launch_constant_hook(isa::launch_constant::group), *kernel.function))
    call->replaceAllUsesWith(sizes);
}

// The library calls "refuse.CAUSE" where a chip cannot do what is asked.
void check_calls(llvm::Function& function, const Chip& chip) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call) continue;
    if (call->isInlineAsm()) refuse(*call, "these chips cannot run inline assembly");
    if (call->isIndirectCall()) refuse(*call, "these chips cannot call a function through a pointer");
    llvm::StringRef name = callee_name(*call);
    if (name.consume_front("refuse.")) refuse(*call, fmt::format(fmt::runtime(name.str()), chip.name));
    if (!name.contains('.')) refuse(*call, fmt::format("the function '{}' is not defined", llvm::demangle(name)));
  }
}

}  // namespace

void optimise(Signature& kernel, const Chip& chip) {
  llvm::Function& function = *kernel.function;
  copy_structures(kernel);
  describe_pointers(kernel);
  use_required_group(kernel);
  const bool unoptimised = is_unoptimised(*function.getParent());
  pin_sizes(function, !unoptimised && !kernel.metadata.group);
  run_passes(function, unoptimised ? least_passes : simplification(function));
  expand_block_copies(function);
  run_passes(function, unoptimised ? least_passes : optimisation(function));
  unpin_sizes(function);
  check_calls(function, chip);
  expand_block_copies(function);
  expand_operations(function);
  structure_flow(function);
  sink_addresses(function);
}

}  // namespace vliw5::translator
