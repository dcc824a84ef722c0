// Loads, stores and atomics of any type, as the dwords and parts of dwords that a Memory takes.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

#include "frontend_llvm/translator/emit/memory.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

class Access {
 public:
  Access(Context& context, Memory& memory, const llvm::Instruction& access)
      : context_(context), memory_(memory), access_(access) {}

  Words load(const Address& at, llvm::Type* type) {
    Words value;
    if (type->isAggregateType()) {
      for (const auto& [offset, member] : members(type)) append(value, load(at.plus(out_, offset), member));
      return value;
    }
    const unsigned bytes = context_.layout.getTypeStoreSize(type), unit = std::min(at.alignment(), dword);
    if (unit == dword) {
      for (unsigned done = 0; done < bytes; done += isa::register_bytes)
        append(value, memory_.load(access_, at.plus(out_, done), std::min(llvm::divideCeil(bytes - done, dword), 4U)));
      return unpacked(out_, value, Shape(type));
    }
    for (unsigned done = 0; done < bytes; done += unit)
      value.push_back(memory_.load_part(access_, at.plus(out_, done), unit));
    if (Shape(type).bits == 8 * unit) return value;
    return unpacked(out_, packed(out_, value, Shape(value.size(), 8 * unit)), Shape(type));
  }

  void store(const Address& at, llvm::Type* type, const Words& value) {
    if (type->isAggregateType()) {
      size_t first = 0;
      for (const auto& [offset, member] : members(type)) {
        store(at.plus(out_, offset), member, part(value, first, words_of(member)));
        first += words_of(member);
      }
      return;
    }
    const Words dwords = packed(out_, value, Shape(type));
    const unsigned bytes = context_.layout.getTypeStoreSize(type);
    for (unsigned done = 0; done < bytes;) {
      const Address next = at.plus(out_, done);
      unsigned piece = std::min({at.alignment(), std::bit_floor(bytes - done), dword});
      if (piece == dword) {
        piece *= std::min((bytes - done) / dword, 4U);
        memory_.store(access_, next, part(dwords, done / dword, piece / dword));
      } else {
        memory_.store_part(access_, next, piece, bit_field(out_, dwords, static_cast<int>(8 * done), 8 * piece));
      }
      done += piece;
    }
  }

  Words update(const Address& at, const llvm::AtomicRMWInst& atomic) {
    using Op = llvm::AtomicRMWInst;
    static const std::map<Op::BinOp, std::string> names = {
        {Op::Xchg, "xchg"}, {Op::Add, "add"}, {Op::Sub, "sub"}, {Op::And, "and"},   {Op::Or, "or"},
        {Op::Xor, "xor"},   {Op::Max, "max"}, {Op::Min, "min"}, {Op::UMax, "umax"}, {Op::UMin, "umin"}};
    const auto name = names.find(atomic.getOperation());
    if (name == names.end() || Shape(atomic.getType()).bits != 32) refuse_unhandled(atomic);
    const bool returns = !atomic.use_empty() || atomic.getOperation() == Op::Xchg;
    return memory_.atomic(atomic, at, {name->second, returns, context_.value(atomic.getValOperand())});
  }

  Words exchange_if_equal(const Address& at, const llvm::AtomicCmpXchgInst& atomic) {
    if (Shape(atomic.getCompareOperand()->getType()).bits != 32) refuse_unhandled(atomic);
    const Words compared = context_.value(atomic.getCompareOperand());
    const Words old = memory_.atomic(
        atomic, at, {"cmp_xchg", !atomic.use_empty(), context_.value(atomic.getNewValOperand()), compared});
    return old.empty() ? old : Words{old[0], out_.one("ieq", {old[0], compared[0]})};
  }

 private:
  static constexpr uint32_t dword = isa::word_bytes;

  std::vector<std::pair<uint32_t, llvm::Type*>> members(llvm::Type* type) const {
    std::vector<std::pair<uint32_t, llvm::Type*>> all;
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
      for (unsigned i = 0; i < structure->getNumElements(); ++i)
        all.emplace_back(context_.layout.getStructLayout(structure)->getElementOffset(i), structure->getElementType(i));
      return all;
    }
    llvm::Type* element = type->getArrayElementType();
    for (uint64_t i = 0; i < type->getArrayNumElements(); ++i)
      all.emplace_back(i * context_.layout.getTypeAllocSize(element), element);
    return all;
  }

  Context& context_;
  Writer& out_ = context_.out;
  Memory& memory_;
  const llvm::Instruction& access_;
};

