#include "frontend_spirv/emit/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace vliw5::spirv {
namespace {

using enum Scalar;

Arithmetic& arithmetic_of(In a) { return static_cast<Arithmetic&>(*a.out); }

std::optional<std::pair<Number, Number>> factors_of(In product) {
  const Arithmetic& arithmetic = arithmetic_of(product);
  if (product.scalar != f32 || arithmetic.precise) return std::nullopt;
  std::pair factors{Number{product.out, f32}, Number{product.out, f32}};
  for (const Word& word : product.words) {
    const auto found = arithmetic.products.find({word.name, word.value});
    if (found == arithmetic.products.end()) return std::nullopt;
    factors.first.words.push_back(found->second.first);
    factors.second.words.push_back(found->second.second);
  }
  return factors;
}

}  // namespace

std::optional<float> known(In a) {
  const Word& first = a.words[0];
  const bool is_one_literal = a.scalar == f32 && first.is_literal() && a.words == Words(a.size(), first);
  return is_one_literal ? std::optional(std::bit_cast<float>(first.value)) : std::nullopt;
}

Number operator+(In a, In b) {
  if (const auto factors = factors_of(b)) return multiply_add(factors->first, factors->second, a);
  if (const auto factors = factors_of(a)) return multiply_add(factors->first, factors->second, b);
  return sum(a, b);
}

Number operator-(In a, In b) {
  if (const auto factors = factors_of(b)) return multiply_add(-factors->first, factors->second, a);
  return factors_of(a) ? a + -b : difference(a, b);
}

Number operator*(In a, In b) {
  if (b.size() == 1 && known(b) == 1.0F) return a;
  const Number result = product(a, b);
  if (a.scalar != f32 || arithmetic_of(a).precise) return result;
  const Words left = a.spread(result.size()).words, right = b.spread(result.size()).words;
  for (size_t i = 0; i < result.size(); ++i)
    arithmetic_of(a).products[{result.words[i].name, result.words[i].value}] = {left[i], right[i]};
  return result;
}

// Direct3D lets a division of floats be a reciprocal and a multiply.
Number operator/(In a, In b) {
  if (a.scalar != f32) return quotient(a, b);
  const std::optional<float> divisor = known(b);
  if (divisor && std::isnormal(*divisor) && std::isnormal(1 / *divisor)) return a * a.constant(1 / *divisor);
  return known(a) == 1.0F ? reciprocal(b).spread(std::max(a.size(), b.size())) : a * reciprocal(b);
}

// For floats, it is what Direct3D's compiler writes.
Number remainder(In a, In b) {
  if (!is_real(a.scalar)) return integer_remainder(a, b);
  const Number ratio = a / b, fraction = apply({"frc", "dfrac"}, {magnitude(ratio)});
  return select(ratio >= -ratio, fraction, -fraction) * b;
}

// The chip's own takes four slots whatever the length, which two elements are not worth.
Number dot(In a, In b) {
  expect(a.size() == b.size() && a.size() <= 4, "the lengths of two operands differ");
  if (a.scalar == f32 && b.scalar == f32 && a.size() > 2)
    return {a.out, f32, a.out->once(fmt::format("dp{}_ieee", a.size()), {a.words, b.words}, 1)};
  Number total = a[0] * b[0];
  for (size_t i = 1; i < a.size(); ++i) total = multiply_add(a[i], b[i], total);
  return total;
}

}  // namespace vliw5::spirv
