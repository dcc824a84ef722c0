#include "sim/bind/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/bind/parse.hpp"
#include "support/errors.hpp"

namespace vliw5::bind {
namespace {

using Uses = std::vector<VectorUse>;

const Usage& usage_of(const Usages& usages, const Port& port) {
  static const Usage none;
  const auto found = usages.find(port.kind == Port::Kind::gpr ? fmt::format("R{}", port.number) : port.name);
  return found == usages.end() ? none : found->second;
}

// A word that is picked at beside half of a double is the other half.
WordUse word_of(const VectorUse& use, size_t channel) {
  const WordUse &own = use.words[channel], &partner = use.words[channel ^ 1];
  const bool is_picked_at = own.kind == WordKind::bits || own.kind == WordKind::integer;
  const bool follows = partner.kind == WordKind::f64 && (is_picked_at || own.kind == WordKind::f64);
  if (!follows) return {own.kind, own.certain};
  return {WordKind::f64, own.kind == WordKind::f64 ? own.certain || partner.certain : partner.certain};
}

std::vector<uint8_t> channels_of(const Port& port) {
  return port.kind == Port::Kind::gpr ? port.channels : std::vector<uint8_t>{0, 1, 2, 3};
}

// What several words have in common.
struct Agreement {
  WordKind kind = WordKind::unused;
  bool is_mixed = false, certain = true;

  void add(const WordUse& word) {
    const auto [less, more] = std::minmax(kind, word.kind);
    is_mixed |= less != more && less >= WordKind::bits && more != WordKind::integer;
    certain &= word.certain;
    kind = more;
  }

  void add(const Uses& uses, const Port& port) {
    for (const uint8_t channel : channels_of(port))
      for (const VectorUse& use : uses) add(word_of(use, channel));
    // One channel of a register holds only half of a double.
    is_mixed |= kind == WordKind::f64 && port.channels.size() % 2 == 1;
  }

