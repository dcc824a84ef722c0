// __local memory: Evergreen's LDS, or on RV770 a part of global memory for each group.
#include <fmt/core.h>

#include "frontend_llvm/translator/emit/memory.hpp"
#include "frontend_llvm/translator/spaces.hpp"
#include "isa/launch_constants.hpp"

namespace vliw5::translator {
namespace {

// Gives the size of the kernel's own arrays. Its __local arguments follow them.
uint32_t lay_out_arrays(Context& context) {
  uint64_t end = 0;
  for (const llvm::GlobalVariable* variable : variables_in(context.function, space::local)) {
    end = llvm::alignTo(end, context.layout.getPreferredAlign(variable));
    context.addresses[variable] = end;
    end += context.layout.getTypeAllocSize(variable->getValueType());
  }
  if (end > context.chip.lds_bytes)
    refuse(context.function, fmt::format("its __local arrays take {} bytes, but {} has {}", end, context.chip.name,
                                         context.chip.lds_bytes));
  return llvm::alignTo(end, isa::word_bytes);
}

class BankedLds : public Memory {
 public:
  explicit BankedLds(Context& context) : Memory(context) {
    const uint32_t bytes = lay_out_arrays(context);
    if (!accesses_in(context.function, space::local).empty()) out_.declare(fmt::format("dcl_lds_id(1) {}", bytes));
  }

  Words load(const llvm::Instruction&, const Address& at, unsigned dwords) override {
    if (dwords == 1) return {out_.one("lds_load_id(1)", {at.word})};
    return out_.once("lds_load_vec_id(1)", {{at.word}, {literal(0)}}, dwords);
  }

  void store(const llvm::Instruction&, const Address& at, const Words& dwords) override {
    if (dwords.size() == 1) return out_.write("lds_store_id(1)", "", {{at.word}, dwords});
    out_.store("lds_store_vec_id(1)", {{at.word}, {literal(0)}, dwords});
  }

  Word load_part(const llvm::Instruction&, const Address& at, unsigned bytes) override {
    return out_.one(bytes == 1 ? "lds_load_ubyte_id(1)" : "lds_load_ushort_id(1)", {at.word});
  }

  void store_part(const llvm::Instruction&, const Address& at, unsigned bytes, const Word& value) override {
    out_.write(bytes == 1 ? "lds_store_byte_id(1)" : "lds_store_short_id(1)", "", {{at.word}, {value}});
  }

  Words atomic(const llvm::Instruction&, const Address& at, const il::AtomicUpdate& atomic) override {
    return out_.atomic("lds", 1, atomic, {at.word});
  }
};

class LocalInGlobal : public Memory {
 public:
  explicit LocalInGlobal(Context& context) : Memory(context) {
    const auto accesses = accesses_in(context.function, space::local);
    if (!accesses.empty()) context.require("compute", *accesses[0], "__local memory", "hd4870 or hd5870");
    const uint32_t bytes = lay_out_arrays(context);
    if (accesses.empty()) return;
    context.metadata.group_memory_bytes = bytes;
    const Words given = channels_of(fmt::format("cb0[{}]", isa::launch_constant::group_memory), 2);
    start_ = out_.one("umad", {{"vThreadGrpIdFlat"}, given[1], given[0]});
  }

  Words load(const llvm::Instruction&, const Address& at, unsigned dwords) override {
    return load_from_window(start_, at, dwords);
  }

  void store(const llvm::Instruction&, const Address& at, const Words& dwords) override {
    store_in_window(start_, at, dwords);
  }

  void store_part(const llvm::Instruction& access, const Address&, unsigned, const Word&) override {
    context_.require("banked_lds", access, "stores of less than an aligned dword to __local memory",
                     "hd5770 or hd5870");
  }

 private:
  Word start_;
};

}  // namespace

std::unique_ptr<Memory> local_memory(Context& context) {
  if (context.chip.has("banked_lds")) return std::make_unique<BankedLds>(context);
  if (context.chip.has("owned_lds"))
    if (std::unique_ptr<Memory> owned = owned_local_memory(context)) return owned;
  return std::make_unique<LocalInGlobal>(context);
}

}  // namespace vliw5::translator
