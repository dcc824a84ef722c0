// LLVM's pass manager, with what it should know of these chips.
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

#include "frontend_llvm/translator/prepare/bounded_passes.hpp"
#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

// In LLVM's instructions, after unrolling.
constexpr unsigned unrolled_size = 400, unrolled_size_to_free_an_array = 4000, partly_unrolled_size = 100;

bool indexes_a_private_array(const llvm::Loop& loop) {
  for (const llvm::BasicBlock* block : loop.blocks())
    for (const llvm::Instruction& instruction : *block)
      if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction))
        if (llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer)) && !loop.isLoopInvariant(pointer))
          return true;
  return false;
}

// With no fetch to wait for, the bundle of its test is all that such a loop loses.
bool is_only_arithmetic(const llvm::Loop& loop) {
  const auto accesses_memory = [](const llvm::Instruction& instruction) { return instruction.mayReadOrWriteMemory(); };
  return loop.getNumBlocks() == 1 && llvm::none_of(*loop.getHeader(), accesses_memory);
}

// LLVM finds these by name.
class Costs : public llvm::TargetTransformInfoImplCRTPBase<Costs> {
 public:
  explicit Costs(const llvm::Function& function) : TargetTransformInfoImplCRTPBase(function.getDataLayout()) {}

  bool hasBranchDivergence(const llvm::Function* = nullptr) const { return true; }

  // A pass through a loop costs clause switches, and a private array stays in registers only if its indices are known.
  void getUnrollingPreferences(llvm::Loop* loop, llvm::ScalarEvolution&, TTI::UnrollingPreferences& unrolling,
                               llvm::OptimizationRemarkEmitter*) const {
    unrolling.Threshold = indexes_a_private_array(*loop) ? unrolled_size_to_free_an_array : unrolled_size;
    unrolling.Partial = true;
    unrolling.PartialThreshold = is_only_arithmetic(*loop) ? unrolled_size : partly_unrolled_size;
  }
  void getPeelingPreferences(llvm::Loop*, llvm::ScalarEvolution&, TTI::PeelingPreferences& peeling) const {
    peeling.AllowPeeling = false;
  }

  bool isLegalAddressingMode(llvm::Type*, llvm::GlobalValue*, int64_t, bool, int64_t scale, unsigned,
                             llvm::Instruction* = nullptr, int64_t = 0) const {
    return scale == 0;
  }

  // A fetch or a store of up to four dwords need only be aligned to a dword.
  bool allowsMisalignedMemoryAccesses(llvm::LLVMContext&, unsigned, unsigned, llvm::Align alignment,
                                      unsigned* speed) const {
    const bool allowed = alignment.value() >= isa::word_bytes;
    if (speed) *speed = allowed;
    return allowed;
  }
  bool isLegalToVectorizeLoadChain(unsigned, llvm::Align alignment, unsigned in) const {
    return (in == space::global || in == space::constant) && alignment.value() >= isa::word_bytes;
  }
  bool isLegalToVectorizeStoreChain(unsigned bytes, llvm::Align alignment, unsigned in) const {
    return isLegalToVectorizeLoadChain(bytes, alignment, in);
  }
};

struct SeparateSpaces : llvm::AAResultBase {
  static unsigned space_of(const llvm::MemoryLocation& at) { return at.Ptr->getType()->getPointerAddressSpace(); }

  llvm::AliasResult alias(const llvm::MemoryLocation& a, const llvm::MemoryLocation& b, llvm::AAQueryInfo&,
                          const llvm::Instruction*) {
    return space_of(a) == space_of(b) ? llvm::AliasResult::MayAlias : llvm::AliasResult::NoAlias;
  }
  llvm::ModRefInfo getModRefInfoMask(const llvm::MemoryLocation& at, llvm::AAQueryInfo&, bool) {
    return space_of(at) == space::constant ? llvm::ModRefInfo::NoModRef : llvm::ModRefInfo::ModRef;
  }
};

struct SpaceAnalysis : llvm::AnalysisInfoMixin<SpaceAnalysis> {
  using Result = SeparateSpaces;
  inline static llvm::AnalysisKey Key;
  Result run(llvm::Function&, llvm::FunctionAnalysisManager&) { return Result(); }
};

class PassRunner {
 public:
  PassRunner() {
    // A loop's result in closed form would take the place of the work that the user means to measure.
    static const char* const options[] = {"", "-replexitval=never"};
    [[maybe_unused]] static const bool parsed = llvm::cl::ParseCommandLineOptions(std::size(options), options);
    llvm::TargetLibraryInfoImpl no_c_library;
    no_c_library.disableAllFunctions();
    llvm::AAManager aliases = builder_.buildDefaultAAPipeline();
    aliases.registerFunctionAnalysis<SpaceAnalysis>();
    functions_.registerPass([] { return SpaceAnalysis(); });
    functions_.registerPass([&] { return std::move(aliases); });
    functions_.registerPass([&] { return llvm::TargetLibraryAnalysis(no_c_library); });
    functions_.registerPass([] {
      return llvm::TargetIRAnalysis([](const llvm::Function& f) { return llvm::TargetTransformInfo(Costs(f)); });
    });
    builder_.registerPipelineParsingCallback(
        [](llvm::StringRef name, llvm::FunctionPassManager& passes, auto) { return add_bounded_pass(name, passes); });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(call_graphs_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, call_graphs_, modules_);
  }

  void run(llvm::Module& module, llvm::StringRef pipeline) {
    parse<llvm::ModulePassManager>(pipeline).run(module, modules_);
  }
  void run(llvm::Function& function, llvm::StringRef pipeline) {
    parse<llvm::FunctionPassManager>(pipeline).run(function, functions_);
  }

 private:
  template <class Manager>
  Manager parse(llvm::StringRef pipeline) {
    Manager passes;
    llvm::ExitOnError("error: ")(builder_.parsePassPipeline(passes, pipeline));
    return passes;
  }

  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager call_graphs_;
  llvm::ModuleAnalysisManager modules_;
};

}  // namespace

void run_passes(llvm::Module& module, llvm::StringRef pipeline) { PassRunner().run(module, pipeline); }
void run_passes(llvm::Function& function, llvm::StringRef pipeline) { PassRunner().run(function, pipeline); }

}  // namespace vliw5::translator