void collect_variables(const llvm::Value* value, llvm::SetVector<const llvm::Constant*>& seen) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (!constant || llvm::isa<llvm::ConstantData, llvm::Function>(constant) || !seen.insert(constant)) return;
  // A variable's operand is its initial value.
  for (const llvm::Value* part : constant->operands()) collect_variables(part, seen);
}

}  // namespace

const llvm::Value* accessed_pointer(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) return instruction.getOperand(0);
  return llvm::getLoadStorePointerOperand(&instruction);
}

std::vector<const llvm::Instruction*> accesses_in(const llvm::Function& function, unsigned space) {
  std::vector<const llvm::Instruction*> accesses;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (const llvm::Value* pointer = accessed_pointer(instruction))
      if (pointer->getType()->getPointerAddressSpace() == space) accesses.push_back(&instruction);
  return accesses;
}

std::optional<std::vector<const llvm::Value*>> objects_of(const llvm::Instruction& access) {
  llvm::SmallVector<const llvm::Value*> found;
  llvm::getUnderlyingObjects(accessed_pointer(access), found, nullptr, 0);
  std::vector<const llvm::Value*> objects;
  for (const llvm::Value* object : found) {
    if (llvm::isa<llvm::UndefValue, llvm::ConstantPointerNull>(object)) continue;
    if (!llvm::isa<llvm::Argument, llvm::AllocaInst, llvm::GlobalVariable>(object)) return {};
    objects.push_back(object);
  }
  if (objects.empty()) return {};
  return objects;
}

std::vector<const llvm::GlobalVariable*> variables_in(const llvm::Function& function, unsigned space) {
  llvm::SetVector<const llvm::Constant*> seen;
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    for (const llvm::Value* operand : instruction.operands()) collect_variables(operand, seen);
  std::vector<const llvm::GlobalVariable*> variables;
  for (const llvm::Constant* constant : seen)
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(constant))
      if (variable->getAddressSpace() == space && variable->hasInitializer()) variables.push_back(variable);
  return variables;
}

Address known_place(const llvm::Instruction& access) {
  uint64_t stated = isa::word_bytes;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) stated = load->getAlign().value();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) stated = store->getAlign().value();
  const llvm::KnownBits bits = llvm::computeKnownBits(accessed_pointer(access), access.getDataLayout());
  const uint32_t modulus = 1U << std::min((bits.Zero | bits.One).countr_one(), 4U);
  const auto residue = static_cast<uint32_t>(bits.One.getZExtValue() % modulus);
  // A cast may promise more than is so, and what is shown wins.
  if (stated <= modulus || residue != 0) return {{}, modulus, residue};
  return {{}, static_cast<uint32_t>(std::min<uint64_t>(stated, isa::register_bytes))};
}

Words emit_access(Context& context, Memory& memory, const llvm::Instruction& access) {
  Address at = known_place(access);
  at.word = context.value(accessed_pointer(access))[0];
  if (at.word.is_literal()) at = {at.word, isa::register_bytes, at.word.value % isa::register_bytes};
  Access pieces(context, memory, access);
  if (llvm::isa<llvm::LoadInst>(access)) return pieces.load(at, access.getType());
  if (const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&access)) return pieces.update(at, *atomic);
  if (const auto* atomic = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access))
    return pieces.exchange_if_equal(at, *atomic);
  // Threads that run in lockstep pass values through volatile memory, so no access may move across such a store.
  const unsigned in = accessed_pointer(access)->getType()->getPointerAddressSpace();
  const bool is_shared = access.isVolatile() && in != space::private_;
  const char* fence = in == space::local && context.chip.has("banked_lds") ? "fence_lds" : "fence_lds_memory";
  if (is_shared) context.out.line(fence);
  pieces.store(at, access.getOperand(0)->getType(), context.operand(access, 0));
  if (is_shared) context.out.line(fence);
  return {};
}

}  // namespace vliw5::translator
