#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "frontend_il/write/writer.hpp"
#include "frontend_spirv/module.hpp"

// Arithmetic that writes IL as it goes, so that an expansion reads as its formula.
namespace vliw5::spirv {

using il::literal, il::Word, il::Words;

struct Arithmetic {
  il::Writer out;
  // The factors of each product of floats in this block. Adding one makes a multiply-add, as Direct3D's compiler does.
  std::map<std::pair<std::string, uint32_t>, std::pair<Word, Word>> products;
  bool precise = false;  // The instruction under way may not become part of one.
  bool used_doubles = false;
};

// A scalar, a vector, or a matrix by columns. Beside a longer one, a scalar serves every element.
struct Number {
  Arithmetic* arithmetic;
  Scalar scalar;
  Words words;

  size_t size() const { return words.size() / words_of(scalar); }
  Number operator[](size_t index) const { return slice(index, 1); }
  Number slice(size_t first, size_t count) const;
  Number spread(size_t count) const;
  Number constant(double value) const;  // A scalar of the same type.
  Number bits(uint32_t value) const { return {arithmetic, Scalar::u32, {literal(value)}}; }
  Number as(Scalar other) const { return {arithmetic, other, words}; }
  Number as_signed() const { return as(words_of(scalar) == 1 ? Scalar::i32 : Scalar::i64); }
  Number as_unsigned() const { return as(words_of(scalar) == 1 ? Scalar::u32 : Scalar::u64); }
  // The value that every element has, if they are one literal float.
  std::optional<float> known() const;
};

using Numbers = std::vector<Number>;

Number joined(const Numbers& parts);

// IL's instruction for each type. An unsigned type without one has the signed type's.
struct Spellings {
  std::string_view f32, f64, i32, i64, u32, u64;
};

// One instruction on each element.
Number apply(std::string_view op, Scalar result, const Numbers& sources);
// The first source's type chooses the instruction.
Number apply(const Spellings& spellings, const Numbers& sources, std::optional<Scalar> result = {});

Number operator-(const Number& a);
Number operator+(const Number& a, const Number& b);
Number operator-(const Number& a, const Number& b);
Number operator*(const Number& a, const Number& b);
Number operator/(const Number& a, const Number& b);
Number operator&(const Number& a, const Number& b);
Number operator|(const Number& a, const Number& b);
Number operator^(const Number& a, const Number& b);
Number operator~(const Number& a);
Number operator<<(const Number& a, const Number& count);
Number operator>>(const Number& a, const Number& count);
Number operator<(const Number& a, const Number& b);
Number operator>=(const Number& a, const Number& b);
Number equal(const Number& a, const Number& b);
Number differ(const Number& a, const Number& b);  // True for a NaN.
Number select(const Number& condition, const Number& yes, const Number& no);
Number pick(const Number& vector, const Number& index);
Number with_element(const Number& vector, const Number& index, const Number& element);

Number multiply_add(const Number& a, const Number& b, const Number& c);
Number magnitude(const Number& a);
Number minimum(const Number& a, const Number& b);
Number maximum(const Number& a, const Number& b);
Number truncated(const Number& a);
Number rounded_down(const Number& a);
Number rounded(const Number& a);  // To the nearest, and ties to even.
Number converted(const Number& a, Scalar to);
Number dot(const Number& a, const Number& b);

// A matrix is its columns. These are in matrices.cpp.
Numbers transposed(const Numbers& matrix);
Number combination(const Numbers& matrix, const Number& weights);  // The sum of the columns, each times its weight.
Number determinant(const Numbers& matrix);
Number inverse(const Numbers& matrix);

Number each_of(Numbers parts, auto operation) {
  for (Number& part : parts) part = operation(part);
  return joined(parts);
}

using Unary = Number (*)(const Number&);
using Binary = Number (*)(const Number&, const Number&);
using Ternary = Number (*)(const Number&, const Number&, const Number&);

// SPIR-V's instruction, not the operand's type, says whether an integer has a sign.
enum class Reading : uint8_t { as_typed, as_signed, as_unsigned };

template <class Code>
struct Formula {
  std::vector<Code> codes;
  std::variant<Spellings, Unary, Binary, Ternary> how;  // Spellings take one operand.
  Reading reading = Reading::as_typed;
};
template <class Code>
using Formulas = std::vector<Formula<Code>>;

}  // namespace vliw5::spirv
