#include "frontend_spirv/emit/registers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend_il/ast.hpp"
#include "frontend_spirv/emit/context.hpp"
#include "isa/check.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace vliw5::spirv {
namespace {

using isa::register_bytes;
using isa::word_bytes;

bool steps_by_registers(const Address& at) {
  return std::ranges::all_of(at.terms, [](const Address::Term& term) { return term.stride % register_bytes == 0; });
}

uint32_t channel_at(const Address& at) { return at.offset % register_bytes / word_bytes; }

// How many of a run of dwords one instruction can reach.
size_t reach(const Address& at, size_t dwords) {
  return steps_by_registers(at) ? std::min<size_t>(dwords, isa::channels - channel_at(at)) : 1;
}

}  // namespace

Registers::Registers(Context& context, uint32_t bytes) : Memory(context), count_(divide_up(bytes, register_bytes)) {}

// IL refuses a literal index past the end, which an unrolled loop may leave where no thread goes.
std::string Registers::register_at(const Address& at) {
  const uint32_t first = std::min(at.offset / register_bytes, std::max(count_, 1U) - 1);
  if (at.terms.empty()) return fmt::format("{}[{}]", declared_name(), first);
  const Word index = Address{at.terms}.in_units(out_, register_bytes);
  return fmt::format("{}[{}+{}]", declared_name(), out_.operand(out_.each("mov", {{index}})), first);
}

std::pair<std::string, Number> Registers::locate_dword(const Address& at) {
  const Number dword{&context_, Scalar::u32, {at.in_units(out_, word_bytes)}};
  const Number whole = dword >> dword.bits(2);
  return {register_at({{{whole.words[0], register_bytes}}}), dword & dword.bits(isa::channels - 1)};
}

Words Registers::load(const Address& at, size_t dwords) {
  const size_t count = reach(at, dwords);
  Words words;
  if (steps_by_registers(at)) {
    words = out_.each("mov", {il::channels_of(register_at(at), count, channel_at(at))});
  } else {
    const auto [name, channel] = locate_dword(at);
    words = pick({&context_, Scalar::u32, out_.each("mov", {il::channels_of(name, isa::channels)})}, channel).words;
  }
  if (count < dwords) il::append(words, Registers::load(at.plus(count * word_bytes), dwords - count));
  return words;
}

std::string Private::declared_name() {
  if (!name_.empty()) return name_;
  if (std::cmp_greater(count_, isa::max_scratch_vectors))
    throw InputError(fmt::format("a thread's own array has at most {} elements", isa::max_scratch_vectors));
  name_ = fmt::format("x{}", context_.take_port("x", 4096, "arrays of its own"));
  out_.declare(fmt::format("dcl_indexed_temp_array {}[{}]", name_, count_));
  return name_;
}

void Private::store(const Address& at, const Words& dwords) {
  const size_t count = reach(at, dwords.size());
  if (steps_by_registers(at)) {
    const Words gathered = out_.each("mov", {il::part(dwords, 0, count)});  // So that scratch is written once.
    out_.move(il::channels_of(register_at(at), count, channel_at(at)), gathered);
  } else {
    const auto [name, channel] = locate_dword(at);
    const Number old{&context_, Scalar::u32, il::channels_of(name, isa::channels)};
    out_.move(old.words, with_element(old, channel, {&context_, Scalar::u32, {dwords[0]}}).words);
  }
  if (count < dwords.size()) Private::store(at.plus(count * word_bytes), il::part(dwords, count, dwords.size()));
}

void Outputs::store(const Address& at, const Words& dwords) {
  Private::store(at, dwords);
  for (uint32_t i = 0; i < count_; ++i)
    if (!at.terms.empty() || i == at.offset / register_bytes) written_.insert(i);
}

void Outputs::finish() {
  for (const uint32_t i : written_) {
    if (uint64_t{location_} + i > il::max_output)
      throw InputError(fmt::format("a shader has at most {} outputs", il::max_output + 1));
    const std::string port = fmt::format("o{}", location_ + i);
    out_.declare("dcl_output_generic " + port);
    out_.move(il::channels_of(port, isa::channels), Registers::load({{}, i * register_bytes}, isa::channels));
    for (const auto& [place, name] : names_by_register)
      if (place == i) name->port = port;
  }
}

uint32_t Constants::number() {
  if (!id_) id_ = context_.take_port("cb", isa::constant_buffers - 1, "constant buffers");
  return *id_;
}

std::string Constants::declared_name() {
  const std::string port = fmt::format("cb{}", number());
  bind_names_to(port);
  return port;
}

void Constants::note_read(const Layout& part) {
  if (const auto found = members.find(&part); found != members.end()) found->second->port = declared_name();
  for (const Layout& smaller : part.parts) note_read(smaller);
}

uint32_t Constants::reserve(uint32_t bytes) {
  const uint32_t start = count_ * register_bytes;
  count_ += divide_up(bytes, register_bytes);
  if (std::cmp_greater(count_, isa::constants_per_buffer))
    throw InputError(fmt::format("a constant buffer holds at most {} vectors", isa::constants_per_buffer));
  return start;
}

Words Constants::add_filled(isa::Variable& variable) {
  if (variable.port.empty()) variable.offset_bytes = reserve(register_bytes);
  variable.port = declared_name();
  return il::channels_of(register_at({{}, variable.offset_bytes}), isa::channels);
}

void Constants::declare() {
  if (!id_) return;
  out_.declare(fmt::format("dcl_cb cb{}[{}]", *id_, count_));
  if (!contents.empty()) context_.metadata.constant_data[static_cast<int>(*id_)] = contents;
}

}  // namespace vliw5::spirv
