// Conversions and rounding. IL has none between floats and integers of 64 bits, and cannot round a double.
#include "frontend_il/write/number.hpp"

namespace vliw5::il::typed {
namespace {

using enum Scalar;

Number top_word(In a) { return words_of(a.scalar) == 2 ? word_of_each(a, 1) : a.as(u32); }
Number has_sign_bit(In a) { return top_word(a).as(i32) < a.bits(0); }

Number with_sign_of(In size, In a) {
  constexpr uint32_t sign_bit = 1U << 31;
  const Number kept = top_word(size) & a.bits(~sign_bit);
  return from_halves(word_of_each(size, 0), kept | (top_word(a) & a.bits(sign_bit)), f64);
}

Number long_to_double(In a) {
  const Number high = converted(top_word(a).as(a.scalar == i64 ? i32 : u32), f64);
  const Number scaled = product(high, high.constant(0x1p32));
  return sum(scaled, converted(word_of_each(a, 0), f64));
}

// The top 32 bits, with a sticky bit for the rest, round as the whole does.
Number long_to_float(In a) {
  if (a.scalar == i64) {
    const Number is_negative = has_sign_bit(a);
    const Number size = long_to_float(select(is_negative, -a, a).as(u64));
    return select(is_negative, -size, size);
  }
  constexpr uint32_t exponent_of_2_to_32 = 127 + 32, fraction_bits = 23;
  const Number zeros = minimum(apply("ffb_hi", u32, {top_word(a)}), a.bits(32));
  const Number normalised = a << zeros;
  const Number top = converted(top_word(normalised) | minimum(word_of_each(normalised, 0), a.bits(1)), f32);
  const Number scale = difference(a.bits(exponent_of_2_to_32), zeros) << a.bits(fraction_bits);
  return product(top, scale.as(f32));
}

// Every step is exact.
Number to_long(In a, Scalar to) {
  const Number size = magnitude(a);
  const Number high = converted(product(size, a.constant(0x1p-32)), u32);
  const Number rest = difference(size, product(converted(high, a.scalar), a.constant(0x1p32)));
  const Number whole = from_halves(converted(rest, u32), high, to);
  return to == i64 ? select(has_sign_bit(a), -whole, whole) : whole;
}

// Adding 2^52 leaves a double no bits for a fraction. The result may lack its sign.
Number small_double_rounded(In a, In size, isa::Rounding direction) {
  using enum isa::Rounding;
  if (direction == toward_zero) return difference(size, apply("dfrac", f64, {size}));
  const Number nearest_size = difference(sum(size, a.constant(0x1p52)), a.constant(0x1p52));
  if (direction == nearest_even) return nearest_size;
  const Number nearest = with_sign_of(nearest_size, a);
  const Number went_past = direction == down ? a < nearest : nearest < a;
  return sum(nearest, select(went_past, a.constant(direction == down ? -1 : 1), a.constant(0)));
}

}  // namespace

Number converted(In a, Scalar to) {
  const bool from_wide = words_of(a.scalar) == 2, to_wide = words_of(to) == 2;
  if (is_real(a.scalar) == is_real(to) && from_wide == to_wide) return a.as(to);
  if (is_real(to) && from_wide && a.scalar != f64) return to == f64 ? long_to_double(a) : long_to_float(a);
  if (to == f32) return apply({.f64 = "d2f", .i32 = "itof", .u32 = "utof"}, {a}, to);
  if (to == f64) return apply({.f32 = "f2d", .i32 = "itod", .u32 = "utod"}, {a}, to);
  if (is_real(a.scalar) && to_wide) return to_long(a, to);
  if (is_real(a.scalar)) return apply(to == i32 ? Spellings{"ftoi", "dtoi"} : Spellings{"ftou", "dtou"}, {a}, to);
  if (from_wide) return word_of_each(a, 0).as(to);
  return from_halves(a, a.scalar == i32 ? a >> a.bits(31) : a.bits(0), to);
}

Number rounded(In a, isa::Rounding direction) {
  constexpr std::string_view by_direction[] = {"round_nearest", "round_plusinf", "round_neginf", "round_z"};
  if (a.scalar != f64) return apply({by_direction[static_cast<size_t>(direction)]}, {a});
  const Number size = magnitude(a);
  const Number whole = with_sign_of(small_double_rounded(a, size, direction), a);
  return select(size < a.constant(0x1p52), whole, a);
}

}  // namespace vliw5::il::typed
