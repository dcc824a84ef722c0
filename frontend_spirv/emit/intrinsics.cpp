// The instruction set GLSL.std.450, which serves HLSL too. Each is as short as Direct3D's precision allows.
#include <fmt/core.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <cmath>
#include <numbers>

#include "frontend_spirv/emit/matrices.hpp"
#include "support/errors.hpp"

namespace vliw5::spirv {
namespace {

using enum Scalar;
using std::numbers::pi;

Number root(const Number& x) { return apply({"sqrt_vec", "dsqrt"}, {x}); }
Number reciprocal_root(const Number& x) { return apply({"rsq_vec", "drsq_zeroop(infinity)"}, {x}); }
Number power_of_two(const Number& x) { return apply({"exp_vec"}, {x}); }
Number binary_logarithm(const Number& x) { return apply({"log_vec"}, {x}); }
Number exponential(const Number& x) { return power_of_two(x * x.constant(std::numbers::log2e)); }
Number logarithm(const Number& x) { return binary_logarithm(x) * x.constant(std::numbers::ln2); }
Number length(const Number& x) { return x.size() == 1 ? magnitude(x) : root(dot(x, x)); }
Number clamped(const Number& x, const Number& low, const Number& high) { return minimum(maximum(x, low), high); }

Number saturated(const Number& x) {
  return x.scalar == f32 ? apply({"mov_sat"}, {x}) : clamped(x, x.constant(0), x.constant(1));
}

// For IL's instructions that give one result.
Number one_by_one(std::string_view op, const Number& x) {
  return each_column(transposed({x}), [&](const Number& element) { return apply({op}, {element}); });
}

Number sign(const Number& x) {
  if (!is_real(x.scalar)) return clamped(x, x.constant(-1), x.constant(1));
  if (x.scalar == f32) return apply({"sgn"}, {x});
  const Number positive = select(x.constant(0) < x, x.constant(1), x);
  return select(x < x.constant(0), x.constant(-1), positive);
}

// As in Direct3D's compiler, a small whole exponent gives multiplies, which also serve a negative base.
Number power(const Number& x, const Number& y) {
  const float exponent = y.known().value_or(0);
  if (exponent == 1) return x;
  if (exponent < 1 || exponent > 16 || exponent != std::floor(exponent))
    return power_of_two(apply({"mul"}, {binary_logarithm(x), y}));
  const Number half = power(x, y.constant(std::floor(exponent / 2))), square = half * half;
  return std::fmod(exponent, 2) == 0 ? square : square * x;
}

Number angle_of(const Number& y, const Number& x) {
  const Number across = magnitude(x), up = magnitude(y), zero = x.constant(0);
  const Number shorter = minimum(across, up), longer = maximum(across, up);
  const Number octant = one_by_one("atan", apply({"mul"}, {shorter, x.constant(1) / longer}));  // 0 for 0 / 0.
  const Number complement = x.constant(pi / 2) - octant, quadrant = select(across < up, complement, octant);
  const Number supplement = x.constant(pi) - quadrant, half = select(x < zero, supplement, quadrant);
  const Number below = y < zero;
  return select(below, -half, half);
}

Number hyperbolic(GLSLstd450 function, const Number& x) {
  const Number scaled = x * x.constant(std::numbers::log2e), one = x.constant(1);
  if (function == GLSLstd450Tanh) return one - x.constant(2) / (power_of_two(scaled + scaled) + one);
  const Number rising = power_of_two(scaled), falling = power_of_two(-scaled);
  return (function == GLSLstd450Sinh ? rising - falling : rising + falling) * x.constant(0.5);
}

Number cross(const Number& a, const Number& b) {
  const auto turned = [](const Number& v) { return joined({v[1], v[2], v[0]}); };
  const Number first = a * turned(b);
  return turned(first - turned(a) * b);
}

Number refracted(const Number& ray, const Number& normal, const Number& ratio) {
  const Number cosine = dot(normal, ray), one = ray.constant(1), zero = ray.constant(0);
  const Number squared = ratio * ratio, k = one - squared * (one - cosine * cosine);
  const Number along = ratio * ray, bent = along - multiply_add(ratio, cosine, root(k)) * normal;
  return select(k < zero, zero, bent);
}

// The significand and the exponent.
std::pair<Number, Number> split_exponent(const Number& x) {
  if (x.scalar == f64) {
    Number significand{x.arithmetic, f64}, exponent{x.arithmetic, i32};
    for (size_t i = 0; i < x.size(); ++i) {
      const Words parts = x.arithmetic->out.once("dfrexp", {x[i].words}, isa::channels);
      exponent.words.push_back(parts[1]);
      il::append(significand.words, il::part(parts, 2, 2));
    }
    return {significand, exponent};
  }
  const Number bits = x.as(u32), field = bits >> x.bits(23) & x.bits(0xFF);
  const Number significand = select(field, (bits & x.bits(0x807FFFFF)) | x.constant(0.5).as(u32), bits);
  return {significand.as(f32), select(field, field - x.bits(126), field).as(i32)};
}

Number scaled_by_power(const Number& x, const Number& exponent) {
  if (is_real(exponent.scalar)) return x * power_of_two(exponent);  // HLSL's.
  if (x.scalar == f64) return apply("dldexp", f64, {x, exponent});
  // In two steps, since the power itself may not be a float.
  const auto factor = [&](const Number& n) { return ((n + n.constant(127)) << x.bits(23)).as(f32); };
  const Number whole = clamped(exponent.as_signed(), exponent.constant(-252), exponent.constant(254));
  const Number half = whole >> x.bits(1), halfway = x * factor(half);
  return halfway * factor(whole - half);
}

// Fields of equal width, the first lowest.
Number packed(const Number& fields) {
  const uint32_t width = 32 / fields.size();
  Number word = fields[0] & fields.bits(UINT32_MAX >> (32 - width));
  for (uint32_t i = 1; i < fields.size(); ++i)
    word = apply({.i32 = "ubit_insert"}, {word.bits(width), word.bits(i * width), fields[i], word});
  return word;
}

Number unpacked(const Number& word, uint32_t count, bool is_signed) {
  Numbers offsets;
  for (uint32_t i = 0; i < count; ++i) offsets.push_back(word.bits(i * 32 / count));
  return apply(is_signed ? "ibit_extract" : "ubit_extract", is_signed ? i32 : u32,
               {word.bits(32 / count), joined(offsets), word});
}

double largest_field(size_t count, bool is_signed) { return std::exp2(32.0 / count - is_signed) - 1; }

Number pack_fractions(const Number& x, bool is_signed) {
  const Number inside = is_signed ? clamped(x, x.constant(-1), x.constant(1)) : saturated(x);
  return packed(converted(rounded(inside * x.constant(largest_field(x.size(), is_signed))), i32));
}

Number unpack_fractions(const Number& word, uint32_t count, bool is_signed) {
  const Number whole = converted(unpacked(word, count, is_signed), f32);
  const Number fraction = whole / whole.constant(largest_field(count, is_signed));
  return is_signed ? maximum(fraction, whole.constant(-1)) : fraction;
}

// The chip counts from the top, and gives -1 if there is no such bit.
Number highest_bit(std::string_view op, const Number& x) {
  const Number above = apply({.i32 = op}, {x}).as_signed(), none = above < x.bits(0);
  return select(none, above, x.bits(31) - above);
}

class IntrinsicEmitter {
 public:
  IntrinsicEmitter(Context& context, const Instruction& instruction) : context_(context), instruction_(instruction) {}

