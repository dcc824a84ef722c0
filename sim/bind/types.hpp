#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/bind/storage.hpp"
#include "sim/bind/usage.hpp"

// The types of a launch's arrays, against those that its kernel declares or uses.
namespace vliw5::bind {

// Throws InputError for an array of the wrong type, and gives each output that has no type the one that is written.
void settle_types(Slots& slots, const exec::Kernel& kernel);

bool suits_declaration(DType declared, DType given);
[[noreturn]] void refuse_type(const std::string& name, std::string_view verb, DType wanted, const Array& given);

// What the kernel reads under a name, or else what it writes there. None if it mixes types.
std::optional<WordKind> kind_held(const Usages& usages, const Port& port);

// Of one 32-bit word of a constant buffer.
WordKind constant_kind(const Usages& usages, const Port& port, size_t word);
// Those up to the last one that the code names.
size_t constant_words(const Usages& usages, const Port& port);

}  // namespace vliw5::bind
