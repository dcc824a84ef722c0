#pragma once

#include <llvm/IR/Type.h>

#include "frontend_il/write/number.hpp"

// In registers, each element of a value starts a new word. An integer's spare bits are 0, but true is all ones.
// In memory, and for a bit cast, the elements lie bit by bit.
namespace vliw5::translator {

using il::channels_of, il::literal, il::Word, il::Words, il::Writer;
using namespace il::typed;

// Of a scalar or a vector.
struct Shape {
  explicit Shape(const llvm::Type* type);
  Shape(unsigned elements, unsigned element_bits) : count(elements), bits(element_bits) {}

  unsigned element_words() const { return (bits + 31) / 32; }
  unsigned words() const { return count * element_words(); }

  unsigned count, bits;
};

// Structures and arrays are their members in a row.
unsigned words_of(const llvm::Type* type);

// Word `index` of each element, and the reverse.
Words column(const Words& words, Shape shape, unsigned index);
Words from_columns(const std::vector<Words>& columns);

// True as 1; and every integer filled with its sign to whole words.
Words zero_extended(Writer& out, const Words& value, Shape shape);
Words sign_extended(Writer& out, const Words& value, Shape shape);
// From words whose spare bits hold anything.
Words wrapped(Writer& out, const Words& words, Shape shape);
Words resized(Writer& out, const Words& value, Shape from, Shape to, bool is_signed);

// 32 bits or fewer of a string of dwords, beyond which lie zeros. `first` may be negative.
Word bit_field(Writer& out, const Words& dwords, int first, unsigned bits);
Words packed(Writer& out, const Words& value, Shape shape);
Words unpacked(Writer& out, const Words& dwords, Shape shape);

}  // namespace vliw5::translator
