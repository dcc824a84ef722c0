#include "frontend_il/write/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "support/errors.hpp"

namespace vliw5::il::typed {
namespace {

using enum Scalar;

size_t longest(const Numbers& numbers) { return std::ranges::max(numbers, {}, &Number::size).size(); }

Number with_sign_modifier(In a, std::string_view modifier) {
  if (a.scalar == f32) return {a.out, f32, a.out->each("mov", {a.words}, modifier)};
  return from_halves(word_of_each(a, 0), with_sign_modifier(word_of_each(a, 1).as(f32), modifier), f64);
}

// All ones for the element that `index` names.
Number is_element(In vector, In index) {
  Numbers places;
  for (size_t i = 0; i < vector.size(); ++i) places.push_back(index.constant(i));
  return equal(index, joined(places));
}

}  // namespace

Number Number::slice(size_t first, size_t count) const {
  if (count == 0 || first + count > size()) throw InputError("a vector is too short");
  return {out, scalar, part(words, first * words_of(scalar), count * words_of(scalar))};
}

Number Number::spread(size_t count) const {
  if (count == 0 || (size() != 1 && size() != count)) throw InputError("the lengths of two operands differ");
  return size() == count ? slice(0, count) : joined(Numbers(count, slice(0, 1)));
}

Number Number::constant(double value) const {
  if (scalar == f32) return bits(std::bit_cast<uint32_t>(static_cast<float>(value))).as(f32);
  const auto all = scalar == f64 ? std::bit_cast<uint64_t>(value) : static_cast<uint64_t>(static_cast<int64_t>(value));
  return {out, scalar, part({literal(all), literal(all >> 32)}, 0, words_of(scalar))};
}

Number joined(const Numbers& parts) {
  Number all{parts.at(0).out, parts[0].scalar};
  for (In one : parts) append(all.words, one.words);
  return all;
}

Number word_of_each(In a, size_t word) {
  Number result{a.out, u32};
  for (size_t i = 0; i < a.size(); ++i) result.words.push_back(a.words[2 * i + word]);
  return result;
}

Number from_halves(In low, In high, Scalar scalar) {
  Number result{low.out, scalar};
  const Words tops = high.spread(low.size()).words;
  for (size_t i = 0; i < low.size(); ++i) append(result.words, {low.words[i], tops[i]});
  return result;
}

Number apply(std::string_view op, Scalar result, const Numbers& sources) {
  Writer& out = *sources[0].out;
  const size_t count = longest(sources);
  bool is_wide = words_of(result) == 2;
  std::vector<Words> words;
  for (In source : sources) {
    words.push_back(source.spread(count).words);
    is_wide |= words_of(source.scalar) == 2;
  }
  return {&out, result, is_wide ? out.each_element(op, count, words, words_of(result)) : out.each(op, words)};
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

Number bitwise(std::string_view op, const Numbers& sources) {
  Numbers words;
  for (In source : sources) words.push_back(source.spread(longest(sources)).as(u32));
  return apply(op, u32, words).as(sources[0].scalar);
}

Number difference(In a, In b) {
  if (a.scalar == f64) return sum(a, -b);
  if (a.scalar > u32 || b.scalar > u32) return apply({.f32 = "sub", .i64 = "i64sub"}, {a, b});
  const size_t count = longest({a, b});
  return {a.out, a.scalar, a.out->each("iadd", {a.spread(count).words, b.spread(count).words}, "_neg(xyzw)")};
}

Number multiply_add(In a, In b, In c) {
  return is_real(a.scalar) ? apply({"mad_ieee", "dmad"}, {a, b, c}) : sum(product(a, b), c);
}

Number operator-(In a) {
  return is_real(a.scalar) ? with_sign_modifier(a, "_neg(xyzw)") : apply({.i32 = "inegate", .i64 = "i64negate"}, {a});
}

Number magnitude(In a) { return is_real(a.scalar) ? with_sign_modifier(a, "_abs") : maximum(a, -a); }

Number lie_apart(In a, In b) {
  const Number below = a < b;
  return below | (b < a);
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
  const Number chosen = is_element(vector, index);
  Number element = vector[0];
  for (size_t i = 1; i < vector.size(); ++i) element = select(chosen[i], vector[i], element);
  return element;
}

Number with_element(In vector, In index, In element) { return select(is_element(vector, index), element, vector); }

}  // namespace vliw5::il::typed
