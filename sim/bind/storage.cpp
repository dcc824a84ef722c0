#include "sim/bind/storage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/target.hpp"
#include "support/errors.hpp"

namespace vliw5::bind {
namespace {

bool overlap(const Array& a, const Array& b) {
  return std::less()(a.bytes().data(), b.bytes().data() + b.bytes().size()) &&
         std::less()(b.bytes().data(), a.bytes().data() + a.bytes().size());
}

bool whole_words(const Array& array) {
  return (reinterpret_cast<uintptr_t>(array.bytes().data()) | array.bytes().size()) % isa::word_bytes == 0;
}

// A copy whose allocation reaches to the end of its last word.
Array padded_copy(const Array& array) {
  const auto words = std::make_shared<Array>(DType::uint32, Shape{array.bytes().size() / isa::word_bytes + 1});
  std::ranges::copy(array.bytes(), words->bytes().begin());
  return {array.dtype(), array.shape(), words->bytes().data(), words};
}

void copy_into(const Array& target, const Array& source) {
  if (target.bytes().size() != source.bytes().size())
    throw InputError(
        fmt::format("the output array is {}, but has to hold {}", target.description(), source.description()));
  if (target.bytes().data() != source.bytes().data())
    std::memmove(target.bytes().data(), source.bytes().data(), source.bytes().size());
}

template <class Value>
void set_once(Slots& slots, const std::string& name, std::optional<Value> Slot::* field, const Value& value) {
  Port port = parse_port(name);
  Slot& slot = slots[port.name];
  if (slot.*field) throw InputError(fmt::format("{} is given twice", port.name));
  slot.port = std::move(port);
  slot.*field = value;
}

const Input* destination(const Slot& slot) { return slot.output && slot.output->into ? &*slot.output->into : nullptr; }

void separate(Slot& reader, const Slot& writer) {
  const Input* written = destination(writer);
  if (!written) return;
  const Input* also_written = destination(reader);
  if (also_written && overlap(also_written->array, written->array) && !written->buffer)
    throw InputError(fmt::format("the outputs {} and {} share memory", reader.port.name, writer.port.name));
  if (reader.input && !reader.input->buffer && overlap(reader.input->array, written->array))
    reader.input->array = reader.input->array.copy();
}

}  // namespace

void Slot::prepare(bool written) {
  const Input* into = destination(*this);
  const Input& first = *source();
  if (into) copy_into(into->array, first.array);
  const Input& home = into ? *into : first;
  const bool may_change = into || home.in_place;
  array = home.array.viewed_as(first.array.dtype(), first.array.shape());
  owner = home.buffer;
  if (whole_words(array) && (may_change || !(written || output))) return;
  if (may_change && written) write_back = array;
  array = padded_copy(array);
}

void Slot::settle() const {
  if (write_back) copy_into(*write_back, array);
}

Array Slot::result() const {
  if (output->into) return output->into->array;
  // A later launch may change a resident buffer.
  const Array kept = input && input->buffer ? array.copy() : array;
  return kept.viewed_as(output->dtype.value_or(kept.dtype()));
}

Slots gather_slots(const Launch& launch) {
  Slots slots;
  for (const auto& [name, input] : launch.inputs) {
    if (parse_port(name).kind == Port::Kind::argument)
      throw InputError(fmt::format("{}: give a kernel's arguments in order (--arg VALUE), not by name", name));
    set_once(slots, name, &Slot::input, input);
  }
  for (size_t i = 0; i < launch.arguments.size(); ++i)
    if (const auto* input = std::get_if<Input>(&launch.arguments[i]))
      set_once(slots, fmt::format("arg{}", i), &Slot::input, *input);
  for (const auto& [name, output] : launch.outputs) set_once(slots, name, &Slot::output, output);
  for (auto& [name, reader] : slots)
    for (const auto& [other, writer] : slots)
      if (name != other) separate(reader, writer);
  return slots;
}

}  // namespace vliw5::bind
