// IL 7.10 and 7.11: moves, 32-bit floats and their conversions.
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "frontend_il/lower/context.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using ir::Builder;
using ir::real;

constexpr float pi = std::numbers::pi_v<float>, largest = std::numeric_limits<float>::max();

Scalar compare(Builder& build, const std::array<isa::AluOp, 4>& eq_ne_gt_ge, Relop relop, Scalar a, Scalar b) {
  const auto [equal, differs, greater, at_least] = eq_ne_gt_ge;
  switch (relop) {
    case Relop::eq: return build(equal, {a, b});
    case Relop::ne: return build(differs, {a, b});
    case Relop::lt: return build(greater, {b, a});
    case Relop::le: return build(at_least, {b, a});
    case Relop::gt: return build(greater, {a, b});
    case Relop::ge: break;
  }
  return build(at_least, {a, b});
}

Scalar polynomial(Builder& build, Scalar x, std::initializer_list<float> highest_first) {
  Scalar sum;
  for (const float coefficient : highest_first)
    sum = sum.exists() ? build(MULADD_IEEE, {sum, x, real(coefficient)}) : real(coefficient);
  return sum;
}

// To [-pi, pi]. Subtracting whole turns leaves a small angle as it is.
Scalar reduce_angle(Builder& build, Scalar radians) {
  return build(MULADD_IEEE, {build(RNDNE, {build(MUL_IEEE, {radians, real(0.5F / pi)})}), real(-2 * pi), radians});
}

// R6xx takes radians, and later chips take turns.
Scalar sine_or_cosine(Builder& build, isa::AluOp op, Scalar radians) {
  if (build.target().features().radians) return build(op, {reduce_angle(build, radians)});
  const Scalar turns = build(MUL_IEEE, {radians, real(0.5F / pi)});
  return build(op, {build(ADD, {turns, -build(RNDNE, {turns})})});
}

// As in a shader on the card: by way of a fraction of a turn, which loses a small angle's low bits.
Scalar normalized_sine_or_cosine(Builder& build, isa::AluOp op, Scalar radians) {
  const Scalar fraction = build(FRACT, {build(MULADD_IEEE, {radians, real(0.5F / pi), real(0.5F)})});
  const Scalar angle = build(MULADD_IEEE, {fraction, real(2 * pi), real(-pi)});
  return build(op, {build.target().features().radians ? angle : build(MUL_IEEE, {angle, real(0.5F / pi)})});
}

// Abramowitz and Stegun 4.4.45, within 7e-5.
Scalar arc_cosine(Builder& build, Scalar x) {
  const Scalar size = x.magnitude(), root = build(SQRT_IEEE, {build(ADD, {real(1), -size})});
  const Scalar angle =
      build(MUL_IEEE, {root, polynomial(build, size, {-0.0187293F, 0.0742610F, -0.2121144F, 1.5707288F})});
  return build(CNDGE, {x, angle, build(ADD, {real(pi), -angle})});
}

// Abramowitz and Stegun 4.4.47, within 2e-5, on x or its reciprocal.
Scalar arc_tangent(Builder& build, Scalar x) {
  const Scalar size = x.magnitude(), t = build(MIN_DX10, {size, build(RECIP_IEEE, {size})});
  const Scalar series =
      polynomial(build, build(MUL_IEEE, {t, t}), {0.0208351F, -0.0851330F, 0.1801410F, -0.3302995F, 0.9998660F});
  const Scalar small = build(MUL_IEEE, {t, series});
  const Scalar angle = build(CNDGT, {build(ADD, {size, real(-1)}), build(ADD, {real(pi / 2), -small}), small});
  return build(CNDGE, {x, angle, -angle});
}

// The reciprocal is approximate, so the quotient may be one off either way. A divisor of 0 leaves `a`.
Scalar modulo(Builder& build, Scalar a, Scalar b) {
  const Scalar dividend = a.magnitude(), divisor = b.magnitude();
  const Scalar quotient = build(TRUNC, {build(MUL, {dividend, build(RECIP_FF, {divisor})})});
  const Scalar rest = build(MULADD, {-quotient, divisor, dividend}), less = build(ADD, {rest, -divisor});
  const Scalar size = build(CNDGE, {rest, build(CNDGE, {less, less, rest}), build(ADD, {rest, divisor})});
  return build(CNDGE, {a, size, build(ADD, {real(0), -size})});
}

