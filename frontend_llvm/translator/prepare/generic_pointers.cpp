// A pointer in CUDA may lead into any memory, but each instruction of these chips reaches only one.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>
#include <set>

#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/prepare/variables.hpp"
#include "frontend_llvm/translator/refusal.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

using llvm::Instruction;
using llvm::Value;
using Spaces = std::set<unsigned>;

// As a number, a pointer tells its memory. Buffers lie between these; the tables do not.
constexpr uint32_t private_end = 1U << 20, shared_start = 0xFFFF0000;

llvm::SmallVector<llvm::Use*> pointers_used_by(Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemSetInst>(instruction))
    return {&instruction.getOperandUse(0)};
  if (llvm::isa<llvm::StoreInst>(instruction)) return {&instruction.getOperandUse(1)};
  if (llvm::isa<llvm::MemTransferInst>(instruction))
    return {&instruction.getOperandUse(0), &instruction.getOperandUse(1)};
  return {};
}

bool is_object(const Value* value) { return llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::GlobalVariable>(value); }
unsigned space_of(const Value* pointer) { return pointer->getType()->getPointerAddressSpace(); }

llvm::SmallVector<const Value*> origins_of(const Value* pointer) {
  llvm::SmallVector<const Value*> origins;
  llvm::getUnderlyingObjects(pointer, origins, nullptr, 0);
  llvm::erase_if(origins, [](const Value* origin) { return llvm::isa<llvm::ConstantData>(origin); });
  return origins;
}

class Resolver {
 public:
  explicit Resolver(llvm::Function& function) : function_(function) { find_hidden_spaces(); }

