// RV770's LDS, where a thread reads anywhere but writes only to its own area. Each __local array that is written so
// gives every thread a slice of its area.
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/emit/memory.hpp"
#include "frontend_llvm/translator/spaces.hpp"

namespace vliw5::translator {
namespace {

constexpr uint32_t max_area_bytes = 256;

// A number as a sum over the thread's id in its group.
struct Linear {
  std::array<uint32_t, 3> by_axis{};
  uint32_t constant = 0;
};

bool is_id_in_group(const llvm::Value& value) { return callee_name(value) == "register.vTidInGrp"; }

// A pointer counts from the start of its array.
bool add_terms(Linear& sum, const llvm::Value* value, uint32_t times, const llvm::DataLayout& layout, int depth = 0) {
  using namespace llvm::PatternMatch;
  constexpr int deepest = 12;
  const auto add = [&](const llvm::Value* term, uint32_t by) {
    return add_terms(sum, term, times * by, layout, depth + 1);
  };
  const llvm::Value *a = nullptr, *b = nullptr;
  uint64_t number = 0;
  if (depth > deepest || Shape(value->getType()).bits != 32) return false;
  if (llvm::isa<llvm::GlobalVariable>(value)) return true;
  if (match(value, m_ConstantInt(number))) {
    sum.constant += times * number;
    return true;
  }
  if (match(value, m_AddLike(m_Value(a), m_Value(b)))) return add(a, 1) && add(b, 1);
  if (match(value, m_Mul(m_Value(a), m_ConstantInt(number)))) return add(a, number);
  if (match(value, m_Shl(m_Value(a), m_ConstantInt(number)))) return number < 32 && add(a, 1U << number);
  if (match(value, m_ExtractElt(m_Value(a), m_ConstantInt(number))) && is_id_in_group(*a)) {
    if (number < sum.by_axis.size()) sum.by_axis[number] += times;
    return true;
  }
  const auto* pointer = llvm::dyn_cast<llvm::GEPOperator>(value);
  llvm::MapVector<llvm::Value*, llvm::APInt> indices;
  llvm::APInt offset(32, 0);
  if (!pointer || !pointer->collectOffset(layout, 32, indices, offset)) return false;
  sum.constant += times * offset.getZExtValue();
  return add(pointer->getPointerOperand(), 1) &&
         llvm::all_of(indices, [&](const auto& index) { return add(index.first, index.second.getZExtValue()); });
}

// If so, the rows of a wider group all do the same, and the first row's areas serve them all.
bool asks_only_for_x(const llvm::Function& function) {
  using namespace llvm::PatternMatch;
  return llvm::all_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    return !is_id_in_group(instruction) || llvm::all_of(instruction.users(), [](const llvm::User* user) {
      return match(user, m_ExtractElt(m_Value(), m_Zero()));
    });
  });
}

class OwnedLds : public Memory {
 public:
  using Memory::Memory;

  bool plan() {
    const auto accesses = accesses_in(context_.function, space::local);
    if (accesses.empty() || !(context_.metadata.group || asks_only_for_x(context_.function))) return false;
    if (std::ranges::count(context_.metadata.arguments, isa::Argument::Kind::local, &isa::Argument::kind) > 0)
      return false;
    if (!std::ranges::all_of(accesses, [&](const llvm::Instruction* access) { return admit(*access); })) return false;
    uint32_t area_bytes = 0;
    for (auto& [array, slice] : slices_) {
      if (slice.bytes == 0) return false;
      slice.start = area_bytes;
      area_bytes += slice.bytes;
    }
    const uint64_t threads = llvm::alignTo(context_.largest_group(), 4);
    if (area_bytes > max_area_bytes ||
        threads * llvm::alignTo(area_bytes, isa::register_bytes) > context_.chip.lds_bytes)
      return false;
    // Pointers into different arrays must differ.
    uint32_t pointer = 0;
    for (const llvm::GlobalVariable* array : variables_in(context_.function, space::local))
      context_.addresses[array] = std::exchange(pointer, pointer + (1U << 20));
    out_.declare(fmt::format("dcl_struct_lds_id(1) {}, {}", area_bytes, context_.largest_group()));
    if (!context_.metadata.group) context_.metadata.largest_group = context_.largest_group();
    return true;
  }

  Words load(const llvm::Instruction& access, const Address& at, unsigned dwords) override {
    const llvm::Value* array = objects_of(access)->front();
    const Slice& slice = slices_[array];
    // A read that could run on into the next thread's slice goes dword by dword.
    const bool stays_inside = slice.bytes % at.modulus == 0 && at.residue + dwords * isa::word_bytes <= at.modulus;
    if (dwords > 1 && !stays_inside) {
      Words result = load(access, at, 1);
      append(result, load(access, at.plus(out_, isa::word_bytes), dwords - 1));
      return result;
    }
    const Word byte = out_.plus(at.word, 0 - context_.addresses[array]);
    const Word owner = out_.one("udiv", {byte, literal(slice.bytes)});
    const Word inside = at.modulus % slice.bytes == 0 ? literal(at.residue % slice.bytes)
                                                      : out_.one("umod", {byte, literal(slice.bytes)});
    return out_.once("lds_load_vec_id(1)", {{owner}, {out_.plus(inside, slice.start)}}, dwords);
  }

  // A long vector comes in pieces, in order.
  void store(const llvm::Instruction& access, const Address&, const Words& dwords) override {
    uint32_t& offset = store_offsets_[&access];
    const Word place = literal(slices_[objects_of(access)->front()].start + offset);
    out_.store("lds_store_vec_id(1)", {{{"vTidInGrpFlat"}}, {place}, dwords});
    offset += dwords.size() * isa::word_bytes;
  }

 private:
  struct Slice {
    uint32_t bytes = 0, start = 0;
  };

  bool admit(const llvm::Instruction& access) {
    const auto objects = objects_of(access);
    if (!objects || objects->size() != 1 || access.isAtomic()) return false;
    Slice& slice = slices_[objects->front()];
    if (llvm::isa<llvm::LoadInst>(access)) return true;

    llvm::Type* type = access.getOperand(0)->getType();
    Linear place;
    if (type->isAggregateType() || !add_terms(place, accessed_pointer(access), 1, context_.layout)) return false;
    const uint64_t bytes = context_.layout.getTypeStoreSize(type);
    const uint32_t stride = place.by_axis[0];
    if ((bytes | stride | place.constant) % isa::word_bytes != 0 || place.constant + bytes > stride) return false;
    if (known_place(access).alignment() < isa::word_bytes) return false;
    if (stride > max_area_bytes || (slice.bytes != 0 && slice.bytes != stride)) return false;
    if (const auto& group = context_.metadata.group) {
      const auto [x, y, z] = *group;
      if ((y > 1 && place.by_axis[1] != stride * x) || (z > 1 && place.by_axis[2] != stride * x * y)) return false;
    }
    slice.bytes = stride;
    store_offsets_[&access] = place.constant;
    return true;
  }

  llvm::MapVector<const llvm::Value*, Slice> slices_;
  llvm::DenseMap<const llvm::Instruction*, uint32_t> store_offsets_;
};

}  // namespace

std::unique_ptr<Memory> owned_local_memory(Context& context) {
  auto memory = std::make_unique<OwnedLds>(context);
  if (!memory->plan()) return nullptr;
  return memory;
}

}  // namespace vliw5::translator
