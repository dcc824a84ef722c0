#include "analysis/debug/object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

using TypeKind = DataType::Kind;

constexpr size_t most_cells = 256;
constexpr uint32_t double_bytes = 8;

// A vector's elements have names too.
std::vector<DataType> members_of(const DataType& type) {
  if (type.kind != TypeKind::vector || type.parts.size() != 1 || type.count == 0) return type.parts;
  std::vector<DataType> elements(type.count, type.parts[0]);
  for (uint32_t i = 0; i < type.count; ++i) {
    elements[i].name = type.count <= isa::channels ? std::string(1, "xyzw"[i]) : fmt::format("s{:x}", i);
    elements[i].offset = i * elements[i].bytes;
  }
  return elements;
}

void add_cells(const DataType& type, const std::string& label, uint32_t offset, std::vector<Cell>& cells) {
  if (cells.size() > most_cells)
    throw InputError(fmt::format("that is more than {} numbers; choose an element, or use `memory`", most_cells));
  if (type.kind == TypeKind::array) {
    for (uint32_t i = 0; i < type.count && type.bytes > 0; ++i)
      add_cells(type.parts[0], fmt::format("{}[{}]", label, i), offset + i * type.parts[0].bytes, cells);
  } else if (type.kind == TypeKind::vector || type.kind == TypeKind::structure) {
    for (const DataType& member : members_of(type))
      add_cells(member, label + '.' + member.name, offset + member.offset, cells);
  } else {
    cells.push_back({label, type.kind, type.bytes, offset, offset + isa::word_bytes});
  }
}

std::vector<Cell> with_halves_joined(const std::vector<Cell>& cells) {
  std::vector<Cell> joined;
  for (const Cell& cell : cells) {
    if (joined.empty() || joined.back().kind != TypeKind::half_of_double || cell.kind != TypeKind::half_of_double) {
      joined.push_back(cell);
      continue;
    }
    const Cell& low = joined.back();
    const std::string label = cell.label.ends_with(']') ? low.label : low.label + cell.label.back();
    joined.back() = {label, TypeKind::real, double_bytes, low.offset, cell.offset};
  }
  return joined;
}

TypeKind kind_of(Form form, uint32_t bytes) {
  switch (form) {
    case Form::float32: return bytes < isa::word_bytes ? TypeKind::bits : TypeKind::real;
    case Form::float64: return bytes == double_bytes ? TypeKind::real : TypeKind::half_of_double;
    case Form::int32: return TypeKind::signed_integer;
    case Form::uint32: return TypeKind::unsigned_integer;
    default: return TypeKind::bits;
  }
}

Object swizzled(Object vector, const std::string& letters) {
  const std::vector<DataType> elements = members_of(vector.type);
  const bool is_numbered = elements.size() > isa::channels;
  vector.type.parts.clear();
  vector.type.count = 0;
  for (const char letter : to_lower(letters.substr(is_numbered ? 1 : 0))) {
    const auto found = std::ranges::find(elements, letter, [](const DataType& each) { return each.name.back(); });
    if (found == elements.end() && vector.is_machine_register)
      throw InputError("expected a register such as R1, R1.x, R1.zw, T0.y, PV.x or PS");
    if (found == elements.end()) throw InputError(fmt::format("{} has no .{}", vector.name, letters));
    vector.type.parts.push_back(*found);
  }
  if (vector.is_machine_register && (to_lower(letters) == "xy" || to_lower(letters) == "zw"))
    for (DataType& half : vector.type.parts) half.kind = TypeKind::half_of_double;
  return vector;
}

}  // namespace

const std::vector<std::string>& form_names() {
  static const std::vector<std::string> names = {"float", "double", "int", "uint", "hex"};
  return names;
}

uint64_t Cell::bits(const Object& of) const {
  const uint64_t low = of.read(offset / isa::word_bytes) >> 8 * (offset % isa::word_bytes);
  if (bytes == double_bytes) return uint64_t{of.read(high_offset / isa::word_bytes)} << 32 | low;
  return low & ((uint64_t{1} << 8 * bytes) - 1);
}