  bool contradicts(DType dtype) const {
    if (is_mixed || !certain) return false;
    return (kind == WordKind::f64 && dtype == DType::float32) || (kind == WordKind::f32 && dtype == DType::float64);
  }
};

Agreement agreement(const Uses& uses, const Port& port) {
  Agreement all;
  all.add(uses, port);
  return all;
}

// A register may well start as one type and end as another. In a buffer, both would be there at once.
Agreement contents(const Usage& usage, const Port& port) {
  Agreement all = agreement(usage.reads, port);
  if (port.kind != Port::Kind::gpr) all.add(usage.writes, port);
  return all;
}

std::optional<DType> dtype_for(WordKind kind) {
  if (kind == WordKind::f64) return DType::float64;
  if (kind == WordKind::f32) return DType::float32;
  return kind >= WordKind::bits ? std::optional(DType::int32) : std::nullopt;
}

void check_argument(const Slot& slot, const isa::Program& program) {
  const auto index = static_cast<size_t>(slot.port.number);
  if (!slot.input || slot.input->raw || index >= program.metadata.arguments.size()) return;
  const isa::Argument& argument = program.metadata.arguments[index];
  if (argument.is_image()) return;  // Its texels are converted.
  const std::optional<DType> declared = declared_dtype(argument);
  const Array& given = slot.input->array;
  const bool has_rows_of_three = given.shape().size() >= 2 && given.shape().back() == 3;
  if (declared && argument.source_type.ends_with("3*") && has_rows_of_three)
    throw InputError(
        fmt::format("{}: a vector of three takes the room of four, but the array is {}. Pad its rows to four",
                    argument_name(program, index), given.description()));
  if (!declared || given.size() == 0 || suits_declaration(*declared, given.dtype())) return;
  const bool is_value = argument.kind == isa::Argument::Kind::value;
  if (is_value && given.bytes().size() != argument.size_bytes) return;  // That is refused for its size.
  refuse_type(argument_name(program, index),
              is_value ? fmt::format("takes {} bytes of", argument.size_bytes) : "takes a pointer to", *declared,
              given);
}

void check_arrays(const Slot& slot, const Usage& usage) {
  const Port& port = slot.port;
  const Agreement held = contents(usage, port);
  if (slot.input && !slot.input->raw && agreement(usage.reads, port).kind >= WordKind::f32) {
    const DType dtype = slot.input->array.dtype();
    const bool widens = port.kind == Port::Kind::texture && dtype == DType::float16;
    if (held.contradicts(widens ? DType::float32 : dtype))
      refuse_type(port.name, "reads only", *dtype_for(held.kind), slot.input->array);
  }
  if (!slot.output || !slot.output->into || slot.output->into->raw) return;
  const Agreement left = port.kind == Port::Kind::gpr ? agreement(usage.writes, port) : held;
  if (left.contradicts(slot.output->into->array.dtype()))
    refuse_type(port.name, "writes only", *dtype_for(left.kind), slot.output->into->array);
}

// What the words of an input are once a thread holds them.
std::optional<DType> fetched_dtype(const Slot& slot, const Usages& usages) {
  const DType dtype = slot.input->array.dtype();
  if (item_bytes(dtype) >= isa::word_bytes)
    return contents(usage_of(usages, slot.port), slot.port).is_mixed ? std::nullopt : std::optional(dtype);
  if (slot.port.kind != Port::Kind::texture) return std::nullopt;
  return slot.input->raw && dtype != DType::float16 ? DType::int32 : DType::float32;
}

// The one type of the inputs that are copied to an output.
std::optional<DType> copied_dtype(const Port& port, const Slots& slots, const Usages& usages) {
  std::set<std::string> names;
  for (const VectorUse& use : usage_of(usages, port).writes)
    for (const uint8_t channel : channels_of(port))
      names.insert(use.words[channel].copied_from.begin(), use.words[channel].copied_from.end());
  std::set<std::optional<DType>> dtypes;
  for (const auto& [name, slot] : slots)
    if (slot.input && names.contains(name.substr(0, name.find('.')))) dtypes.insert(fetched_dtype(slot, usages));
  return dtypes.size() == 1 ? *dtypes.begin() : std::nullopt;
}

// None leaves the input's type, or else that of Port::default_dtype.
std::optional<DType> written_dtype(const Slot& slot, const Slots& slots, const Usages& usages) {
  const Port& port = slot.port;
  const Usage& usage = usage_of(usages, port);
  if (slot.input && port.kind != Port::Kind::gpr) {
    // The array says what the buffer holds, unless the kernel fills it with floats of the other width.
    const Agreement held = contents(usage, port);
    const bool is_wrong = !slot.input->raw && held.contradicts(slot.input->array.dtype());
    return is_wrong && slot.input->array.bytes().size() % sizeof(double) == 0 ? dtype_for(held.kind) : std::nullopt;
  }
  const Agreement written = agreement(usage.writes, port);
  if (written.is_mixed) return std::nullopt;
  if (written.kind >= WordKind::f32) return dtype_for(written.kind);
  // Integer operations may have changed part of a copy: a float's sign, or a double's exponent.
  const std::optional<DType> copied = copied_dtype(port, slots, usages);
  const bool fits = copied && (item_bytes(*copied) == isa::word_bytes || port.channels.size() % 2 == 0);
  if (fits && (written.kind != WordKind::integer || copied != DType::float32)) return copied;
  const bool keeps_integers = slot.input && dtype_kind(slot.input->array.dtype()) != 'f';
  return keeps_integers ? std::nullopt : dtype_for(written.kind);
}

}  // namespace

void refuse_type(const std::string& name, std::string_view verb, DType wanted, const Array& given) {
  throw InputError(
      fmt::format("{0}: the kernel {1} {2}, but the array holds {3}. Convert it to {2}, or pass its bits as they are "
                  "with :raw, or vliw5.Raw(array) in Python",
                  name, verb, dtype_name(wanted), dtype_name(given.dtype())));
}

bool suits_declaration(DType declared, DType given) {
  if (item_bytes(given) == 1) return true;
  // A pointer to characters may look at anything, but NumPy's default integers are hardly meant as bytes.
  if (item_bytes(declared) == 1) return given != DType::int64;
  if (item_bytes(declared) != item_bytes(given)) return false;
  return declared == DType::float16 || (dtype_kind(declared) == 'f') == (dtype_kind(given) == 'f');
}

void settle_types(Slots& slots, const exec::Kernel& kernel) {
  std::shared_ptr<const Usages> usages;
  for (auto& [name, slot] : slots) {
    if (slot.port.kind == Port::Kind::argument) {
      check_argument(slot, kernel.program());
      continue;
    }
    if (!usages) usages = find_usages(kernel);
    check_arrays(slot, usage_of(*usages, slot.port));
    if (slot.output && !slot.output->dtype && !slot.output->into)
      slot.output->dtype = written_dtype(slot, slots, *usages);
  }
}

std::optional<WordKind> kind_held(const Usages& usages, const Port& port) {
  const Agreement held = contents(usage_of(usages, port), port);
  if (held.is_mixed) return std::nullopt;
  if (held.kind != WordKind::f64 || held.certain) return held.kind;
  // A mask that is applied to a double is not a double itself.
  const Usage& usage = usage_of(usages, port);
  const auto has_certain_double = [](const VectorUse& use) {
    return std::ranges::any_of(use.words,
                               [](const WordUse& word) { return word.kind == WordKind::f64 && word.certain; });
  };
  const bool is_proved =
      std::ranges::any_of(usage.reads, has_certain_double) || std::ranges::any_of(usage.writes, has_certain_double);
  return is_proved ? WordKind::f64 : WordKind::bits;
}

WordKind constant_kind(const Usages& usages, const Port& port, size_t word) {
  WordKind named = WordKind::unused, indexed = WordKind::unused;
  for (const VectorUse& use : usage_of(usages, port).reads) {
    const WordUse found = word_of(use, word % isa::channels);
    const WordKind kind = found.kind == WordKind::f64 && !found.certain ? WordKind::bits : found.kind;
    if (!use.constant) indexed = std::max(indexed, kind);
    if (use.constant == word / isa::channels) named = kind;
  }
  return named == WordKind::unused ? indexed : named;
}

size_t constant_words(const Usages& usages, const Port& port) {
  size_t count = 0;
  for (const VectorUse& use : usage_of(usages, port).reads)
    for (size_t channel = 0; channel < isa::channels; ++channel)
      if (use.constant && use.words[channel].kind != WordKind::unused)
        count = std::max(count, size_t{*use.constant} * isa::channels + channel + 1);
  return count;
}

}  // namespace vliw5::bind
