// LLVM's operations that have no IL instruction, in terms of those that have. Each works on vectors too.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "frontend_llvm/translator/calls.hpp"
#include "frontend_llvm/translator/prepare/prepare.hpp"

namespace vliw5::translator {
namespace {

using llvm::APInt;
using llvm::Type;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

unsigned bits_of(const Value* value) { return value->getType()->getScalarSizeInBits(); }
Value* whole(const Value* like, int64_t number) { return llvm::ConstantInt::getSigned(like->getType(), number); }
Value* whole(const Value* like, const APInt& number) { return llvm::ConstantInt::get(like->getType(), number); }
Value* real(const Value* like, double number) { return llvm::ConstantFP::get(like->getType(), number); }
Type* integers(const Value* like, unsigned bits) {
  return like->getType()->getWithNewType(Type::getIntNTy(like->getContext(), bits));
}

class Expansion : llvm::IRBuilder<> {
 public:
  explicit Expansion(llvm::Instruction& instruction) : IRBuilder(&instruction), instruction_(instruction) {}

  // Null if the instruction can stay.
  Value* result() {
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction_)) {
      Value* const expanded = integer_intrinsic(call->getIntrinsicID());
      return expanded ? expanded : float_intrinsic(call->getIntrinsicID());
    }
    switch (instruction_.getOpcode()) {
      case llvm::Instruction::FAdd:
      case llvm::Instruction::FSub: return contracted();
      case llvm::Instruction::FDiv: return quotient();
      default: return nullptr;
    }
  }

 private:
  Value* operand(unsigned index) const {
    return index < instruction_.getNumOperands() ? instruction_.getOperand(index) : nullptr;
  }
  Value* is_negative(Value* x) { return CreateICmpSLT(x, whole(x, 0)); }
  Value* is_zero(Value* x) { return CreateICmpEQ(x, whole(x, 0)); }
  Value* low_word(Value* x) { return CreateTrunc(x, integers(x, 32)); }
  Value* high_word(Value* x) { return low_word(CreateLShr(x, 32)); }
  Value* fabs(Value* x) { return CreateUnaryIntrinsic(intrinsic::fabs, x); }
  Value* bit_pattern(Value* x) { return CreateBitCast(x, integers(x, bits_of(x))); }

  Value* integer_intrinsic(intrinsic::ID id) {
    switch (id) {
      case intrinsic::abs: return CreateBinaryIntrinsic(intrinsic::smax, a_, CreateNeg(a_));
      case intrinsic::scmp:
      case intrinsic::ucmp: return three_way(id == intrinsic::scmp);
      case intrinsic::uadd_sat: return CreateAdd(CreateBinaryIntrinsic(intrinsic::umin, a_, CreateNot(b_)), b_);
      case intrinsic::usub_sat: return CreateSub(CreateBinaryIntrinsic(intrinsic::umax, a_, b_), b_);
      case intrinsic::sadd_sat:
      case intrinsic::ssub_sat: return saturated();
      case intrinsic::uadd_with_overflow:
      case intrinsic::usub_with_overflow:
      case intrinsic::umul_with_overflow:
      case intrinsic::sadd_with_overflow:
      case intrinsic::ssub_with_overflow:
      case intrinsic::smul_with_overflow: {
        const auto [wrapped, overflows] = checked_arithmetic();
        return CreateInsertValue(CreateInsertValue(llvm::PoisonValue::get(instruction_.getType()), wrapped, 0),
                                 overflows, 1);
      }
      case intrinsic::fshl:
      case intrinsic::fshr: return bits_of(a_) == 32 ? nullptr : funnel_shift(id == intrinsic::fshl);
      case intrinsic::bswap: return reversed(8);
      case intrinsic::bitreverse: return bits_of(a_) == 32 ? nullptr : reversed(1);
      case intrinsic::ctpop:
      case intrinsic::ctlz:
      case intrinsic::cttz: return bits_of(a_) == 32 || bits_of(a_) > 64 ? nullptr : count_bits(id, a_);
      default: return nullptr;
    }
  }

  Value* three_way(bool is_signed) {
    const auto above = [&](Value* x, Value* y) {
      return CreateZExt(is_signed ? CreateICmpSGT(x, y) : CreateICmpUGT(x, y), instruction_.getType());
    };
    Value* const greater = above(a_, b_);
    return CreateSub(greater, above(b_, a_));
  }

