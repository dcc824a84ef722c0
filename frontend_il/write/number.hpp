#pragma once

#include <optional>

#include "frontend_il/write/writer.hpp"

// Arithmetic that writes IL as it goes, with the instruction that suits each type. Operands that do not fit together
// throw InputError.
namespace vliw5::il::typed {

// By rank: of two types, the later takes in the earlier. A boolean is all ones or zero.
enum class Scalar : uint8_t { boolean, i32, u32, i64, u64, f32, f64 };

constexpr uint32_t words_of(Scalar scalar) { return scalar <= Scalar::u32 || scalar == Scalar::f32 ? 1 : 2; }
constexpr bool is_real(Scalar scalar) { return scalar >= Scalar::f32; }

// A scalar or a vector. Beside a longer one, a scalar serves every element.
struct Number {
  Writer* out;
  Scalar scalar;
  Words words;

  size_t size() const { return words.size() / words_of(scalar); }
  Number operator[](size_t index) const { return slice(index, 1); }
  Number slice(size_t first, size_t count) const;
  Number spread(size_t count) const;
  Number constant(double value) const;  // A scalar of the same type.
  Number bits(uint32_t value) const { return {out, Scalar::u32, {literal(value)}}; }
  Number as(Scalar other) const { return {out, other, words}; }
  Number as_signed() const { return as(words_of(scalar) == 1 ? Scalar::i32 : Scalar::i64); }
  Number as_unsigned() const { return as(words_of(scalar) == 1 ? Scalar::u32 : Scalar::u64); }
};

using Numbers = std::vector<Number>;
using In = const Number&;

Number joined(const Numbers& parts);
// The low or high words of numbers of 64 bits, and the reverse.
Number word_of_each(In a, size_t word);
Number from_halves(In low, In high, Scalar scalar);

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

// Each language has its own rules for fusing these, and for dividing floats.
inline Number sum(In a, In b) { return apply({"add", "dadd", "iadd", "i64add"}, {a, b}); }
inline Number product(In a, In b) { return apply({"mul_ieee", "dmul", "imul", "i64mul"}, {a, b}); }
inline Number quotient(In a, In b) { return apply({"", "ddiv", "idiv", "i64div", "udiv", "u64div"}, {a, b}); }
inline Number integer_remainder(In a, In b) { return apply({"", "", "imod", "i64mod", "umod", "u64mod"}, {a, b}); }
inline Number reciprocal(In a) { return apply({"rcp_vec_zeroop(infinity)"}, {a}); }
Number difference(In a, In b);
Number multiply_add(In a, In b, In c);

Number operator-(In a);
Number magnitude(In a);
Number lie_apart(In a, In b);  // False for a NaN.
Number operator<<(In a, In count);
Number operator>>(In a, In count);

// To the nearest float, or to an integer towards zero.
Number converted(In a, Scalar to);
// To a whole number of the same type.
Number rounded(In a, isa::Rounding direction);

Number select(In condition, In yes, In no);
Number pick(In vector, In index);
Number with_element(In vector, In index, In element);

}  // namespace vliw5::il::typed
