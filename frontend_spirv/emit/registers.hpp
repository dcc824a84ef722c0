// Memory that IL addresses by whole registers of four dwords.
#pragma once

#include "frontend_il/ast.hpp"
#include "frontend_spirv/emit/memory.hpp"
#include "isa/check.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::spirv {

using isa::register_bytes, isa::word_bytes;

class Registers : public Memory {
 public:
  explicit Registers(Context& context, uint32_t bytes = 0)
      : Memory(context), count_(divide_up(bytes, register_bytes)) {}

  Words load(const Address& at, size_t dwords) override {
    const auto [words, channel] = locate(at, dwords);
    Number loaded = number(out_.each("mov", {words}));
    if (channel) loaded = pick(loaded, *channel);
    if (const size_t count = loaded.size(); count < dwords)
      il::append(loaded.words, Registers::load(at.plus(count * word_bytes), dwords - count));
    return loaded.words;
  }

 protected:
  virtual std::string declared_name() { refuse(); }  // Such as "x3".

  Number number(Words words) const { return {&context_.out, Scalar::u32, std::move(words)}; }

  // The channels that hold as many of a run of dwords as one instruction can reach. If the first dword's channel is
  // not known, they are its whole register, and the number of that channel follows.
  std::pair<Words, std::optional<Number>> locate(const Address& at, size_t dwords) {
    if (std::ranges::all_of(at.terms, [](const Address::Term& term) { return term.stride % register_bytes == 0; })) {
      const uint32_t first = at.offset % register_bytes / word_bytes;
      return {il::channels_of(register_at(at), std::min<size_t>(dwords, isa::channels - first), first), {}};
    }
    const Number dword = number({at.in_units(out_, word_bytes)}), whole = dword >> dword.bits(2);
    return {il::channels_of(register_at({{{whole.words[0], register_bytes}}}), isa::channels),
            dword & dword.bits(isa::channels - 1)};
  }

  // IL refuses a literal index past the end, which an unrolled loop may leave where no thread goes.
  virtual std::string register_at(const Address& at) {
    const uint32_t first = std::min(at.offset / register_bytes, std::max(count_, 1U) - 1);
    if (at.terms.empty()) return fmt::format("{}[{}]", declared_name(), first);
    const Word index = Address{at.terms}.in_units(out_, register_bytes);
    return fmt::format("{}[{}+{}]", declared_name(), out_.operand(out_.each("mov", {{index}})), first);
  }

  uint32_t count_;
};

// A thread's own variable, as an indexed array. The compiler keeps it in registers where it can.
class Private : public Registers {
 public:
  using Registers::Registers;

  void store(const Address& at, const Words& dwords) override {
    const auto [words, channel] = locate(at, dwords.size());
    const size_t count = channel ? 1 : words.size();
    const Words part = il::part(dwords, 0, count);
    // They are gathered first, so that scratch is written once.
    out_.move(words, channel ? with_element(number(words), *channel, number(part)).words : out_.each("mov", {part}));
    if (count < dwords.size()) Private::store(at.plus(count * word_bytes), il::part(dwords, count, dwords.size()));
  }

 private:
  std::string declared_name() override {
    if (std::cmp_greater(count_, isa::max_scratch_vectors))
      throw InputError(fmt::format("a thread's own array has at most {} elements", isa::max_scratch_vectors));
    if (takes_port({"x", 4096, "arrays of its own"}))
      out_.declare(fmt::format("dcl_indexed_temp_array x{}[{}]", *id_, count_));
    return fmt::format("x{}", *id_);
  }
};

// Pixel outputs from `location` on, one for each register. Only those that are written are exported.
class Outputs : public Private {
 public:
  Outputs(Context& context, uint32_t bytes, uint32_t location) : Private(context, bytes), location_(location) {}

  void store(const Address& at, const Words& dwords) override {
    Private::store(at, dwords);
    for (uint32_t i = 0; i < count_; ++i)
      if (!at.terms.empty() || i == at.offset / register_bytes) written_.insert(i);
  }

  void finish() override {
    for (const uint32_t i : written_) {
      if (uint64_t{location_} + i > il::max_output)
        throw InputError(fmt::format("a shader has at most {} outputs", il::max_output + 1));
      const std::string port = fmt::format("o{}", location_ + i);
      out_.declare("dcl_output_generic " + port);
      out_.move(il::channels_of(port, isa::channels), load({{}, i * register_bytes}, isa::channels));
      for (isa::Variable* name : names_by_register[i]) name->port = port;
    }
  }

  std::map<uint32_t, std::vector<isa::Variable*>> names_by_register;

 private:
  uint32_t location_;
  std::set<uint32_t> written_;
};

class Constants : public Registers {
 public:
  using Registers::Registers;

  void note_read(const Layout& part) override {
    if (const auto found = members.find(&part); found != members.end()) found->second->port = declared_name();
    for (const Layout& smaller : part.parts) note_read(smaller);
  }

  void declare() override {
    if (id_) out_.declare(fmt::format("dcl_cb cb{}[{}]", *id_, count_));
  }

  // Makes it longer, and gives the first of the new bytes.
  uint32_t reserve(uint32_t bytes) {
    const uint32_t start = count_ * register_bytes;
    count_ += divide_up(bytes, register_bytes);
    if (std::cmp_greater(count_, isa::constants_per_buffer))
      throw InputError(fmt::format("a constant buffer holds at most {} vectors", isa::constants_per_buffer));
    return start;
  }

  // Four dwords that the launch fills for that variable.
  Words add_filled(isa::Variable& variable) {
    if (variable.port.empty()) variable.offset_bytes = reserve(register_bytes);
    variable.port = declared_name();
    return locate({{}, variable.offset_bytes}, isa::channels).first;
  }

  uint32_t id() {
    takes_port({"cb", isa::constant_buffers - 1, "constant buffers"});
    return *id_;
  }

  std::map<const Layout*, isa::Variable*> members;  // By the layout of their numbers.

 private:
  std::string declared_name() override { return fmt::format("cb{}", id()); }
};

// The arrays that only ever hold one constant. As in Direct3D, they lie in a constant buffer that the shader brings.
class Tables : public Constants {
 public:
  using Constants::Constants;

  Pointer add(const Layout& layout, const Words& literals) {
    const uint32_t start = reserve(layout.bytes);
    const std::vector<uint32_t> offsets = layout.word_offsets();
    contents_.resize(size_t{count_} * isa::channels);
    for (size_t i = 0; i < offsets.size(); ++i) contents_[(start + offsets[i]) / word_bytes] = literals[i].value;
    return {this, &layout, {{}, start}};
  }

  void store(const Address&, const Words&) override {}

  void declare() override {
    Constants::declare();
    if (id_) context_.metadata.constant_data[static_cast<int>(*id_)] = contents_;
  }

 private:
  std::vector<uint32_t> contents_;
};

}  // namespace vliw5::spirv
