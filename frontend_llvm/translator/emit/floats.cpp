// Floats and doubles, and their conversions.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "frontend_llvm/translator/emit/context.hpp"

namespace vliw5::translator {
namespace {

using llvm::FCmpInst;

class FloatOperation {
 public:
  FloatOperation(Context& context, const llvm::Instruction& instruction)
      : context_(context), instruction_(instruction) {}

  std::optional<Number> result() {
    using llvm::Instruction;
    switch (instruction_.getOpcode()) {
      case Instruction::FNeg: return -real(0);
      case Instruction::FAdd: return sum(real(0), real(1));
      case Instruction::FSub: return difference(real(0), real(1));
      case Instruction::FMul: return product(real(0), real(1));
      case Instruction::FDiv: return division();
      case Instruction::FCmp: return comparison(llvm::cast<FCmpInst>(instruction_).getPredicate(), real(0), real(1));
      case Instruction::FPExt:
      case Instruction::FPTrunc: return converted(shape_.bits == 16 ? from_half() : real(0), real_type(result_shape_));
      case Instruction::FPToSI: return to_integer(integer_type(result_shape_, true));
      case Instruction::FPToUI: return to_integer(integer_type(result_shape_, false));
      case Instruction::SIToFP:
        return from_integer(integer_type(shape_, true), sign_extended(out_, operand(0), shape_));
      case Instruction::UIToFP:
        return from_integer(integer_type(shape_, false), zero_extended(out_, operand(0), shape_));
      case Instruction::Call: return intrinsic(llvm::cast<llvm::CallInst>(instruction_).getIntrinsicID());
      default: return {};
    }
  }

 private:
  Words operand(unsigned index) { return context_.operand(instruction_, index); }
  Number real(unsigned index) { return {&out_, real_type(shape_), operand(index)}; }

  Scalar real_type(Shape shape) const {
    if (shape.bits == 32) return Scalar::f32;
    if (shape.bits != 64) refuse_unhandled(instruction_);
    context_.require("doubles", instruction_, "double precision", "hd3870, hd4870 or hd5870");
    return Scalar::f64;
  }

  Scalar integer_type(Shape shape, bool is_signed) const {
    if (shape.bits > 64) refuse_unhandled(instruction_);
    if (shape.bits > 32) return is_signed ? Scalar::i64 : Scalar::u64;
    return is_signed ? Scalar::i32 : Scalar::u32;
  }

  Number division() {
    if (shape_.bits == 64 && instruction_.hasAllowReciprocal()) return quotient(real(0), real(1));
    if (shape_.bits == 32 && llvm::PatternMatch::match(instruction_.getOperand(0), llvm::PatternMatch::m_FPOne()))
      return reciprocal(real(1));
    return apply({"div_zeroop(infinity)", "ddiv_ieee"}, {real(0), real(1)});
  }

  Number comparison(FCmpInst::Predicate predicate, In a, In b) {
    switch (predicate) {
      case FCmpInst::FCMP_FALSE: return a.bits(0).spread(a.size());
      case FCmpInst::FCMP_OEQ: return equal(a, b);
      case FCmpInst::FCMP_UNE: return differ(a, b);
      case FCmpInst::FCMP_OLT: return a < b;
      case FCmpInst::FCMP_OGT: return b < a;
      case FCmpInst::FCMP_OGE: return a >= b;
      case FCmpInst::FCMP_OLE: return b >= a;
      case FCmpInst::FCMP_ONE: return lie_apart(a, b);
      case FCmpInst::FCMP_UNO:
        if (llvm::PatternMatch::match(instruction_.getOperand(1), llvm::PatternMatch::m_NonNaN())) return differ(a, a);
        return bitwise("ior", {differ(a, a), differ(b, b)});
      default: return ~comparison(FCmpInst::getInversePredicate(predicate), a, b);
    }
  }

  Number from_half() { return {&out_, Scalar::f32, out_.each("f162f", {operand(0)})}; }
  Number from_integer(Scalar type, const Words& words) {
    return converted({&out_, type, words}, real_type(result_shape_));
  }
  Number to_integer(Scalar type) { return {&out_, type, wrapped(out_, converted(real(0), type).words, result_shape_)}; }

  std::optional<Number> intrinsic(llvm::Intrinsic::ID id) {
    namespace named = llvm::Intrinsic;
    switch (id) {
      case named::fabs: return magnitude(real(0));
      case named::fmuladd: return multiply_add(real(0), real(1), real(2));
      case named::fma: return apply({"fma", "dfma"}, {real(0), real(1), real(2)});
      case named::minnum: return minimum(real(0), real(1));
      case named::maxnum: return maximum(real(0), real(1));
      case named::sqrt: return apply({"sqrt_vec", "dsqrt_ieee"}, {real(0)});
      case named::floor: return rounded(real(0), isa::Rounding::down);
      case named::ceil: return rounded(real(0), isa::Rounding::up);
      case named::trunc: return rounded(real(0), isa::Rounding::toward_zero);
      case named::rint:
      case named::nearbyint:
      case named::roundeven: return rounded(real(0), isa::Rounding::nearest_even);
      default: return {};
    }
  }

  Context& context_;
  Writer& out_ = context_.out;
  const llvm::Instruction& instruction_;
  const Shape shape_{instruction_.getOperand(0)->getType()}, result_shape_{instruction_.getType()};
};

}  // namespace

std::optional<Words> emit_float(Context& context, const llvm::Instruction& instruction) {
  if (instruction.getNumOperands() == 0) return {};
  const std::optional<Number> result = FloatOperation(context, instruction).result();
  return result ? std::optional(result->words) : std::nullopt;
}

}  // namespace vliw5::translator