class FloatLowering : InstructionLowering {
 public:
  using InstructionLowering::InstructionLowering;

  bool run() {
    if (instruction_.op == Opcode::cmov) return conditional_move();
    if (instruction_.op == Opcode::transpose) return transpose();
    Vector result = broadcast(scalar());
    if (!result[0].exists()) result = across_channels();
    if (!result[0].exists())
      return lower_by_channel(context_, instruction_, sources_,
                              [&](const Vector& v) { return by_channel(v[0], v[1], v[2]); });
    return give(result);
  }

 private:
  isa::AluOp ieee_or(isa::AluOp ieee, isa::AluOp legacy) const {
    return instruction_.has(option::ieee) ? ieee : legacy;
  }
  isa::AluOp by_zeroop(isa::AluOp zero, isa::AluOp fltmax, isa::AluOp infinity) const {
    return std::array{zero, fltmax, infinity}[static_cast<size_t>(instruction_.zeroop)];
  }
  Scalar reciprocal(Scalar a) { return build_(by_zeroop(RECIP_FF, RECIP_CLAMPED, RECIP_IEEE), {a}); }
  Scalar reciprocal_root(Scalar a) { return build_(by_zeroop(RECIPSQRT_FF, RECIPSQRT_CLAMPED, RECIPSQRT_IEEE), {a}); }
  Scalar logarithm(Scalar a) { return build_(by_zeroop(LOG_CLAMPED, LOG_CLAMPED, LOG_IEEE), {a}); }
  Scalar power(Scalar a, Scalar b) { return build_(EXP_IEEE, {build_(MUL, {b, build_(LOG_IEEE, {a})})}); }

  Scalar circular(isa::AluOp op, Scalar a) {
    return (instruction_.has(option::normalize) ? normalized_sine_or_cosine : sine_or_cosine)(build_, op, a);
  }

  Scalar divide(Scalar a, Scalar b) {
    const Scalar quotient = divide_floats(build_, a, b);
    if (instruction_.zeroop == ZeroOp::infinity) return quotient;
    const Scalar size = real(instruction_.zeroop == ZeroOp::zero ? 0 : largest);
    return build_(CNDE, {b, build_(CNDGT, {-a, -size, size}), quotient});
  }

  Scalar by_channel(Scalar a, Scalar b, Scalar c) {
    using enum Opcode;
    Builder& build = build_;
    switch (instruction_.op) {
      case mov: return a;
      case abs: return a.magnitude();
      case add: return build(ADD, {a, b});
      case sub: return build(ADD, {a, -b});
      case mul: return build(ieee_or(MUL_IEEE, MUL), {a, b});
      case mad: return build(ieee_or(MULADD_IEEE, MULADD), {a, b, c});
      case fma: return build(FMA, {a, b, c});
      case div: return divide(a, b);
      case mod: return modulo(build, a, b);
      case min: return build(MIN_DX10, {a, b});
      case max: return build(MAX_DX10, {a, b});
      case clamp: return build(MIN_DX10, {build(MAX_DX10, {a, b}), c});
      case lrp: return build(ADD, {build(MUL, {b, a}), build(MUL, {c, build(ADD, {real(1), -a})})});
      case sgn: return sign_of(build, a);
      case frc: return build(FRACT, {a});
      case rnd: return build(FLOOR, {build(ADD, {a, real(0.5F)})});
      case round_nearest: return build(RNDNE, {a});
      case round_neginf: return build(FLOOR, {a});
      case round_plusinf: return build(CEIL, {a});
      case round_z: return build(TRUNC, {a});
      case pireduce: return reduce_angle(build, a);
      case rcp_vec: return reciprocal(a);
      case rsq_vec: return build(RECIPSQRT_IEEE, {a});
      case sqrt_vec: return build(SQRT_IEEE, {a});
      case exp_vec: return build(EXP_IEEE, {a});
      case log_vec: return build(LOG_IEEE, {a});
      case sin_vec: return circular(SIN, a);
      case cos_vec: return circular(COS, a);
      case eq: return compare_floats(build, Relop::eq, a, b);
      case ne: return compare_floats(build, Relop::ne, a, b);
      case lt: return compare_floats(build, Relop::lt, a, b);
      case ge: return compare_floats(build, Relop::ge, a, b);
      case set: return compare(build, {SETE, SETNE, SETGT, SETGE}, instruction_.relop, a, b);
      case cmp:
        return build.select(compare_floats(build, instruction_.relop, a, real(instruction_.compare_value)), b, c);
      case cmov_logical: return build.select(a, b, c);
      case ftoi: return build(FLT_TO_INT, {a});
      case ftou: return build(FLT_TO_UINT, {a});
      case itof: return build(INT_TO_FLT, {a});
      case utof: return build(UINT_TO_FLT, {a});
      case f2f16: return build(FLT32_TO_FLT16, {a});
      case f162f: return build(FLT16_TO_FLT32, {a});
      default: return {};
    }
  }

