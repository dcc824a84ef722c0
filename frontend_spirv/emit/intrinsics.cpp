// The instruction set GLSL.std.450, which serves HLSL too. Where Direct3D's compiler writes an intrinsic out, these
// are its steps, so that a shader costs what it did on the card.
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>

#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {
namespace {

using enum Scalar;
using enum isa::Rounding;
using std::numbers::pi;

Number root(In x) { return apply({"sqrt_vec", "dsqrt"}, {x}); }
Number reciprocal_root(In x) { return apply({"rsq_vec", "drsq_zeroop(infinity)"}, {x}); }
Number power_of_two(In x) { return apply({"exp_vec"}, {x}); }
Number binary_logarithm(In x) { return apply({"log_vec"}, {x}); }
Number exponential(In x) { return power_of_two(x * x.constant(std::numbers::log2e)); }
Number logarithm(In x) { return binary_logarithm(x) * x.constant(std::numbers::ln2); }
Number length(In x) { return x.size() == 1 ? magnitude(x) : root(dot(x, x)); }
Number clamped(In x, In low, In high) { return minimum(maximum(x, low), high); }

Number saturated(In x) { return x.scalar == f32 ? apply({"mov_sat"}, {x}) : clamped(x, x.constant(0), x.constant(1)); }

Number sine(In x) { return apply({"sin_vec_normalize"}, {x}); }
Number cosine(In x) { return apply({"cos_vec_normalize"}, {x}); }

Number clamp(In x, In low, In high) {
  return known(low) == 0.0F && known(high) == 1.0F ? saturated(x) : clamped(x, low, high);
}

Number smooth_step(In low, In high, In x) {
  const Number t = saturated((x - low) / (high - low));
  return t * t * multiply_add(t, x.constant(-2), x.constant(3));
}

Number sign(In x) {
  if (!is_real(x.scalar)) return clamped(x, x.constant(-1), x.constant(1));
  const Number zero = x.constant(0), below = (x < zero).as(i32), above = (zero < x).as(i32);
  return converted(below - above, x.scalar);
}

// As in Direct3D's compiler, a small whole exponent gives multiplies, which also serve a negative base.
Number power(In x, In y) {
  const float exponent = known(y).value_or(0);
  if (exponent == 1) return x;
  if (exponent < 1 || exponent > 16 || exponent != std::floor(exponent))
    return power_of_two(apply({"mul"}, {binary_logarithm(x), y}));
  const Number half = power(x, y.constant(std::floor(exponent / 2))), square = half * half;
  return std::fmod(exponent, 2) == 0 ? square : square * x;
}

Number polynomial(In x, std::initializer_list<double> highest_first) {
  Number sum = x.constant(*highest_first.begin());
  for (const double coefficient : std::span(highest_first).subspan(1))
    sum = multiply_add(sum, x, x.constant(coefficient));
  return sum;
}

// `angle`, or where the condition holds, `whole` less it.
Number folded(In condition, In angle, double whole) {
  return angle + (multiply_add(angle, angle.constant(-2), angle.constant(whole)) & condition);
}

// Abramowitz and Stegun 4.4.45, within 7e-5.
Number arc_cosine(In x) {
  const Number size = magnitude(x), series = polynomial(size, {-0.0187293, 0.0742610, -0.2121144, 1.5707288});
  return folded(x < -x, root(x.constant(1) - size) * series, pi);
}

// Abramowitz and Stegun 4.4.47, within 2e-5. Without _ieee, the multiply gives 0 for 0 / 0.
Number angle_of(In y, In x) {
  const Number across = magnitude(x), up = magnitude(y), least = minimum(x, y), most = maximum(x, y),
               steep = across < up;
  const Number t = apply({"mul"}, {select(steep, across, up), x.constant(1) / select(steep, up, across)});
  const Number octant = t * polynomial(t * t, {0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660});
  const Number quadrant = folded(steep, octant, pi / 2);
  if (known(x) == 1.0F) return select(least < -least, -quadrant, quadrant);
  const Number half = quadrant + (x.constant(-pi) & (x < -x));
  return select((least < -least) & (most >= -most), -half, half);
}

Number falling(In x) { return power_of_two(-(x * x.constant(std::numbers::log2e))); }
Number cosh(In x) { return (exponential(x) + falling(x)) * x.constant(0.5); }

// As many steps as Direct3D's quotient, which is of infinities for a large x.
Number tanh(In x) {
  const Number size = magnitude(x), share = x.constant(1) / cosh(size);
  const Number result = x.constant(1) - falling(size) * share;
  return select(x < x.constant(0), -result, result);
}

Number cross(In a, In b) {
  const auto turned = [](In v) { return joined({v[1], v[2], v[0]}); };
  return turned(a * turned(b) - turned(a) * b);
}

Number refracted(In ray, In normal, In any_ratio) {
  const Number ratio = converted(any_ratio[0], ray.scalar), along = dot(normal, ray), one = ray.constant(1);
  const Number k = one - ratio * ratio * (one - along * along), zero = ray.constant(0);
  return select(k < zero, zero, ratio * ray - (ratio * along + root(k)) * normal);
}

// The significand and the exponent.
std::pair<Number, Number> split_exponent(In x) {
  if (x.scalar == f64) {
    Number significand{x.out, f64}, exponent{x.out, i32};
    for (size_t i = 0; i < x.size(); ++i) {
      const Words parts = x.out->once("dfrexp", {x[i].words}, isa::channels);
      exponent.words.push_back(parts[1]);
      il::append(significand.words, il::part(parts, 2, 2));
    }
    return {significand, exponent};
  }
  const Number bits = x.as(u32), field = bits >> x.bits(23) & x.bits(0xFF);
  const Number significand = select(field, (bits & x.bits(0x807FFFFF)) | x.constant(0.5).as(u32), bits);
  return {significand.as(f32), select(field, field - x.bits(126), field).as(i32)};
}

Number scaled_by_power(In x, In exponent) {
  if (is_real(exponent.scalar)) return x * power_of_two(exponent);  // HLSL's.
  if (x.scalar == f64) return apply("dldexp", f64, {x, exponent});
  // In two steps, since the power itself may not be a float.
  const auto factor = [&](In n) { return ((n + n.constant(127)) << x.bits(23)).as(f32); };
  const Number whole = clamped(exponent.as_signed(), exponent.constant(-252), exponent.constant(254));
  const Number half = whole >> x.bits(1), halfway = x * factor(half);
  return halfway * factor(whole - half);
}

// Fields of equal width, the first lowest.
Number packed(In fields) {
  const uint32_t width = 32 / fields.size();
  Number word = fields[0] & fields.bits(UINT32_MAX >> (32 - width));
  for (uint32_t i = 1; i < fields.size(); ++i)
    word = apply({.i32 = "ubit_insert"}, {word.bits(width), word.bits(i * width), fields[i], word});
  return word;
}

Number unpacked(In word, uint32_t count, bool is_signed) {
  Numbers offsets;
  for (uint32_t i = 0; i < count; ++i) offsets.push_back(word.bits(i * 32 / count));
  return apply(is_signed ? "ibit_extract" : "ubit_extract", is_signed ? i32 : u32,
               {word.bits(32 / count), joined(offsets), word});
}

double largest_field(size_t count, bool is_signed) { return std::exp2(32.0 / count - is_signed) - 1; }

template <bool is_signed>
Number pack_fractions(In x) {
  const Number inside = is_signed ? clamped(x, x.constant(-1), x.constant(1)) : saturated(x);
  return packed(converted(rounded(inside * x.constant(largest_field(x.size(), is_signed)), nearest_even), i32));
}

template <uint32_t count, bool is_signed>
Number unpack_fractions(In word) {
  const Number whole = converted(unpacked(word, count, is_signed), f32);
  const Number fraction = whole / whole.constant(largest_field(count, is_signed));
  return is_signed ? maximum(fraction, whole.constant(-1)) : fraction;
}

Number pack_halves(In x) {
  const Number low = apply({"f2f16"}, {x[0]}, u32);
  return x[1].words[0] == literal(0) ? low : low | apply({"f2f16"}, {x[1]}, u32) << x.bits(16);
}

Number unpack_halves(In x) { return apply({.i32 = "f162f"}, {joined({x, x.as(u32) >> x.bits(16)})}, f32); }

// The chip counts from the top, and gives -1 if there is no such bit.
Number highest_bit(In x) {
  const Number above = apply({.i32 = "ffb_shi", .u32 = "ffb_hi"}, {x}).as_signed();
  return select(above < x.bits(0), above, x.bits(31) - above);
}

Number determinant(const Numbers& matrix);

Number cofactor(Numbers matrix, size_t column, size_t row) {
  if (matrix.size() == 1) return matrix[0].constant(1);
  expect(matrix.size() == matrix[0].size(), "a matrix is not square");
  matrix.erase(matrix.begin() + column);
  for (Number& rest : matrix) {
    const auto first = rest.words.begin() + row * words_of(rest.scalar);
    rest.words.erase(first, first + words_of(rest.scalar));
  }
  return (column + row) % 2 == 0 ? determinant(matrix) : -determinant(matrix);
}

// The compiler shares the minors that repeat.
Number determinant(const Numbers& matrix) {
  if (matrix.size() == 1) return matrix[0][0];
  Number sum = matrix[0][0] * cofactor(matrix, 0, 0);
  for (size_t r = 1; r < matrix.size(); ++r) sum = sum + matrix[0][r] * cofactor(matrix, 0, r);
  return sum;
}

Number inverse(const Numbers& matrix) {
  const Number scale = matrix[0].constant(1) / determinant(matrix);
  Numbers adjugate;
  for (size_t c = 0; c < matrix.size(); ++c)
    for (size_t r = 0; r < matrix.size(); ++r) adjugate.push_back(cofactor(matrix, r, c));
  return joined(adjugate) * scale;
}

const Formula intrinsic_formulas[] = {
    {{GLSLstd450Round, GLSLstd450RoundEven}, [](In x) { return rounded(x, nearest_even); }},
    {{GLSLstd450Trunc}, [](In x) { return rounded(x, toward_zero); }},
    {{GLSLstd450Floor}, [](In x) { return rounded(x, down); }},
    {{GLSLstd450Ceil}, [](In x) { return rounded(x, up); }},
    {{GLSLstd450Fract}, Spellings{"frc", "dfrac"}},
    {{GLSLstd450FAbs, GLSLstd450SAbs}, magnitude},
    {{GLSLstd450FSign, GLSLstd450SSign}, sign},
    {{GLSLstd450FMin, GLSLstd450NMin, GLSLstd450SMin}, minimum, GLSLstd450UMin},
    {{GLSLstd450FMax, GLSLstd450NMax, GLSLstd450SMax}, maximum, GLSLstd450UMax},
    {{GLSLstd450FClamp, GLSLstd450NClamp, GLSLstd450SClamp}, clamp, GLSLstd450UClamp},
    {{GLSLstd450FMix}, [](In a, In b, In share) { return multiply_add(share, b - a, a); }},
    {{GLSLstd450Step}, [](In edge, In x) { return select(x < edge, x.constant(0), x.constant(1)); }},
    {{GLSLstd450SmoothStep}, smooth_step},
    {{GLSLstd450Fma}, multiply_add},
    {{GLSLstd450Radians}, [](In x) { return x * x.constant(pi / 180); }},
    {{GLSLstd450Degrees}, [](In x) { return x * x.constant(180 / pi); }},
    {{GLSLstd450Sin}, sine},
    {{GLSLstd450Cos}, cosine},
    {{GLSLstd450Tan}, [](In x) { return sine(x) / cosine(x); }},
    {{GLSLstd450Asin}, [](In x) { return x.constant(pi / 2) - arc_cosine(x); }},
    {{GLSLstd450Acos}, arc_cosine},
    {{GLSLstd450Atan}, [](In x) { return angle_of(x, x.constant(1)); }},
    {{GLSLstd450Atan2}, angle_of},
    {{GLSLstd450Sinh}, [](In x) { return (exponential(x) - falling(x)) * x.constant(0.5); }},
    {{GLSLstd450Cosh}, cosh},
    {{GLSLstd450Tanh}, tanh},
    {{GLSLstd450Asinh}, [](In x) { return logarithm(root(x * x + x.constant(1)) + magnitude(x)) * sign(x); }},
    {{GLSLstd450Acosh}, [](In x) { return logarithm(x + root(x * x + x.constant(-1))); }},
    {{GLSLstd450Atanh}, [](In x) { return logarithm((x.constant(1) + x) / (x.constant(1) - x)) * x.constant(0.5); }},
    {{GLSLstd450Pow}, power},
    {{GLSLstd450Exp}, exponential},
    {{GLSLstd450Log}, logarithm},
    {{GLSLstd450Exp2}, power_of_two},
    {{GLSLstd450Log2}, binary_logarithm},
    {{GLSLstd450Sqrt}, root},
    {{GLSLstd450InverseSqrt}, reciprocal_root},
    {{GLSLstd450Ldexp}, scaled_by_power},
    {{GLSLstd450Length}, length},
    {{GLSLstd450Distance}, [](In a, In b) { return length(a - b); }},
    {{GLSLstd450Cross}, cross},
    {{GLSLstd450Normalize}, [](In x) { return x * reciprocal_root(dot(x, x)); }},
    {{GLSLstd450FaceForward}, [](In x, In a, In b) { return select(dot(b, a) < x.constant(0), x, -x); }},
    {{GLSLstd450Reflect}, [](In ray, In normal) { return ray + dot(normal, ray) * ray.constant(-2) * normal; }},
    {{GLSLstd450Refract}, refracted},
    {{GLSLstd450PackSnorm4x8, GLSLstd450PackSnorm2x16}, &pack_fractions<true>},
    {{GLSLstd450PackUnorm4x8, GLSLstd450PackUnorm2x16}, &pack_fractions<false>},
    {{GLSLstd450UnpackSnorm4x8}, &unpack_fractions<4, true>},
    {{GLSLstd450UnpackSnorm2x16}, &unpack_fractions<2, true>},
    {{GLSLstd450UnpackUnorm4x8}, &unpack_fractions<4, false>},
    {{GLSLstd450UnpackUnorm2x16}, &unpack_fractions<2, false>},
    {{GLSLstd450PackHalf2x16}, pack_halves},
    {{GLSLstd450UnpackHalf2x16}, unpack_halves},
    {{GLSLstd450FindILsb}, Spellings{.i32 = "ffb_lo"}},
    {{GLSLstd450FindSMsb}, highest_bit, GLSLstd450FindUMsb}};

// The second result goes through a pointer, or else follows the first.
Number two_results(Context& context, const Instruction& call, const std::pair<Number, Number>& results) {
  if (call.operands.size() < 4) return joined({results.first, results.second});
  const Pointer& to = context.pointer(call[3]);
  expect(!to.elements && to.layout->type->scalar, "a result does not fit where it is stored");
  store(to, converted(results.second, *to.layout->type->scalar).words);
  return results.first;
}

Number intrinsic(Context& context, const Instruction& call) {
  const Number x = context.number(call[2]);
  if (context.dialect.direct3d && call[1] == GLSLstd450SAbs && x.scalar == u32) return x;  // Glslang's mistake.
  if (const std::optional<Number> result = context.evaluate(intrinsic_formulas, call[1], call.from(2))) return *result;
  switch (call[1]) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
      return two_results(context, call, {x - rounded(x, toward_zero), rounded(x, toward_zero)});
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: return two_results(context, call, split_exponent(x));
    case GLSLstd450Determinant: return determinant(context.columns(call[2]));
    case GLSLstd450MatrixInverse: return inverse(context.columns(call[2]));
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: return x;
    default: throw InputError(fmt::format("instruction {} of GLSL.std.450 is not supported", call[1]));
  }
}

}  // namespace

std::optional<Words> emit_intrinsic(Context& context, const Instruction& instruction) {
  if (instruction.op != OpExtInst) return std::nullopt;
  const std::string set = context.module.name(instruction[0]);
  if (set.starts_with("NonSemantic.") || set == "OpenCL.DebugInfo.100") return Words();
  if (set != "GLSL.std.450") throw InputError("of the extended instruction sets, only GLSL.std.450 is supported");
  return intrinsic(context, instruction).words;
}

}  // namespace vliw5::spirv