  void resolve() {
    std::vector<llvm::AddrSpaceCastInst*> casts;
    std::vector<Instruction*> accesses;
    for (Instruction& instruction : llvm::instructions(function_)) {
      if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(&instruction)) casts.push_back(cast);
      if (!pointers_used_by(instruction).empty()) accesses.push_back(&instruction);
    }
    for (Instruction* access : llvm::reverse(accesses)) resolve(*access, pointers_used_by(*access).size() - 1);
    for (llvm::AddrSpaceCastInst* cast : casts) {
      llvm::IRBuilder<> build(cast);
      cast->replaceAllUsesWith(
          moved(build, cast->getOperand(0), start_of(cast->getSrcAddressSpace()), cast->getType()));
      cast->eraseFromParent();
    }
  }

 private:
  static uint32_t start_of(unsigned in) { return in == space::local ? shared_start : 0; }

  static Value* moved(llvm::IRBuilder<>& build, Value* pointer, uint32_t by, llvm::Type* type) {
    return build.CreateIntToPtr(build.CreateAdd(build.CreatePtrToInt(pointer, build.getInt32Ty()), build.getInt32(by)),
                                type);
  }

  // A pointer that comes out of memory or a number can only be one that the kernel put there.
  void find_hidden_spaces() {
    const bool makes_pointers = llvm::any_of(llvm::instructions(function_), llvm::IsaPred<llvm::IntToPtrInst>);
    bool hides_a_table = false;
    for (Instruction& hider : llvm::instructions(function_)) {
      const bool may_hide =
          llvm::isa<llvm::StoreInst>(hider) || (makes_pointers && llvm::isa<llvm::PtrToIntInst>(hider));
      if (!may_hide || !hider.getOperand(0)->getType()->isPointerTy()) continue;
      for (const Value* origin : origins_of(hider.getOperand(0))) {
        if (!is_object(origin)) continue;
        hidden_.insert(space_of(origin) == space::constant ? space::global : space_of(origin));
        hides_a_table |= llvm::isa<llvm::GlobalVariable>(origin) && space_of(origin) != space::local;
      }
      if (hides_a_table && hidden_.contains(space::private_))
        refuse(hider, "a kernel cannot keep in memory both pointers to its local variables and pointers to constants");
    }
    const auto has_addresses = [](const llvm::GlobalVariable& table) {
      return table.hasInitializer() && table.getInitializer()->needsRelocation();
    };
    if (hidden_.empty() || llvm::any_of(function_.getParent()->globals(), has_addresses)) hidden_.insert(space::global);
  }

  Spaces spaces_of(const Value* pointer) const {
    Spaces spaces;
    for (const Value* origin : origins_of(pointer))
      if (is_object(origin))
        spaces.insert(space_of(origin));
      else
        spaces.insert(hidden_.begin(), hidden_.end());
    return spaces.empty() ? Spaces{space::global} : spaces;
  }

  // Where one of its pointers may lead into several memories, the access gets a branch and a copy for each.
  void resolve(Instruction& access, size_t which) {
    Value* const pointer = pointers_used_by(access)[which]->get();
    Spaces spaces = spaces_of(pointer);
    for (; spaces.size() > 1; spaces.erase(spaces.begin())) {
      Instruction *if_so = nullptr, *if_not = nullptr;
      llvm::SplitBlockAndInsertIfThenElse(follow(pointer, *spaces.begin(), Asked::whether), &access, &if_so, &if_not);
      Instruction* const copy = access.clone();
      copy->insertBefore(if_so);
      if (!access.use_empty()) {
        llvm::PHINode* const result = llvm::IRBuilder<>(&access).CreatePHI(access.getType(), 2);
        access.replaceAllUsesWith(result);
        result->addIncoming(copy, if_so->getParent());
        result->addIncoming(&access, if_not->getParent());
      }
      access.moveBefore(if_not);
      aim(*copy, which, *spaces.begin());
    }
    aim(access, which, *spaces.begin());
  }

  void aim(Instruction& access, size_t which, unsigned in) {
    llvm::Use& pointer = *pointers_used_by(access)[which];
    pointer = follow(pointer, in, Asked::where);
    if (which > 0) return resolve(access, which - 1);
    auto* const call = llvm::dyn_cast<llvm::MemIntrinsic>(&access);
    if (!call) return;
    // The name of such a call has the types of its pointers.
    auto types = llvm::map_to_vector(pointers_used_by(access), [](llvm::Use* use) { return use->get()->getType(); });
    types.push_back(call->getLength()->getType());
    call->setCalledFunction(llvm::Intrinsic::getDeclaration(function_.getParent(), call->getIntrinsicID(), types));
  }

  enum class Asked : uint8_t { whether, where };

  // Whether a pointer leads into a memory, or where in it: worked out beside the pointer, from its origins.
  Value* follow(Value* pointer, unsigned in, Asked asked) {
    Value*& known = followed_[{pointer, in, asked}];
    if (known) return known;
    llvm::IRBuilder<> build(function_.getContext());
    llvm::Type* const type = asked == Asked::where ? static_cast<llvm::Type*>(build.getPtrTy(in)) : build.getInt1Ty();
    auto* const instruction = llvm::dyn_cast<Instruction>(pointer);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) {
      llvm::PHINode* const twin = llvm::PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
      known = twin;
      for (const llvm::Use& arm : phi->incoming_values())
        twin->addIncoming(follow(arm, in, asked), phi->getIncomingBlock(arm));
      return twin;
    }
    if (instruction) build.SetInsertPoint(instruction->getNextNode());
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
      Value* const if_so = follow(choice->getTrueValue(), in, asked);
      return known = build.CreateSelect(choice->getCondition(), if_so, follow(choice->getFalseValue(), in, asked));
    }
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
      Value* const base = follow(step->getPointerOperand(), in, asked);
      if (asked == Asked::whether) return known = base;
      return known = build.CreateGEP(step->getSourceElementType(), base, llvm::to_vector_of<Value*>(step->indices()),
                                     "", step->getNoWrapFlags());
    }
    if (llvm::isa<llvm::AddrSpaceCastInst>(pointer)) return known = follow(instruction->getOperand(0), in, asked);
    const bool is_hidden = instruction && !is_object(pointer) && space_of(pointer) == space::private_;
    if (is_hidden && hidden_.contains(in))
      return known =
                 asked == Asked::where ? moved(build, pointer, 0 - start_of(in), type) : lies_in(build, pointer, in);
    const bool is_here = !is_hidden && !llvm::isa<llvm::ConstantData>(pointer) && space_of(pointer) == in;
    if (asked == Asked::whether) return known = build.getInt1(is_here);
    return known = is_here ? pointer : llvm::PoisonValue::get(type);
  }

  Value* lies_in(llvm::IRBuilder<>& build, Value* pointer, unsigned in) const {
    Value* const number = build.CreatePtrToInt(pointer, build.getInt32Ty());
    Value* const is_shared = build.CreateICmpUGE(number, build.getInt32(shared_start));
    const uint32_t end = hidden_.contains(space::private_) ? private_end : 0;
    Value* const is_private = build.CreateICmpULT(number, build.getInt32(end));
    if (in == space::global) return build.CreateNot(build.CreateOr(is_shared, is_private));
    return in == space::local ? is_shared : is_private;
  }

  llvm::Function& function_;
  Spaces hidden_;
  std::map<std::tuple<Value*, unsigned, Asked>, Value*> followed_;
};

}  // namespace

void resolve_generic_pointers(llvm::Function& function) {
  run_passes(function, "sroa,early-cse,simplifycfg,sroa,dce");
  uncast_variables(function);
  for (llvm::GlobalVariable& variable : function.getParent()->globals())
    llvm::convertUsersOfConstantsToInstructions({&variable}, &function);
  Resolver(function).resolve();
  run_passes(function, "adce,instsimplify");
}

}  // namespace vliw5::translator
