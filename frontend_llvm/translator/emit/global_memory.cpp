// __global and __constant memory, on the paths that AMD's compiler would choose (docs/kernels.md).
#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>

#include "frontend_llvm/translator/emit/memory.hpp"
#include "frontend_llvm/translator/spaces.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::translator {
namespace {

constexpr uint8_t first_own_buffer = 2, last_own_buffer = 14;

// The __constant variables of the program, and CUDA's __device__ ones that have a value, as the bytes that a launch
// places at isa::tables_pointer.
class Tables {
 public:
  explicit Tables(Context& context) : context_(context) {}

  void lay_out() {
    auto variables = variables_in(context_.function, space::constant);
    llvm::append_range(variables, variables_in(context_.function, space::global));
    uint64_t end = isa::tables_pointer;
    for (const llvm::GlobalVariable* variable : variables) {
      end = llvm::alignTo(end, context_.layout.getPreferredAlign(variable));
      context_.addresses[variable] = end;
      end += context_.layout.getTypeAllocSize(variable->getValueType());
      if (end - isa::tables_pointer > isa::max_table_bytes)
        refuse(context_.function,
               fmt::format("its __constant variables are past the limit of {} MiB in all", isa::max_table_bytes >> 20));
    }
    context_.metadata.tables.resize(llvm::divideCeil(end - isa::tables_pointer, isa::word_bytes));
    for (const llvm::GlobalVariable* variable : variables)
      write(*variable->getInitializer(), context_.addresses[variable] - isa::tables_pointer);
  }

 private:
  void write(const llvm::Constant& value, uint64_t offset) {
    llvm::Type* type = value.getType();
    if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) return;
    if (type->isAggregateType() || type->isVectorTy()) {
      auto* structure = llvm::dyn_cast<llvm::StructType>(type);
      for (unsigned i = 0; const llvm::Constant* member = value.getAggregateElement(i); ++i)
        write(*member, offset + (structure ? context_.layout.getStructLayout(structure)->getElementOffset(i)
                                           : i * context_.layout.getTypeAllocSize(member->getType())));
      return;
    }
    const Words words = context_.value(&value);
    if (!std::ranges::all_of(words, &Word::is_literal))
      refuse(context_.function, "a __constant variable's initial value is not a number or an address");
    auto* const bytes = reinterpret_cast<uint8_t*>(context_.metadata.tables.data());
    for (uint64_t i = 0; i < context_.layout.getTypeStoreSize(type); ++i)
      bytes[offset + i] = words[i / isa::word_bytes].value >> i % isa::word_bytes * 8;
  }

  Context& context_;
};

class GlobalMemory : public Memory {
 public:
  explicit GlobalMemory(Context& context) : Memory(context) {
    Tables(context).lay_out();
    for (const llvm::Instruction* access : accesses_in(context.function, space::global))
      if (!llvm::isa<llvm::LoadInst>(access)) survey_write(*access);
  }

  Words load(const llvm::Instruction& access, const Address& at, unsigned dwords) override {
    if (Words direct = from_constant_cache(access, at, dwords); !direct.empty()) return direct;
    if (is_read_only(access)) {
      out_.declare("dcl_raw_uav_id(10)");
      return out_.once("uav_raw_load_id(10)_cached", {{at.word}}, dwords);
    }
    declare_uav(access);
    if (!takes_complete_path(access))
      return out_.once(may_follow_a_write(access) ? "uav_raw_load_id(11)" : "uav_raw_load_id(11)_cached", {{at.word}},
                       dwords);
    Words result;
    for (unsigned i = 0; i < dwords; ++i)
      result.push_back(out_.one("uav_arena_load_id(11)_size(dword)", {out_.plus(at.word, i * isa::word_bytes)}));
    return result;
  }

  void store(const llvm::Instruction& access, const Address& at, const Words& dwords) override {
    declare_uav(access);
    if (!takes_complete_path(access)) return out_.store("uav_raw_store_id(11)", {{at.word}, dwords});
    for (unsigned i = 0; i < dwords.size(); ++i)
      out_.write("uav_arena_store_id(11)_size(dword)", "", {{out_.plus(at.word, i * isa::word_bytes)}, {dwords[i]}});
  }

  void store_part(const llvm::Instruction& access, const Address& at, unsigned bytes, const Word& value) override {
    context_.require("atomics", access, "stores of less than an aligned dword to global memory", "hd5770 or hd5870");
    out_.declare("dcl_raw_uav_id(11)");
    out_.declare("dcl_arena_uav_id(11)");
    out_.write(bytes == 1 ? "uav_arena_store_id(11)_size(byte)" : "uav_arena_store_id(11)_size(short)", "",
               {{at.word}, {value}});
  }

