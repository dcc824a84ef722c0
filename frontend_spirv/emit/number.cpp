#include "frontend_spirv/emit/number.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "support/errors.hpp"

namespace vliw5::spirv {
namespace {

using enum Scalar;

constexpr double least_without_fraction = 0x1p52;

size_t longest(const Numbers& numbers) { return std::ranges::max(numbers, {}, &Number::size).size(); }

Number word_of_each(In a, size_t word) {
  Number result{a.arithmetic, u32};
  for (size_t i = 0; i < a.size(); ++i) result.words.push_back(a.words[2 * i + word]);
  return result;
}

Number from_halves(In low, In high, Scalar scalar) {
  Number result{low.arithmetic, scalar};
  for (size_t i = 0; i < low.size(); ++i) il::append(result.words, {low.words[i], high.spread(low.size()).words[i]});
  return result;
}

Number with_sign_modifier(In a, std::string_view modifier) {
  if (a.scalar == f32) return {a.arithmetic, f32, a.arithmetic->out.each("mov", {a.words}, modifier)};
  return from_halves(word_of_each(a, 0), with_sign_modifier(word_of_each(a, 1).as(f32), modifier), f64);
}

Number with_sign_of(In size, In a) {
  return from_halves(word_of_each(size, 0), word_of_each(size, 1) | (word_of_each(a, 1) & a.bits(1U << 31)), f64);
}

std::optional<std::pair<Number, Number>> factors_of(In product) {
  const Arithmetic& arithmetic = *product.arithmetic;
  if (product.scalar != f32 || arithmetic.precise) return std::nullopt;
  std::pair factors{Number{product.arithmetic, f32}, Number{product.arithmetic, f32}};
  for (const Word& word : product.words) {
    const auto found = arithmetic.products.find({word.name, word.value});
    if (found == arithmetic.products.end()) return std::nullopt;
    factors.first.words.push_back(found->second.first);
    factors.second.words.push_back(found->second.second);
  }
  return factors;
}

// A double has 53 bits, so it takes two steps to or from 64.
Number long_to_real(In a, Scalar to) {
  const Number high = converted(word_of_each(a, 1).as(a.scalar == i64 ? i32 : u32), to);
  return multiply_add(high, high.constant(0x1p32), converted(word_of_each(a, 0), to));
}

Number real_to_long(In a, Scalar to) {
  const Number size = truncated(magnitude(a)), high = truncated(size * a.constant(0x1p-32));
  const Number whole = from_halves(converted(size - high * a.constant(0x1p32), u32), converted(high, u32), to);
  return select(a < a.constant(0), -whole, whole);
}

}  // namespace

Number Number::slice(size_t first, size_t count) const {
  expect(count > 0 && first + count <= size(), "a vector is too short");
  return {arithmetic, scalar, il::part(words, first * words_of(scalar), count * words_of(scalar))};
}

Number Number::spread(size_t count) const {
  expect(count > 0 && (size() == 1 || size() == count), "the lengths of two operands differ");
  return size() == count ? slice(0, count) : joined(Numbers(count, slice(0, 1)));
}

Number Number::constant(double value) const {
  if (scalar == f32) return bits(std::bit_cast<uint32_t>(static_cast<float>(value))).as(f32);
  const auto all = scalar == f64 ? std::bit_cast<uint64_t>(value) : static_cast<uint64_t>(static_cast<int64_t>(value));
  return {arithmetic, scalar, il::part({literal(all), literal(all >> 32)}, 0, words_of(scalar))};
}

std::optional<float> Number::known() const {
  const bool is_one_literal =
      scalar == f32 && words[0].is_literal() && std::ranges::count(words, words[0]) == std::ssize(words);
  return is_one_literal ? std::optional(std::bit_cast<float>(words[0].value)) : std::nullopt;
}

Number joined(const Numbers& parts) {
  Number all{parts.at(0).arithmetic, parts[0].scalar};
  for (In part : parts) il::append(all.words, part.words);
  return all;
}

Number apply(std::string_view op, Scalar result, const Numbers& sources) {
  Arithmetic& arithmetic = *sources[0].arithmetic;
  const size_t count = longest(sources);
  bool is_wide = words_of(result) == 2;
  std::vector<Words> words;
  for (In source : sources) {
    words.push_back(source.spread(count).words);
    is_wide |= words_of(source.scalar) == 2;
    arithmetic.used_doubles |= source.scalar == f64;
  }
  il::Writer& out = arithmetic.out;
  return {&arithmetic, result, is_wide ? out.each_element(op, count, words, words_of(result)) : out.each(op, words)};
}

Number apply(const Spellings& spellings, const Numbers& sources, std::optional<Scalar> result) {
  const auto either = [](std::string_view own, std::string_view other) { return own.empty() ? other : own; };
  const Scalar scalar = sources[0].scalar;
  // By Scalar.
  const std::string_view all[] = {spellings.i32,
                                  spellings.i32,
                                  either(spellings.u32, spellings.i32),
                                  spellings.i64,
                                  either(spellings.u64, spellings.i64),
                                  spellings.f32,
                                  spellings.f64};
  const std::string_view op = all[static_cast<size_t>(scalar)];
  if (op.empty())
    throw InputError(fmt::format("there is no '{}' of {}-bit {}", either(spellings.f32, spellings.i32),
                                 32 * words_of(scalar), is_real(scalar) ? "floats" : "integers"));
  return apply(op, result.value_or(scalar), sources);
}

Number operator-(In a) {
  return is_real(a.scalar) ? with_sign_modifier(a, "_neg(xyzw)") : apply({.i32 = "inegate", .i64 = "i64negate"}, {a});
}

Number operator+(In a, In b) {
  if (const auto factors = factors_of(b)) return multiply_add(factors->first, factors->second, a);
  if (const auto factors = factors_of(a)) return multiply_add(factors->first, factors->second, b);
  return apply({"add", "dadd", "iadd", "i64add"}, {a, b});
}

Number operator-(In a, In b) {
  if (const auto factors = factors_of(b)) return multiply_add(-factors->first, factors->second, a);
  if (factors_of(a) || a.scalar == f64 || a.scalar == i32 || a.scalar == u32) return a + -b;
  return apply({.f32 = "sub", .i64 = "i64sub"}, {a, b});
}

Number operator*(In a, In b) {
  if (b.size() == 1 && b.known() == 1.0F) return a;
  const Number product = apply({"mul_ieee", "dmul", "imul", "i64mul"}, {a, b});
  if (a.scalar != f32 || a.arithmetic->precise) return product;
  const Words left = a.spread(product.size()).words, right = b.spread(product.size()).words;
  for (size_t i = 0; i < product.size(); ++i)
    a.arithmetic->products[{product.words[i].name, product.words[i].value}] = {left[i], right[i]};
  return product;
}

// Direct3D lets a division of floats be a reciprocal and a multiply.
Number operator/(In a, In b) {
  if (a.scalar != f32) return apply({"", "ddiv", "idiv", "i64div", "udiv", "u64div"}, {a, b});
  const std::optional<float> divisor = b.known();
  if (divisor && std::isnormal(*divisor) && std::isnormal(1 / *divisor)) return a * a.constant(1 / *divisor);
  const Number reciprocal = apply("rcp_vec_zeroop(infinity)", f32, {b});
  return a.known() == 1.0F ? reciprocal.spread(longest({a, b})) : a * reciprocal;
}

// For floats, it is what Direct3D's compiler writes.
Number remainder(In a, In b) {
  if (!is_real(a.scalar)) return apply({.i32 = "imod", .i64 = "i64mod", .u32 = "umod", .u64 = "u64mod"}, {a, b});
  const Number quotient = a / b, fraction = apply({"frc", "dfrac"}, {magnitude(quotient)});
  return select(quotient >= -quotient, fraction, -fraction) * b;
}

Number bitwise(std::string_view op, const Numbers& sources) {
  Numbers words;
  for (In source : sources) words.push_back(source.spread(longest(sources)).as(u32));
  return apply(op, u32, words).as(sources[0].scalar);
}

Number operator<<(In a, In count) { return apply({.i32 = "ishl", .i64 = "i64shl"}, {a, converted(count, u32)}); }

Number operator>>(In a, In count) {
  return apply({.i32 = "ishr", .i64 = "i64shr", .u32 = "ushr", .u64 = "u64shr"}, {a, converted(count, u32)});
}

Number select(In condition, In yes, In no) {
  const size_t count = longest({condition, yes, no});
  const Number each = condition.spread(count).as(u32);
  const Number by_word = words_of(yes.scalar) == 1 ? each : from_halves(each, each, u32);
  return apply("cmov_logical", u32, {by_word, yes.spread(count).as(u32), no.spread(count).as(u32)}).as(yes.scalar);
}

Number pick(In vector, In index) {
  Number element = vector[0];
  for (size_t i = 1; i < vector.size(); ++i) element = select(equal(index, index.constant(i)), vector[i], element);
  return element;
}

Number with_element(In vector, In index, In element) {
  Numbers places;
  for (size_t i = 0; i < vector.size(); ++i) places.push_back(index.constant(i));
  return select(equal(index, joined(places)), element, vector);
}

Number multiply_add(In a, In b, In c) { return is_real(a.scalar) ? apply({"mad_ieee", "dmad"}, {a, b, c}) : a * b + c; }

Number magnitude(In a) { return is_real(a.scalar) ? with_sign_modifier(a, "_abs") : maximum(a, -a); }

Number truncated(In a) {
  if (a.scalar != f64) return apply({"round_z"}, {a});
  const Number size = magnitude(a), whole = size - apply("dfrac", f64, {size});
  return select(size < a.constant(least_without_fraction), with_sign_of(whole, a), a);
}

Number rounded_down(In a) {
  if (a.scalar != f64) return apply({"round_neginf"}, {a});
  const Number whole = truncated(a);
  return select(a < whole, whole + a.constant(-1), whole);
}

Number rounded(In a) {
  if (a.scalar != f64) return apply({"round_nearest"}, {a});
  const Number size = magnitude(a), large = a.constant(least_without_fraction);
  return select(size < large, with_sign_of(size + large - large, a), a);
}

Number converted(In a, Scalar to) {
  const bool from_wide = words_of(a.scalar) == 2, to_wide = words_of(to) == 2;
  if (is_real(a.scalar) == is_real(to) && from_wide == to_wide) return a.as(to);
  if (is_real(to) && from_wide && a.scalar != f64) return long_to_real(a, to);
  if (to == f32) return apply({.f64 = "d2f", .i32 = "itof", .u32 = "utof"}, {a}, to);
  if (to == f64) return apply({.f32 = "f2d", .i32 = "itod", .u32 = "utod"}, {a}, to);
  if (is_real(a.scalar) && to_wide) return real_to_long(a, to);
  if (is_real(a.scalar)) return apply(to == i32 ? Spellings{"ftoi", "dtoi"} : Spellings{"ftou", "dtou"}, {a}, to);
  if (from_wide) return word_of_each(a, 0).as(to);
  return from_halves(a, a.scalar == i32 ? a >> a.bits(31) : a.bits(0), to);
}

// The chip's own takes four slots whatever the length, which two elements are not worth.
Number dot(In a, In b) {
  expect(a.size() == b.size() && a.size() <= 4, "the lengths of two operands differ");
  if (a.scalar == f32 && b.scalar == f32 && a.size() > 2)
    return {a.arithmetic, f32, a.arithmetic->out.once(fmt::format("dp{}_ieee", a.size()), {a.words, b.words}, 1)};
  Number sum = a[0] * b[0];
  for (size_t i = 1; i < a.size(); ++i) sum = multiply_add(a[i], b[i], sum);
  return sum;
}

}  // namespace vliw5::spirv