  Number run() {
    if (instruction_[1] < GLSLstd450Count)
      for (const auto part : {&IntrinsicEmitter::common, &IntrinsicEmitter::transcendental,
                              &IntrinsicEmitter::geometric, &IntrinsicEmitter::of_bits})
        if (const std::optional<Number> result = (this->*part)(static_cast<GLSLstd450>(instruction_[1]), in(0)))
          return *result;
    throw InputError(fmt::format("instruction {} of GLSL.std.450 is not supported", instruction_[1]));
  }

 private:
  Number in(size_t operand) { return context_.number(instruction_[2 + operand]); }

  // The second result goes through a pointer, or else follows the first.
  Number two_results(const Number& first, const Number& second) {
    if (instruction_.operands.size() < 4) return joined({first, second});
    const Pointer& to = context_.pointer(instruction_[3]);
    expect(!to.elements && to.layout->type->scalar, "a result does not fit where it is stored");
    store(to, converted(second, *to.layout->type->scalar).words);
    return first;
  }

  std::optional<Number> common(GLSLstd450 function, const Number& x) {
    switch (function) {
      case GLSLstd450Round:
      case GLSLstd450RoundEven: return rounded(x);
      case GLSLstd450Trunc: return truncated(x);
      case GLSLstd450Floor: return rounded_down(x);
      case GLSLstd450Ceil: return x.scalar == f32 ? apply({"round_plusinf"}, {x}) : -rounded_down(-x);
      case GLSLstd450Fract: return apply({"frc", "dfrac"}, {x});
      case GLSLstd450FAbs: return magnitude(x);
      case GLSLstd450SAbs: return magnitude(x.as_signed());
      case GLSLstd450FSign: return sign(x);
      case GLSLstd450SSign: return sign(x.as_signed());
      case GLSLstd450FMin:
      case GLSLstd450NMin: return minimum(x, in(1));
      case GLSLstd450UMin: return minimum(x.as_unsigned(), in(1));
      case GLSLstd450SMin: return minimum(x.as_signed(), in(1));
      case GLSLstd450FMax:
      case GLSLstd450NMax: return maximum(x, in(1));
      case GLSLstd450UMax: return maximum(x.as_unsigned(), in(1));
      case GLSLstd450SMax: return maximum(x.as_signed(), in(1));
      case GLSLstd450FClamp:
      case GLSLstd450NClamp:
        return in(1).known() == 0.0F && in(2).known() == 1.0F ? saturated(x) : clamped(x, in(1), in(2));
      case GLSLstd450UClamp: return clamped(x.as_unsigned(), in(1), in(2));
      case GLSLstd450SClamp: return clamped(x.as_signed(), in(1), in(2));
      case GLSLstd450FMix: return multiply_add(in(2), in(1) - x, x);
      case GLSLstd450Step: return select(in(1) < x, x.constant(0), x.constant(1));
      case GLSLstd450SmoothStep: {
        const Number past = in(2) - x, t = saturated(past / (in(1) - x)), square = t * t;
        return square * multiply_add(t, x.constant(-2), x.constant(3));
      }
      case GLSLstd450Fma: return multiply_add(x, in(1), in(2));
      case GLSLstd450Modf:
      case GLSLstd450ModfStruct: {
        const Number whole = truncated(x);
        return two_results(x - whole, whole);
      }
      default: return std::nullopt;
    }
  }

