#include "frontend_spirv/emit/layout.hpp"

#include <fmt/core.h>

#include "isa/target.hpp"
#include "support/arithmetic.hpp"
#include "support/array.hpp"
#include "support/errors.hpp"

namespace vliw5::spirv {
namespace {

using isa::register_bytes, isa::word_bytes;

uint32_t checked_bytes(uint64_t bytes) {
  if (bytes > max_array_bytes) throw InputError("a variable takes less than 2 GiB");
  expect(bytes % word_bytes == 0, "an offset or a stride is not a multiple of 4");
  return bytes;
}

// What a member's decorations say of the matrices in it.
struct MatrixOrder {
  bool by_rows = false;
  uint32_t stride = 0;
};

class Packer {
 public:
  Packer(const Module& module, Packing packing) : module_(module), packing_(packing) {}

  Layout any(const Type& type, MatrixOrder order = {}) const {
    if (type.is(OpTypeStruct)) return structure(type, packing_ == Packing::decorated);
    if (type.is(OpTypeMatrix) && type.element().repeats()) return matrix(type, order);
    if (!type.repeats())
      return {.type = &type, .bytes = word_bytes * type.words, .alignment = word_bytes * std::max(type.words, 1U)};
    Layout element = any(type.element(), order);
    const uint32_t stated = module_.decoration(type.definition.id, DecorationArrayStride).value_or(0);
    const uint32_t stride = type.is_array() ? stride_of(element.bytes, element.alignment, stated) : element.bytes;
    return repeated(type, std::move(element), stride);
  }

  Layout structure(const Type& type, bool is_placed) const {
    Layout layout{&type};
    for (uint32_t i = 0; i < type.parts.size(); ++i) {
      const auto stated = [&](Decoration kind) { return module_.decoration(type.definition.id, kind, i); };
      Layout member =
          any(*type.parts[i], {stated(DecorationRowMajor).has_value(), stated(DecorationMatrixStride).value_or(0)});
      member.offset = checked_bytes(is_placed ? stated(DecorationOffset).value_or(0) : place(member, layout.bytes));
      layout.bytes = std::max(layout.bytes, checked_bytes(uint64_t{member.offset} + member.bytes));
      layout.alignment = std::max(layout.alignment, member.alignment);
      layout.parts.push_back(std::move(member));
    }
    if (packing_ == Packing::tight) layout.bytes = round_up(layout.bytes, layout.alignment);
    return layout;
  }

 private:
  uint64_t place(const Layout& member, uint64_t end) const {
    const uint64_t aligned = round_up(end, member.alignment);
    if (packing_ == Packing::tight) return aligned;
    const bool fits_beside = member.type->scalar && aligned % register_bytes + member.bytes <= register_bytes;
    return fits_beside && packing_ != Packing::spread ? aligned : round_up(end, register_bytes);
  }

  uint32_t stride_of(uint64_t bytes, uint32_t alignment, uint32_t stated) const {
    if (packing_ == Packing::decorated) return checked_bytes(stated);
    return checked_bytes(round_up(bytes, packing_ == Packing::tight ? alignment : register_bytes));
  }

  static Layout repeated(const Type& type, Layout element, uint32_t stride) {
    const uint64_t bytes = type.count == 0 ? 0 : uint64_t{type.count - 1} * stride + element.bytes;
    return {&type, 0, checked_bytes(bytes), stride, element.alignment, {std::move(element)}};
  }

  Layout matrix(const Type& type, MatrixOrder order) const {
    const Type& column = type.element();
    const Layout number = any(column.element());
    const uint32_t adjacent = order.by_rows ? type.count : column.count;
    const uint32_t apart = stride_of(uint64_t{adjacent} * number.bytes, number.alignment, order.stride);
    return repeated(type, repeated(column, number, order.by_rows ? apart : number.bytes),
                    order.by_rows ? number.bytes : apart);
  }

  const Module& module_;
  Packing packing_;
};

void add_offsets(const Layout& layout, uint32_t start, std::vector<uint32_t>& offsets) {
  const Type& type = *layout.type;
  if (type.words == 0) return;
  if (type.repeats())
    for (uint32_t i = 0; i < type.count; ++i) add_offsets(layout.parts[0], start + i * layout.stride, offsets);
  else if (layout.parts.empty())
    for (uint32_t i = 0; i < type.words; ++i) offsets.push_back(start + i * word_bytes);
  else
    for (const Layout& member : layout.parts) add_offsets(member, start + member.offset, offsets);
}

}  // namespace

std::vector<uint32_t> Layout::word_offsets() const {
  if (type->words > max_value_words)
    throw InputError(fmt::format("a value that is copied whole has at most {} words", max_value_words));
  std::vector<uint32_t> offsets;
  add_offsets(*this, 0, offsets);
  return offsets;
}

Layout lay_out(const Module& module, const Type& type, Packing packing) {
  const Packer packer(module, packing);
  return packing == Packing::placed && type.is(OpTypeStruct) ? packer.structure(type, true) : packer.any(type);
}

}  // namespace vliw5::spirv
