#pragma once

#include <fmt/format.h>

#include "frontend_spirv/emit/context.hpp"

namespace vliw5::spirv {

constexpr Ports uav_ports{"uav", 16, "resources that can be written"};
constexpr Ports texture_ports{"i", 128, "textures and read-only buffers"};

// Where a variable lies. It takes its place on the chip only when it is used.
class Memory {
 public:
  // What it does not override is refused with that cause.
  explicit Memory(Context& context, std::string refusal = "the SPIR-V is malformed: a variable is misused")
      : context_(context), refusal_(std::move(refusal)) {}
  virtual ~Memory() = default;

  // Of one to four dwords in a row.
  virtual Words load(const Address&, size_t /*dwords*/) { refuse(); }
  virtual void store(const Address&, const Words& /*dwords*/) { refuse(); }
  virtual Words atomic(const AtomicUpdate&, const Address&) { refuse(); }
  virtual Word size_in_bytes() { refuse(); }

  virtual void note_read(const Layout& /*part*/) {}
  virtual void settle() {}   // The block ends, or a barrier follows.
  virtual void finish() {}   // The shader returns.
  virtual void declare() {}  // All the code is written.

  // The names that a launch gives it by.
  std::vector<isa::Variable*> names;

 protected:
  [[noreturn]] void refuse() const { throw InputError(refusal_); }
  // The first time, it takes a port, binds its names to that, and says so.
  bool takes_port(const Ports& family) {
    if (id_) return false;
    id_ = context_.take_port(family);
    for (isa::Variable* name : names) name->port = fmt::format("{}{}", family.prefix, *id_);
    return true;
  }
  Words sizes();  // Which the launch puts in a constant.

  Context& context_;
  il::Writer& out_ = context_.out;
  std::optional<uint32_t> id_;  // Of its port, once it is used.

 private:
  std::string refusal_;
  isa::Variable* size_ = nullptr;
};

Memory& add_handle(Context& context, const Type& type, const std::string& name);  // A texture, a sampler or both.

Words load(const Pointer& from);
void store(const Pointer& to, const Words& words);

}  // namespace vliw5::spirv