  // The result as it wraps, and whether it did.
  std::pair<Value*, Value*> checked_arithmetic() {
    const auto& call = llvm::cast<llvm::BinaryOpIntrinsic>(instruction_);
    Value* const result = CreateBinOp(call.getBinaryOp(), a_, b_);
    if (call.getBinaryOp() == llvm::Instruction::Mul) return {result, product_overflows(result, call.isSigned())};
    const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
    if (!call.isSigned()) return {result, adds ? CreateICmpULT(result, a_) : CreateICmpULT(a_, b_)};
    Value* const changed_sign = CreateXor(result, a_);
    return {result, is_negative(CreateAnd(changed_sign, CreateXor(adds ? result : a_, b_)))};
  }

  Value* product_overflows(Value* product, bool is_signed) {
    if (bits_of(product) <= 32) {
      const auto wide = [&](Value* x) { return CreateIntCast(x, integers(x, 64), is_signed); };
      Value* const wide_a = wide(a_);
      Value* const exact = CreateMul(wide_a, wide(b_));
      return CreateICmpNE(exact, wide(product));
    }
    Value* const divisor = CreateSelect(is_zero(a_), whole(a_, 1), a_);
    Value* wrong = CreateICmpNE(is_signed ? CreateSDiv(product, divisor) : CreateUDiv(product, divisor), b_);
    if (is_signed) {
      Value* const is_least = CreateICmpEQ(b_, whole(b_, APInt::getSignedMinValue(bits_of(b_))));
      wrong = CreateSelect(CreateICmpEQ(a_, whole(a_, -1)), is_least, wrong);
    }
    return CreateAnd(CreateNot(is_zero(a_)), wrong);
  }

  Value* saturated() {
    const auto [wrapped, overflows] = checked_arithmetic();
    Value* const limit = CreateXor(CreateAShr(a_, bits_of(a_) - 1), APInt::getSignedMaxValue(bits_of(a_)));
    return CreateSelect(overflows, limit, wrapped);
  }

  // The other half moves in two steps, so that a count of 0 takes nothing from it.
  Value* funnel_shift(bool left) {
    Value* const count = CreateURem(operand(2), whole(a_, bits_of(a_)));
    Value* const rest = CreateSub(whole(a_, bits_of(a_) - 1), count);
    Value* const upper = left ? CreateShl(a_, count) : CreateShl(CreateShl(a_, 1), rest);
    return CreateOr(upper, left ? CreateLShr(CreateLShr(b_, 1), rest) : CreateLShr(b_, count));
  }

  Value* reversed(unsigned unit) {
    Value* result = whole(a_, 0);
    for (unsigned from = 0; from < bits_of(a_); from += unit) {
      Value* const piece = CreateAnd(CreateLShr(a_, from), (1U << unit) - 1);
      result = CreateOr(CreateShl(piece, bits_of(a_) - unit - from), result);
    }
    return result;
  }

  Value* count_in_word(intrinsic::ID id, Value* word) {
    return id == intrinsic::ctpop ? CreateUnaryIntrinsic(id, word) : CreateBinaryIntrinsic(id, word, getFalse());
  }

  Value* count_in_long(intrinsic::ID id, Value* x) {
    Value *first = low_word(x), *second = high_word(x);
    if (id == intrinsic::ctlz) std::swap(first, second);
    Value* const in_first = count_in_word(id, first);
    Value* const in_both = CreateAdd(in_first, count_in_word(id, second));
    return id == intrinsic::ctpop ? in_both : CreateSelect(is_zero(first), in_both, in_first);
  }

  Value* count_bits(intrinsic::ID id, Value* x) {
    const unsigned bits = bits_of(x), wide_bits = bits > 32 ? 64 : 32;
    Value* wide = CreateZExt(x, integers(x, wide_bits));
    if (id == intrinsic::cttz && bits < wide_bits) wide = CreateOr(wide, uint64_t{1} << bits);
    Value* count = bits > 32 ? count_in_long(id, wide) : count_in_word(id, wide);
    if (id == intrinsic::ctlz) count = CreateSub(count, whole(count, wide_bits - bits));
    return CreateZExtOrTrunc(count, x->getType());
  }

  Value* float_intrinsic(intrinsic::ID id) {
    switch (id) {
      case intrinsic::copysign: return with_sign(a_, b_);
      case intrinsic::is_fpclass: return is_of_class();
      case intrinsic::round: return rounded_away();
      default: return nullptr;
    }
  }