long double Cell::number(const Object& of) const {
  const uint64_t value = bits(of);
  const uint32_t spare_bits = 64 - 8 * bytes;
  if (kind == TypeKind::signed_integer)
    return static_cast<long double>(static_cast<int64_t>(value << spare_bits) >> spare_bits);
  if (kind != TypeKind::real) return static_cast<long double>(value);
  return bytes == double_bytes ? std::bit_cast<double>(value) : std::bit_cast<float>(static_cast<uint32_t>(value));
}

std::string Cell::text(const Object& of) const {
  if (kind == TypeKind::signed_integer) return fmt::format("{}", static_cast<int64_t>(number(of)));
  if (kind == TypeKind::unsigned_integer) return fmt::format("{}", bits(of));
  if (kind != TypeKind::real) return fmt::format("{:#0{}x}", bits(of), 2 + 2 * bytes);
  if (bytes == double_bytes) return fmt::format("{}", std::bit_cast<double>(bits(of)));
  return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits(of))));
}

std::vector<Cell> cells_of(const Object& object, std::optional<Form> form) {
  std::vector<Cell> cells;
  add_cells(object.type, "", object.offset, cells);
  if (form == Form::float64 && cells.size() == 1 && object.in_memory) cells[0].bytes = double_bytes;
  for (Cell& cell : cells) cell.kind = form ? kind_of(*form, cell.bytes) : cell.kind;
  cells = with_halves_joined(cells);
  if (form == Form::float64 && std::ranges::count(cells, TypeKind::half_of_double, &Cell::kind) > 0)
    throw InputError("a double takes two channels, low word first, as in R1.xy");
  return cells;
}

Object member_of(Object object, const std::string& name) {
  if (object.type.kind == TypeKind::vector) return swizzled(std::move(object), name);
  const std::vector<DataType> members =
      object.type.kind == TypeKind::structure ? object.type.parts : std::vector<DataType>();
  const auto found = std::ranges::find(members, name, &DataType::name);
  if (found == members.end()) throw InputError(fmt::format("{} has no .{}", object.name, name));
  object.name += '.' + name;
  object.type = *found;
  object.offset += found->offset;
  return object;
}

Object element_of(Object array, int64_t index) {
  if (array.type.kind != TypeKind::array)
    throw InputError(array.name + " is not an array, nor a pointer that can be followed");
  const uint32_t count = array.type.count;
  array.type = DataType(array.type.parts[0]);
  array.offset += static_cast<uint32_t>(index) * array.type.bytes;
  if (index >= 0 && index < count) return array;
  array.address.reset();
  array.read = [=](uint32_t) -> uint32_t { throw NoValue{fmt::format("out of range ({} of {})", index, count)}; };
  return array;
}

DataType array_of(DataType element, size_t count, TypeKind kind) {
  return {kind, static_cast<uint32_t>(element.bytes * count), static_cast<uint32_t>(count), {std::move(element)}};
}

Object object_in(std::string name, DataType type, const exec::Memory& memory) {
  const auto read = [bytes = memory.bytes](uint32_t dword) {
    const size_t first = size_t{dword} * isa::word_bytes;
    if (first >= bytes.size()) throw NoValue{"out of range"};
    uint32_t word = 0;
    std::memcpy(&word, &bytes[first], std::min(sizeof word, bytes.size() - first));
    return word;
  };
  return {.name = std::move(name), .type = std::move(type), .read = read, .address = memory.address, .in_memory = true};
}

Object object_of_bits(TypeKind kind, uint32_t bytes, uint64_t bits) {
  return {.type = {kind, bytes}, .read = [bits](uint32_t dword) { return static_cast<uint32_t>(bits >> 32 * dword); }};
}

}  // namespace vliw5::analysis