  Words atomic(const llvm::Instruction& access, const Address& at, const il::AtomicUpdate& atomic) override {
    context_.require("atomics", access, "atomics", "hd5770 or hd5870");
    declare_uav(access);
    return out_.atomic("uav", 11, atomic, {at.word});
  }

 private:
  void declare_uav(const llvm::Instruction& access) {
    out_.declare("dcl_raw_uav_id(11)");
    if (takes_complete_path(access)) out_.declare("dcl_arena_uav_id(11)");
  }

  bool stores_parts(const llvm::Instruction& store) const {
    return known_place(store).alignment() < isa::word_bytes ||
           context_.layout.getTypeStoreSize(store.getOperand(0)->getType()) % isa::word_bytes != 0;
  }

  void survey_write(const llvm::Instruction& write) {
    const auto objects = objects_of(write);
    const bool is_atomic = !llvm::isa<llvm::StoreInst>(write);
    const bool is_partial = !is_atomic && stores_parts(write);
    all_complete_ |= is_atomic || (is_partial && !objects);
    writes_anywhere_ |= !objects;
    if (objects) written_.insert(objects->begin(), objects->end());
    if (objects && is_partial) complete_.insert(objects->begin(), objects->end());

    first_writes_.try_emplace(write.getParent(), &write);
    llvm::SmallVector<const llvm::BasicBlock*> reached(llvm::successors(write.getParent()));
    while (!reached.empty())
      if (const llvm::BasicBlock* block = reached.pop_back_val(); after_a_write_.insert(block).second)
        llvm::append_range(reached, llvm::successors(block));
  }

  bool may_follow_a_write(const llvm::Instruction& load) const {
    const llvm::Instruction* write = first_writes_.lookup(load.getParent());
    return load.isVolatile() || after_a_write_.contains(load.getParent()) || (write && write->comesBefore(&load));
  }

  bool is_read_only(const llvm::Instruction& load) const {
    if (accessed_pointer(load)->getType()->getPointerAddressSpace() == space::constant) return true;
    const auto objects = objects_of(load);
    return objects && !writes_anywhere_ && !load.isVolatile() &&
           std::ranges::all_of(*objects, [&](const llvm::Value* object) {
             const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
             return argument && argument->hasNoAliasAttr() && !written_.contains(argument);
           });
  }

  bool takes_complete_path(const llvm::Instruction& access) const {
    if (!context_.chip.has("atomics")) return false;
    if (all_complete_ || complete_.empty()) return all_complete_;
    const auto objects = objects_of(access);
    return !objects ||
           std::ranges::any_of(*objects, [&](const llvm::Value* object) { return complete_.contains(object); });
  }

  // A __constant argument is a constant buffer too, so that ALU instructions can read known places in it directly.
  Words from_constant_cache(const llvm::Instruction& load, const Address& at, unsigned dwords) {
    llvm::APInt offset(32, 0);
    const auto* argument = llvm::dyn_cast<llvm::Argument>(
        accessed_pointer(load)->stripAndAccumulateConstantOffsets(context_.layout, offset, true));
    if (!argument || argument->getType()->getPointerAddressSpace() != space::constant) return {};
    // Only where this is the whole load, so that its offset is that of these dwords.
    if (context_.layout.getTypeStoreSize(load.getType()) > isa::register_bytes || at.alignment() < isa::word_bytes ||
        known_place(load).alignment() < isa::word_bytes || load.getType()->isAggregateType())
      return {};
    const uint64_t first = offset.getZExtValue() / isa::word_bytes;
    if (first + dwords > uint64_t{isa::constants_per_buffer} * isa::channels) return {};
    uint8_t& buffer = context_.metadata.arguments[argument->getArgNo()].target;
    if (buffer == 0 && next_buffer_ > last_own_buffer) return {};
    if (buffer == 0) buffer = next_buffer_++;
    out_.declare(fmt::format("dcl_cb cb{}[{}]", buffer, isa::constants_per_buffer));
    Words result;
    for (uint64_t i = first; i < first + dwords; ++i)
      result.push_back({fmt::format("cb{}[{}]", buffer, i / isa::channels), static_cast<uint32_t>(i % isa::channels)});
    return result;
  }

  llvm::DenseSet<const llvm::Value*> written_, complete_;
  bool writes_anywhere_ = false, all_complete_ = false;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> first_writes_;
  llvm::DenseSet<const llvm::BasicBlock*> after_a_write_;
  uint8_t next_buffer_ = first_own_buffer;
};

}  // namespace

std::unique_ptr<Memory> global_memory(Context& context) { return std::make_unique<GlobalMemory>(context); }

}  // namespace vliw5::translator
