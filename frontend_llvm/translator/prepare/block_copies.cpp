// The copies and fills that clang makes of structures and initialised arrays, as loads and stores.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/refusal.hpp"

namespace vliw5::translator {
namespace {

constexpr uint64_t most_pieces_without_a_loop = 32;

class BlockCopy {
 public:
  explicit BlockCopy(llvm::MemIntrinsic& call) : call_(call), build_(&call) {
    alignment_ = call.getDestAlign().valueOrOne();
    if (copy_) alignment_ = std::min(alignment_, copy_->getSourceAlign().valueOrOne());
  }

  void expand() {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call_.getLength());
    if (!length || llvm::isa<llvm::MemMoveInst>(call_)) refuse_unhandled(call_);
    const uint64_t bytes = length->getZExtValue();
    uint64_t piece = alignment_.value() >= isa::word_bytes ? isa::register_bytes : alignment_.value();
    uint64_t done = 0;
    if (const uint64_t pieces = bytes / piece; pieces > most_pieces_without_a_loop) {
      const auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(build_.getInt32(pieces), &call_);
      build_.SetInsertPoint(body);
      build_.SetCurrentDebugLocation(call_.getDebugLoc());
      move(build_.CreateMul(index, build_.getInt32(piece)), piece);
      build_.SetInsertPoint(&call_);
      done = pieces * piece;
    }
    for (; piece > 0; piece /= 2)
      for (; done + piece <= bytes; done += piece) move(build_.getInt32(done), piece);
    call_.eraseFromParent();
  }

 private:
  void move(llvm::Value* offset, uint64_t bytes) {
    llvm::Type* type = build_.getIntNTy(8 * bytes);
    if (bytes > isa::word_bytes) type = llvm::FixedVectorType::get(build_.getInt32Ty(), bytes / isa::word_bytes);
    const llvm::Align alignment = std::min(alignment_, llvm::Align(bytes));
    llvm::Value* data = copy_ ? copied(type, offset, alignment) : filled(type, bytes);
    build_.CreateAlignedStore(data, build_.CreateInBoundsPtrAdd(call_.getRawDest(), offset), alignment,
                              call_.isVolatile());
  }

  llvm::Value* copied(llvm::Type* type, llvm::Value* offset, llvm::Align alignment) {
    llvm::Value* source = build_.CreateInBoundsPtrAdd(copy_->getRawSource(), offset);
    return build_.CreateAlignedLoad(type, source, alignment, call_.isVolatile());
  }

  llvm::Value* filled(llvm::Type* type, uint64_t bytes) {
    llvm::Value* byte = llvm::cast<llvm::MemSetInst>(call_).getValue();
    return build_.CreateBitCast(build_.CreateVectorSplat(bytes, byte), type);
  }

  llvm::MemIntrinsic& call_;
  llvm::MemTransferInst* copy_ = llvm::dyn_cast<llvm::MemTransferInst>(&call_);
  llvm::IRBuilder<> build_;
  llvm::Align alignment_;
};

}  // namespace

void expand_block_copies(llvm::Function& function) {
  std::vector<llvm::MemIntrinsic*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) calls.push_back(call);
  for (llvm::MemIntrinsic* call : calls) BlockCopy(*call).expand();
}

}  // namespace vliw5::translator
