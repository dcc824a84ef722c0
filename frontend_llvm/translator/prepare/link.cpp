// Links the built-in functions, ours before libclc's, and inlines every call: the chips have no stack.
#include <fmt/core.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/refusal.hpp"
#include "frontend_llvm/translator/spaces.hpp"

extern "C" const char vliw5_library_start[], vliw5_library_end[];

namespace vliw5::translator {
namespace {

using llvm::Attribute;

constexpr uint64_t max_inlined_instructions = 2'000'000;

// The library names IL's instructions and registers, and the chip's features, by these prefixes (library/il.h).
bool is_hook(const llvm::Function& function) { return function.getName().contains('.'); }

bool is_missing(const llvm::Function& f) { return f.isDeclaration() && !is_hook(f) && !f.use_empty(); }

// Loading takes time for every function in a part, so a part is skipped if it has none of the missing names.
void link_library(llvm::Module& module, llvm::MemoryBufferRef bitcode) {
  const llvm::ExitOnError checked("error: ");
  for (llvm::BitcodeModule& part : checked(llvm::getBitcodeModuleList(bitcode))) {
    const auto may_define = [&](const llvm::Function& f) {
      return is_missing(f) && part.getStrtab().contains(f.getName());
    };
    if (llvm::none_of(module, may_define)) continue;
    auto library = checked(part.getLazyModule(module.getContext(), false, false));
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded);
  }
}

// Whatever is linked may call for more. libclc gives only what our library lacks.
void link_libraries(llvm::Module& module, const std::string& libclc_path) {
  const llvm::MemoryBufferRef ours(llvm::StringRef(vliw5_library_start, vliw5_library_end - vliw5_library_start), "");
  const auto libclc = llvm::ExitOnError("error: libclc: ")(
      llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(libclc_path, false, false)));
  for (size_t before = 0; llvm::any_of(module, is_missing) && module.size() != before;) {
    before = module.size();
    link_library(module, ours);
    if (module.size() == before) link_library(module, *libclc);
  }
}

void hide_all_but(llvm::Module& module, const std::vector<Signature>& kernels) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration()) continue;
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setComdat(nullptr);
  }
  for (const Signature& kernel : kernels) kernel.function->setLinkage(llvm::GlobalValue::ExternalLinkage);
}

// A pixel launch covers whole tiles, so some of its threads lie outside the grid.
void skip_threads_outside_the_grid(llvm::Function& kernel) {
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  llvm::IRBuilder<> build(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::CallInst* outside =
      build.CreateCall(kernel.getParent()->getOrInsertFunction("__outside_grid", build.getInt1Ty()));
  if (llvm::DISubprogram* scope = kernel.getSubprogram())
    outside->setDebugLoc(llvm::DILocation::get(kernel.getContext(), scope->getLine(), 0, scope));
  llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(outside, outside->getNextNode(), true);
  llvm::ReplaceInstWithInst(end, llvm::ReturnInst::Create(kernel.getContext()));
}

// Clang writes each space's null pointer as a cast, which LLVM cannot see through.
void use_plain_null_pointers(llvm::LLVMContext& context) {
  const auto null_in = [&](unsigned in) { return llvm::ConstantPointerNull::get(llvm::PointerType::get(context, in)); };
  for (const unsigned in : {space::global, space::local, space::constant})
    llvm::ConstantExpr::getAddrSpaceCast(null_in(space::private_), null_in(in)->getType())
        ->replaceAllUsesWith(null_in(in));
}

void answer_feature(llvm::Function& question, bool answer) {
  for (llvm::User* call : llvm::make_early_inc_range(question.users()))
    replace_instruction(*llvm::cast<llvm::Instruction>(call), llvm::ConstantInt::get(call->getType(), answer));
}

void set_attributes(llvm::Function& function, const Chip& chip) {
  function.setCallingConv(llvm::CallingConv::C);
  const bool pure_hook = is_hook(function) && function.doesNotAccessMemory();
  if (pure_hook && !function.isIntrinsic()) {
    function.removeFnAttr(Attribute::Convergent);
    function.addFnAttr(Attribute::Speculatable);
  }
  for (llvm::User* user : function.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (!call) continue;
    call->setCallingConv(llvm::CallingConv::C);
    call->removeFnAttr(Attribute::NoInline);
    if (pure_hook) call->removeFnAttr(Attribute::Convergent);
  }
  if (function.isDeclaration()) return;
  function.removeFnAttr(Attribute::NoInline);
  function.removeFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::AlwaysInline);
  constexpr llvm::StringRef flush = "preserve-sign,preserve-sign";
  function.addFnAttr("denormal-fp-math-f32", flush);
  function.addFnAttr("denormal-fp-math", chip.has("double_denormals") ? "ieee,ieee" : flush);
}

// Fast maths may fuse and approximate. It may not regroup, which would fold away the loops of a benchmark.
void limit_fast_maths(llvm::Function& function) {
  for (llvm::StringRef promise : {"unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math"})
    function.removeFnAttr(promise);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!llvm::isa<llvm::FPMathOperator>(instruction)) continue;
    llvm::FastMathFlags kept;
    kept.setAllowContract(instruction.hasAllowContract());
    kept.setAllowReciprocal(instruction.hasAllowReciprocal());
    instruction.copyFastMathFlags(kept);
  }
}

// Callees come before their callers.
void check_inlining(llvm::Module& module) {
  const llvm::CallGraph calls(module);
  llvm::DenseMap<const llvm::Function*, uint64_t> sizes;
  for (auto group = llvm::scc_begin(&calls); !group.isAtEnd(); ++group) {
    const llvm::Function* function = group->front()->getFunction();
    if (!function || function->isDeclaration()) continue;
    const std::string name = llvm::demangle(function->getName());
    if (group.hasCycle()) refuse(*function, fmt::format("'{}' is recursive, but these chips have no stack", name));
    uint64_t size = function->getInstructionCount();
    for (const auto& [call, callee] : *group->front()) size += sizes.lookup(callee->getFunction());
    if (size > max_inlined_instructions)
      refuse(*function, fmt::format("with its calls inlined, '{}' is past the limit of {} operations", name,
                                    max_inlined_instructions));
    sizes[function] = size;
  }
}

}  // namespace

void link_and_inline(llvm::Module& module, std::vector<Signature>& kernels, const std::string& libclc,
                     const Chip& chip) {
  // Only 32-bit integers are native, so that LLVM widens nothing.
  module.setDataLayout("e-p:32:32-i64:64-i128:128-v16:16-v32:32-n32");
  if (llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations")) annotations->eraseFromParent();
  hide_all_but(module, kernels);
  run_passes(module, "globaldce");
  if (!chip.has("compute"))
    for (const Signature& kernel : kernels) skip_threads_outside_the_grid(*kernel.function);
  link_libraries(module, libclc);
  hide_all_but(module, kernels);
  use_plain_null_pointers(module.getContext());
  for (llvm::Function& function : module) {
    if (llvm::StringRef name = function.getName(); name.consume_front("feature."))
      answer_feature(function, chip.has(name));
    set_attributes(function, chip);
    limit_fast_maths(function);
  }
  run_passes(module, "function(lower-expect,sroa,instsimplify,simplifycfg,early-cse),globaldce");
  check_inlining(module);
  run_passes(module, "always-inline,globaldce");
}

}  // namespace vliw5::translator