  Scalar dot(Vector a, Vector b, size_t count) {
    for (size_t c = count; c < a.size(); ++c) a[c] = b[c] = real(0);
    return build_(ieee_or(DOT4_IEEE, DOT4), {a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]});
  }

  template <class Make>
  Vector vector(Make make) {
    Vector result;
    for (size_t c = 0; c < result.size(); ++c) result[c] = make(build_.channel = c);
    return result;
  }

  // One result for every channel.
  Scalar scalar() {
    using enum Opcode;
    Builder& build = build_;
    const Vector &a = sources_[0], &b = sources_[1];
    const Scalar w = a[3];
    switch (instruction_.op) {
      case rcp: return reciprocal(w);
      case rsq: return reciprocal_root(w);
      case sqrt: return build(SQRT_IEEE, {w});
      case exp: return build(EXP_IEEE, {w});
      case exn: return build(EXP_IEEE, {build(MUL_IEEE, {w, real(std::numbers::log2e_v<float>)})});
      case log: return logarithm(w);
      case ln: return natural_logarithm(w);
      case pow: return power(w, b[3]);
      case sin: return sine_or_cosine(build, SIN, w);
      case cos: return sine_or_cosine(build, COS, w);
      case tan: return divide_floats(build, sine_or_cosine(build, SIN, w), sine_or_cosine(build, COS, w));
      case asin: return build(ADD, {real(pi / 2), -arc_cosine(build, w)});
      case acos: return arc_cosine(build, w);
      case atan: return arc_tangent(build, w);
      case dp2: return dot(a, b, 2);
      case dp3: return dot(a, b, 3);
      case dp4: return dot(a, b, 4);
      case dp2add: return build(ADD, {dot(a, b, 2), sources_[2][2]});
      case len: return length(a);
      case dist: return length(vector([&](size_t c) { return build(ADD, {a[c], -b[c]}); }));
      case det: return determinant();
      case f_2_u4: return build(FLT_TO_UINT4, {a[0], a[1], a[2], a[3]});
      default: return {};
    }
  }

  Scalar length(const Vector& a) { return build_(SQRT_IEEE, {dot(a, a, 4)}); }

  Scalar natural_logarithm(Scalar a) {
    const Scalar binary = logarithm(a), natural = build_(MUL_IEEE, {binary, real(std::numbers::ln2_v<float>)});
    return instruction_.zeroop == ZeroOp::infinity ? natural : build_(CNDE, {a, binary, natural});
  }

  Vector row(size_t source, uint32_t number) { return context_.read(instruction_.sources[source], 'f', number); }

  Scalar cross(const Vector& a, const Vector& b, size_t i, size_t j) {
    return build_(ADD, {build_(MUL, {a[i], b[j]}), -build_(MUL, {a[j], b[i]})});
  }

  Scalar determinant() {
    const Vector second = row(0, 1), third = row(0, 2), fourth = row(0, 3);
    const Vector cofactors = vector([&](size_t skipped) {
      const size_t i = skipped == 0 ? 1 : 0, j = skipped <= 1 ? 2 : 1, k = skipped <= 2 ? 3 : 2;
      const Scalar minor = dot({second[i], -second[j], second[k]},
                               {cross(third, fourth, j, k), cross(third, fourth, i, k), cross(third, fourth, i, j)}, 3);
      return skipped % 2 ? -minor : minor;
    });
    return dot(sources_[0], cofactors, 4);
  }

  Vector across_channels() {
    using enum Opcode;
    Builder& build = build_;
    const Vector &a = sources_[0], &b = sources_[1];
    switch (instruction_.op) {
      case crs: return {cross(a, b, 1, 2), cross(a, b, 2, 0), cross(a, b, 0, 1)};
      case dst: return {real(1), build(MUL, {a[1], b[1]}), a[2], b[3]};
      case nrm: return scaled(a, reciprocal_root(dot(a, a, instruction_.has(option::nrm4) ? 4 : 3)));
      case reflect: return reflection(a, b);
      case faceforward: return scaled(sources_[2], sign_of(build, dot(a, b, 4)));
      case lit: return lighting(a);
      case expp:
        return {build(EXP_IEEE, {build(FLOOR, {a[3]})}), build(FRACT, {a[3]}), build(EXP_IEEE, {a[3]}), real(1)};
      case logp: return split_logarithm(a[3]);
      case sincos: return {sine_or_cosine(build, COS, a[3]), sine_or_cosine(build, SIN, a[3])};
      case mmul:
        return vector([&](size_t c) {
          return c < instruction_.matrix_rows ? dot(a, row(1, c), instruction_.matrix_columns) : Scalar{};
        });
      default: return {};
    }
  }

  Vector scaled(const Vector& a, Scalar factor) {
    return vector([&](size_t c) { return build_(MUL, {a[c], factor}); });
  }

  Vector reflection(const Vector& a, const Vector& normal) {
    const Vector along = scaled(normal, build_(MUL_IEEE, {dot(a, normal, 4), real(2)}));
    const Vector from = instruction_.has(option::normalize) ? scaled(a, dot(normal, normal, 4)) : a;
    return vector([&](size_t c) { return build_(ADD, {from[c], -along[c]}); });
  }

  Vector lighting(const Vector& a) {
    const Scalar shininess = build_(MIN_DX10, {build_(MAX_DX10, {a[3], real(-128)}), real(128)});
    const Scalar specular = build_(CNDGT, {a[0], build_(CNDGT, {a[1], power(a[1], shininess), real(0)}), real(0)});
    return {real(1), build_(CNDGT, {a[0], a[0], real(0)}), specular, real(1)};
  }

  Vector split_logarithm(Scalar a) {
    const Scalar whole = logarithm(a), exponent = build_(FLOOR, {whole});
    return {exponent, build_(MUL, {a, build_(EXP_IEEE, {-exponent})}), whole, real(1)};
  }

  // Even a channel that the mask forces to 0 or 1 is kept where the condition is 0.
  bool conditional_move() {
    Operand destination = instruction_.results[0];
    const Vector moved = Context::masked(destination, context_.modified(instruction_, sources_[1]));
    destination.select = Operand().select;
    const Vector old = context_.read(destination, 'b');
    context_.write(destination, vector([&](size_t c) {
                     return moved[c].exists() ? build_(CNDE, {sources_[0][c], old[c], moved[c]}) : Scalar{};
                   }));
    return true;
  }

  bool transpose() {
    Sources columns;
    for (uint32_t r = 0; r < isa::channels; ++r) {
      const Vector source = row(0, r);
      // Copied, as the rows may be overwritten.
      for (size_t c = 0; c < source.size(); ++c) columns[c][r] = build_(MOV, {source[c]});
    }
    for (uint32_t r = 0; r < isa::channels; ++r)
      context_.write(instruction_.results[0], context_.modified(instruction_, columns[r]), r);
    return true;
  }
};

}  // namespace

Scalar compare_floats(Builder& build, Relop relop, Scalar a, Scalar b) {
  return compare(build, {SETE_DX10, SETNE_DX10, SETGT_DX10, SETGE_DX10}, relop, a, b);
}

// A literal power of two has an exact reciprocal.
Scalar divide_floats(Builder& build, Scalar a, Scalar b) {
  const float divisor = std::bit_cast<float>(b.id);
  const bool exact = b.is_literal() && b.id << 9 == 0 && std::isnormal(divisor) && std::isnormal(1 / divisor);
  return build(MUL_IEEE, {a, exact ? real(1 / divisor) : build(RECIP_IEEE, {b})});
}

Scalar sign_of(Builder& build, Scalar a) { return build(CNDE, {a, real(0), build(CNDGT, {-a, real(-1), real(1)})}); }

bool lower_float(Context& context, const Instruction& instruction, const Sources& sources) {
  return !instruction.results.empty() && FloatLowering(context, instruction, sources).run();
}

}  // namespace vliw5::il