  std::optional<Number> transcendental(GLSLstd450 function, const Number& x) {
    switch (function) {
      case GLSLstd450Radians: return x * x.constant(pi / 180);
      case GLSLstd450Degrees: return x * x.constant(180 / pi);
      case GLSLstd450Sin: return apply({"sin_vec"}, {x});
      case GLSLstd450Cos: return apply({"cos_vec"}, {x});
      case GLSLstd450Tan: return one_by_one("tan", x);
      case GLSLstd450Asin: return one_by_one("asin", x);
      case GLSLstd450Acos: return one_by_one("acos", x);
      case GLSLstd450Atan: return one_by_one("atan", x);
      case GLSLstd450Atan2: return angle_of(x, in(1));
      case GLSLstd450Sinh:
      case GLSLstd450Cosh:
      case GLSLstd450Tanh: return hyperbolic(function, x);
      case GLSLstd450Asinh: {
        const Number size = logarithm(root(multiply_add(x, x, x.constant(1))) + magnitude(x));
        return size * sign(x);
      }
      case GLSLstd450Acosh: return logarithm(x + root(multiply_add(x, x, x.constant(-1))));
      case GLSLstd450Atanh: {
        const Number above = x.constant(1) + x;
        return logarithm(above / (x.constant(1) - x)) * x.constant(0.5);
      }
      case GLSLstd450Pow: return power(x, in(1));
      case GLSLstd450Exp: return exponential(x);
      case GLSLstd450Log: return logarithm(x);
      case GLSLstd450Exp2: return power_of_two(x);
      case GLSLstd450Log2: return binary_logarithm(x);
      case GLSLstd450Sqrt: return root(x);
      case GLSLstd450InverseSqrt: return reciprocal_root(x);
      default: return std::nullopt;
    }
  }

