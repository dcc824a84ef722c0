#pragma once

#include <algorithm>
#include <utility>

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
using In = const Number&;

Number joined(const Numbers& parts);

// IL's instruction for each type. An unsigned type without one has the signed type's.
struct Spellings {
  std::string_view f32, f64, i32, i64, u32, u64;
};

// One instruction on each element.
Number apply(std::string_view op, Scalar result, const Numbers& sources);
// The first source's type chooses the instruction.
Number apply(const Spellings& spellings, const Numbers& sources, std::optional<Scalar> result = {});
inline Number compare(const Spellings& spellings, In a, In b) { return apply(spellings, {a, b}, Scalar::boolean); }
// By words, whatever the type.
Number bitwise(std::string_view op, const Numbers& sources);
Number converted(In a, Scalar to);

inline Number operator&(In a, In b) { return bitwise("iand", {a, b}); }
inline Number operator|(In a, In b) { return bitwise("ior", {a, b}); }
inline Number operator^(In a, In b) { return bitwise("ixor", {a, b}); }
inline Number operator~(In a) { return bitwise("inot", {a}); }
inline Number operator<(In a, In b) { return compare({"lt", "dlt", "ilt", "i64lt", "ult", "u64lt"}, a, b); }
inline Number operator>=(In a, In b) { return compare({"ge", "dge", "ige", "i64ge", "uge", "u64ge"}, a, b); }
inline Number equal(In a, In b) { return compare({"eq", "deq", "ieq", "i64eq"}, a, b); }
inline Number differ(In a, In b) { return compare({"ne", "dne", "ine", "i64ne"}, a, b); }  // True for a NaN.
inline Number minimum(In a, In b) { return apply({"min_ieee", "dmin", "imin", "i64min", "umin", "u64min"}, {a, b}); }
inline Number maximum(In a, In b) { return apply({"max_ieee", "dmax", "imax", "i64max", "umax", "u64max"}, {a, b}); }

Number operator-(In a);
Number operator+(In a, In b);
Number operator-(In a, In b);
Number operator*(In a, In b);
Number operator/(In a, In b);
Number operator<<(In a, In count);
Number operator>>(In a, In count);
Number select(In condition, In yes, In no);
Number pick(In vector, In index);
Number with_element(In vector, In index, In element);

Number remainder(In a, In b);  // With the dividend's sign.
Number multiply_add(In a, In b, In c);
Number magnitude(In a);
Number truncated(In a);
Number rounded_down(In a);
Number rounded(In a);  // To the nearest, and ties to even.
Number dot(In a, In b);

}  // namespace vliw5::spirv
