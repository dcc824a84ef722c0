#pragma once

#include "compiler/ir/builder.hpp"

namespace vliw5::compiler::expand {

// Doubles, on any chip that has them. The error bound of each expansion is in docs/kernels.md. A compare gives all ones
// or zero.
class Doubles {
  using Pair = ir::Pair;
  using Operand = ir::Operand;

 public:
  explicit Doubles(ir::Builder& build) : build_(build) {}

  Pair add(Pair a, Pair b);
  Pair multiply(Pair a, Pair b);
  // The chip's own, however it rounds.
  Pair multiply_add(Pair a, Pair b, Pair c);
  Pair fraction(Pair a);
  Pair scale(Pair a, Operand exponent);
  // Unless `exact`, these two may rarely give the neighbour of the correctly rounded result.
  Pair divide(Pair a, Pair b, bool exact = false);
  Pair square_root(Pair a, bool exact = false);
  Pair reciprocal_root(Pair a);
  Pair maximum(Pair a, Pair b);
  Pair minimum(Pair a, Pair b);

  Operand equal(Pair a, Pair b);
  Operand differ(Pair a, Pair b);
  Operand greater(Pair a, Pair b);
  Operand at_least(Pair a, Pair b);
  // The exponent's bits, where they lie. They are 0 for a zero or a denormal.
  Operand exponent(Pair a);

  // a = significand x 2^exponent, with the size of the significand in [1/2, 1).
  struct Parts {
    Pair significand;
    Operand exponent;
  };
  Parts split(Pair a);

  Pair widen(Operand a);
  Operand narrow(Pair a);
  Pair from_unsigned(Operand a, double bias = 0);
  Pair from_signed(Operand a);
  Operand whole_size(Pair a);
  Operand to_signed(Pair a);

 private:
  // a = value x 4^half_exponent, with the size of value in [1, 4), if a is normal or a denormal that is kept.
  // Else `single` is a itself.
  struct Reduced {
    Pair value;
    Operand normal, half_exponent, single, seed;
  };

  bool fused() const { return build_.has(isa::AluOp::FMA_64); }
  Operand compare(isa::AluOp op, isa::AluOp predicate, Pair a, Pair b);
  Operand is_normal(Operand exponent);
  Pair significand(Pair a);
  Pair upper_half(Pair a);
  Pair refine_reciprocal(Pair of, Pair estimate);
  Pair exact_residual(Pair z, Pair x, Pair y);
  Pair round_quotient(Pair top, Pair bottom, Pair estimate, Operand shift);
  Pair round_root(Pair square, Pair estimate);
  Reduced reduce(Pair a);

  ir::Builder& build_;
};

}  // namespace vliw5::compiler::expand