  std::optional<Number> geometric(GLSLstd450 function, const Number& x) {
    switch (function) {
      case GLSLstd450Length: return length(x);
      case GLSLstd450Distance: return length(x - in(1));
      case GLSLstd450Cross: return cross(x, in(1));
      case GLSLstd450Normalize: return x * reciprocal_root(dot(x, x));
      case GLSLstd450FaceForward: {
        const Number faces = dot(in(2), in(1)) < x.constant(0);
        return select(faces, x, -x);
      }
      case GLSLstd450Reflect: return multiply_add(dot(in(1), x) * x.constant(-2), in(1), x);
      case GLSLstd450Refract: return refracted(x, in(1), converted(in(2)[0], x.scalar));
      case GLSLstd450Determinant: return determinant(columns_of(context_, instruction_[2]));
      case GLSLstd450MatrixInverse: return inverse(columns_of(context_, instruction_[2]));
      default: return std::nullopt;
    }
  }

  std::optional<Number> of_bits(GLSLstd450 function, const Number& x) {
    switch (function) {
      case GLSLstd450Frexp:
      case GLSLstd450FrexpStruct: {
        const auto [significand, exponent] = split_exponent(x);
        return two_results(significand, exponent);
      }
      case GLSLstd450Ldexp: return scaled_by_power(x, in(1));
      case GLSLstd450PackSnorm4x8:
      case GLSLstd450PackSnorm2x16: return pack_fractions(x, true);
      case GLSLstd450PackUnorm4x8:
      case GLSLstd450PackUnorm2x16: return pack_fractions(x, false);
      case GLSLstd450UnpackSnorm4x8: return unpack_fractions(x, 4, true);
      case GLSLstd450UnpackSnorm2x16: return unpack_fractions(x, 2, true);
      case GLSLstd450UnpackUnorm4x8: return unpack_fractions(x, 4, false);
      case GLSLstd450UnpackUnorm2x16: return unpack_fractions(x, 2, false);
      case GLSLstd450PackHalf2x16: {
        const Number low = apply({"f2f16"}, {x[0]}, u32);
        return x[1].words[0] == literal(0) ? low : low | apply({"f2f16"}, {x[1]}, u32) << x.bits(16);
      }
      case GLSLstd450UnpackHalf2x16: return apply({.i32 = "f162f"}, {joined({x, x.as_unsigned() >> x.bits(16)})}, f32);
      case GLSLstd450PackDouble2x32:
      case GLSLstd450UnpackDouble2x32: return x;
      case GLSLstd450FindILsb: return apply({.i32 = "ffb_lo"}, {x});
      case GLSLstd450FindSMsb: return highest_bit("ffb_shi", x);
      case GLSLstd450FindUMsb: return highest_bit("ffb_hi", x);
      default: return std::nullopt;
    }
  }

  Context& context_;
  const Instruction& instruction_;
};

}  // namespace

bool emit_intrinsic(Context& context, const Instruction& instruction) {
  if (instruction.op != Op::OpExtInst) return false;
  const auto set = context.module.instruction_sets.find(instruction[0]);
  expect(set != context.module.instruction_sets.end(), "an instruction set is not imported");
  if (set->second.starts_with("NonSemantic.") || set->second == "OpenCL.DebugInfo.100") return true;
  if (set->second != "GLSL.std.450")
    throw InputError("of the extended instruction sets, only GLSL.std.450 is supported");
  context.define(instruction, IntrinsicEmitter(context, instruction).run().words);
  return true;
}

}  // namespace vliw5::spirv