  Value* with_sign(Value* size, Value* sign) {
    const APInt sign_bit = APInt::getSignMask(bits_of(size));
    Value* const kept = CreateAnd(bit_pattern(size), ~sign_bit);
    return CreateBitCast(CreateOr(kept, CreateAnd(bit_pattern(sign), sign_bit)), size->getType());
  }

  Value* rounded_away() {
    Value* const size = fabs(a_);
    Value* const below = CreateUnaryIntrinsic(intrinsic::trunc, size);
    Value* const goes_up = CreateFCmpOGE(CreateFSub(size, below), real(a_, 0.5));
    return with_sign(CreateFAdd(below, CreateSelect(goes_up, real(a_, 1), real(a_, 0))), a_);
  }

  // Each class is a range of the bits below the sign.
  Value* is_of_class() {
    using llvm::APFloat;
    const llvm::fltSemantics& format = a_->getType()->getScalarType()->getFltSemantics();
    const auto wanted = static_cast<llvm::FPClassTest>(llvm::cast<llvm::ConstantInt>(b_)->getZExtValue());
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
    const std::pair<llvm::FPClassTest, APInt> starts[] = {
        {llvm::fcZero, APInt(bits_of(a_), 0)},
        {llvm::fcSubnormal, APInt(bits_of(a_), 1)},
        {llvm::fcNormal, APFloat::getSmallestNormalized(format).bitcastToAPInt()},
        {llvm::fcInf, infinity},
        {llvm::fcSNan, infinity + 1},
        {llvm::fcQNan, APFloat::getQNaN(format).bitcastToAPInt()},
        {llvm::fcNone, APInt::getSignMask(bits_of(a_))}};
    Value *const bits = bit_pattern(a_), *const size = bit_pattern(fabs(a_));
    Value* result = whole(&instruction_, 0);
    for (size_t i = 0; i + 1 < std::size(starts); ++i) {
      const auto& [both_signs, start] = starts[i];
      const llvm::FPClassTest asked = wanted & both_signs;
      if (asked == llvm::fcNone) continue;
      Value* is = CreateICmpULT(CreateSub(size, whole(size, start)), whole(size, starts[i + 1].second - start));
      if (asked != both_signs) is = CreateAnd(is, asked & llvm::fcNegative ? is_negative(bits) : CreateIsNotNeg(bits));
      result = CreateOr(is, result);
    }
    return result;
  }

  // With -cl-mad-enable, a product and a sum fuse across statements too.
  Value* contracted() {
    for (unsigned side = 0; side < 2 && instruction_.hasAllowContract(); ++side) {
      auto* product = llvm::dyn_cast<llvm::BinaryOperator>(operand(side));
      if (!product || product->getOpcode() != llvm::Instruction::FMul) continue;
      if (!product->hasOneUse() || !product->hasAllowContract() || product->getParent() != GetInsertBlock()) continue;
      Value *factor = product->getOperand(0), *addend = operand(1 - side);
      Value*& subtracted = side == 0 ? addend : factor;
      if (instruction_.getOpcode() == llvm::Instruction::FSub) subtracted = CreateFNeg(subtracted);
      return CreateIntrinsic(intrinsic::fmuladd, {a_->getType()}, {factor, product->getOperand(1), addend});
    }
    return nullptr;
  }

  // IL divides floats by a reciprocal, which is flushed to 0 for the largest divisors.
  Value* quotient() {
    const llvm::APFloat* divisor = nullptr;
    if (bits_of(a_) != 32 || instruction_.hasAllowReciprocal()) return nullptr;
    if (llvm::PatternMatch::match(a_, llvm::PatternMatch::m_FPOne())) return nullptr;
    if (llvm::PatternMatch::match(b_, llvm::PatternMatch::m_APFloat(divisor)) && divisor->isNormal()) {
      const float reciprocal = 1 / divisor->convertToFloat();
      if (std::isnormal(reciprocal)) return CreateFMul(a_, real(a_, reciprocal));
    }
    Value* const scale = CreateSelect(CreateFCmpOGT(fabs(b_), real(b_, 0x1p96)), real(b_, 0x1p-32), real(b_, 1));
    return CreateFMul(CreateFDiv(a_, CreateFMul(b_, scale)), scale);
  }

  llvm::Instruction& instruction_;
  Value *const a_ = operand(0), *const b_ = operand(1);
};

}  // namespace

void expand_operations(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (Value* result = Expansion(instruction).result()) replace_instruction(instruction, result);
}

}  // namespace vliw5::translator
