#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend_spirv/emit/layout.hpp"
#include "frontend_spirv/emit/number.hpp"
#include "isa/program.hpp"

namespace vliw5::spirv {

class Constants;
class Context;
class Memory;

// A byte of a variable: a sum of indices that are not known, each times its stride, and a constant.
struct Address {
  struct Term {
    Word index;
    uint32_t stride;
    bool operator==(const Term&) const = default;
  };
  std::vector<Term> terms;
  uint32_t offset = 0;

  Address plus(uint32_t bytes) const { return {terms, offset + bytes}; }
  // Counted in units of that many bytes, which divide every stride.
  Word in_units(il::Writer& out, uint32_t unit = 1) const;
};

struct Pointer {
  Memory* memory = nullptr;
  const Layout* layout = nullptr;
  Address address;
  const std::vector<Pointer>* elements = nullptr;  // Of an array of resources, in place of the rest.
};

struct Atomic {
  std::string_view operation;  // As IL ends its name: "add", "umin", "cmp_xchg".
  Word value, comparand;
  bool returns = false;

  // Gives the old value, if that is wanted.
  Word write(il::Writer& out, std::string_view space, uint32_t id, const Words& address, bool comparand_first) const;
};

// Where a variable lies. It takes its place on the chip only when it is used.
class Memory {
 public:
  // What it does not override is refused with that cause.
  explicit Memory(Context& context, std::string refusal = "the SPIR-V is malformed: a variable is misused");
  virtual ~Memory() = default;

  // Of one to four dwords in a row.
  virtual Words load(const Address& at, size_t dwords);
  virtual void store(const Address& at, const Words& dwords);
  virtual Word atomic(const Atomic& atomic, const Address& at);
  virtual Word size_in_bytes();

  virtual void note_read(const Layout& /*part*/) {}
  virtual void settle() {}   // The block ends, or a barrier follows.
  virtual void finish() {}   // The shader returns.
  virtual void declare() {}  // All the code is written.

  // The names that a launch gives it by.
  std::vector<isa::Variable*> names;

 protected:
  [[noreturn]] void refuse() const;
  void bind_names_to(const std::string& port);
  Words sizes();  // Which the launch puts in a constant.

  Context& context_;
  il::Writer& out_;
  std::optional<uint32_t> id_;  // Among those of its kind, once it is used.

 private:
  std::string refusal_;
  isa::Variable* size_ = nullptr;
};

Memory& add_buffer(Context& context, bool read_only, bool coherent);
Memory& add_counter(Context& context);  // The hidden one of an append, consume or structured buffer.
Memory& add_lds(Context& context, const Layout& layout);
Memory& add_handle(Context& context, const Type& type, const std::string& name);  // A texture, a sampler or both.

Words load(const Pointer& from);
void store(const Pointer& to, const Words& words);

}  // namespace vliw5::spirv
