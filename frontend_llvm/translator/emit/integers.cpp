// Integers of any width up to 64 bits, and pointers. Wider ones, in which LLVM carries bytes about, only move.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "frontend_llvm/translator/emit/context.hpp"

namespace vliw5::translator {
namespace {

using llvm::Instruction;

enum class Sign : bool { ignored, counts };

class IntegerOperation {
 public:
  IntegerOperation(Context& context, const Instruction& instruction) : context_(context), instruction_(instruction) {}

  std::optional<Words> result() {
    switch (instruction_.getOpcode()) {
      case Instruction::And: return (bits(0) & bits(1)).words;
      case Instruction::Or: return adds_a_constant() ? arithmetic(sum) : (bits(0) | bits(1)).words;
      case Instruction::Xor: return (bits(0) ^ bits(1)).words;
      case Instruction::Add: return arithmetic(sum);
      case Instruction::Sub: return arithmetic(difference);
      case Instruction::Mul: return arithmetic(product);
      case Instruction::UDiv: return arithmetic(quotient);
      case Instruction::URem: return arithmetic(integer_remainder);
      case Instruction::SDiv: return arithmetic(quotient, Sign::counts);
      case Instruction::SRem: return arithmetic(integer_remainder, Sign::counts);
      case Instruction::Shl:
      case Instruction::LShr: return shift(Sign::ignored);
      case Instruction::AShr: return shift(Sign::counts);
      case Instruction::ICmp: return comparison(llvm::cast<llvm::ICmpInst>(instruction_).getPredicate());
      case Instruction::Trunc:
      case Instruction::ZExt:
      case Instruction::SExt:
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
        return resized(out_, operand(0), shape_, Shape(instruction_.getType()),
                       llvm::isa<llvm::SExtInst>(instruction_));
      case Instruction::GetElementPtr: return element_pointer();
      case Instruction::Call: return intrinsic(llvm::cast<llvm::CallInst>(instruction_).getIntrinsicID());
      default: return {};
    }
  }

 private:
  Words operand(unsigned index) { return context_.operand(instruction_, index); }
  Number bits(unsigned index) { return {&out_, Scalar::u32, operand(index)}; }

  Number number(unsigned index, Sign sign) {
    if (shape_.bits > 64) refuse_unhandled(instruction_);
    const Words words = (sign == Sign::counts ? sign_extended : zero_extended)(out_, operand(index), shape_);
    const Number whole{&out_, shape_.bits > 32 ? Scalar::u64 : Scalar::u32, words};
    return sign == Sign::counts ? whole.as_signed() : whole;
  }

  // LLVM writes such a sum as an `or`, but only a sum can move into an instruction's offset field.
  bool adds_a_constant() const {
    return llvm::cast<llvm::PossiblyDisjointInst>(instruction_).isDisjoint() && shape_.bits == 32 &&
           llvm::isa<llvm::ConstantInt>(instruction_.getOperand(1));
  }

  Words arithmetic(Number (*operation)(In, In), Sign sign = Sign::ignored) {
    const Number a = number(0, sign), b = number(1, sign);
    return wrapped(out_, operation(a, b).words, shape_);
  }

  Words shift(Sign sign) {
    using namespace llvm::PatternMatch;
    const llvm::Value* count = instruction_.getOperand(1);
    if (const llvm::APInt* known = nullptr; shape_.bits > 32 && sign == Sign::ignored && match(count, m_APInt(known)))
      return moved_bits(static_cast<int>(known->getLimitedValue(shape_.bits)));
    // IL masks the count as OpenCL C does.
    if (shape_.bits == 32 || shape_.bits == 64)
      if (const llvm::Value* unmasked = nullptr; match(count, m_And(m_Value(unmasked), m_SpecificInt(shape_.bits - 1))))
        count = unmasked;
    const Number value = number(0, sign), by{&out_, Scalar::u32, column(context_.value(count), shape_, 0)};
    const Words shifted = (instruction_.getOpcode() == Instruction::Shl ? value << by : value >> by).words;
    return instruction_.getOpcode() == Instruction::LShr && shape_.bits > 1 ? shifted : wrapped(out_, shifted, shape_);
  }

  Words moved_bits(int count) {
    if (instruction_.getOpcode() == Instruction::Shl) count = -count;
    const Words value = operand(0);
    Words result;
    for (size_t first = 0; first < value.size(); first += shape_.element_words())
      for (unsigned bit = 0; bit < shape_.bits; bit += 32)
        result.push_back(bit_field(out_, part(value, first, shape_.element_words()), static_cast<int>(bit) + count,
                                   std::min(shape_.bits - bit, 32U)));
    return result;
  }

  Words equality(bool is_equal) {
    const Words words = (is_equal ? equal : differ)(bits(0), bits(1)).words;
    Words result = column(words, shape_, 0);
    for (unsigned i = 1; i < shape_.element_words(); ++i)
      result = out_.each(is_equal ? "iand" : "ior", {result, column(words, shape_, i)});
    return result;
  }

  // IL has only "less" and "greater or equal".
  Words comparison(llvm::CmpInst::Predicate predicate) {
    using llvm::ICmpInst;
    if (ICmpInst::isEquality(predicate)) return equality(predicate == ICmpInst::ICMP_EQ);
    const Sign sign = Sign(ICmpInst::isSigned(predicate));
    Number a = number(0, sign), b = number(1, sign);
    if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate)) std::swap(a, b);
    return (ICmpInst::isStrictPredicate(predicate) ? a < b : a >= b).words;
  }

  Words element_pointer() {
    llvm::MapVector<llvm::Value*, llvm::APInt> indices;
    llvm::APInt offset(32, 0);
    const auto& pointer = llvm::cast<llvm::GetElementPtrInst>(instruction_);
    if (pointer.getType()->isVectorTy() || !pointer.collectOffset(context_.layout, 32, indices, offset))
      refuse_unhandled(instruction_);
    Word address = operand(0)[0];
    // A literal goes last, where it can move into an offset field.
    if (address.is_literal()) offset += std::exchange(address.value, 0);
    for (const auto& [index, stride] : indices) {
      Word bytes = resized(out_, context_.value(index), Shape(index->getType()), {1, 32}, true)[0];
      if (!stride.isPowerOf2())
        bytes = out_.one("imul", {bytes, literal(stride.getZExtValue())});
      else if (!stride.isOne())
        bytes = out_.one("ishl", {bytes, literal(stride.logBase2())});
      address = address == literal(0) ? bytes : out_.one("iadd", {address, bytes});
    }
    return {out_.plus(address, offset.getZExtValue())};
  }

  // IL's searches give all ones where no bit is set.
  Words zeros_before(std::string_view search) {
    return out_.each("umin", {out_.each(search, {operand(0)}), {literal(32)}});
  }

  Words funnel_shift(bool left) {
    const Words high = operand(0), low = operand(1), count = operand(2);
    if (!left) return out_.each("bitalign", {high, low, count});
    const Words opposite = out_.each("inegate", {count});
    const Words moved = out_.each("bitalign", {high, low, opposite});
    return high == low ? moved : out_.each("cmov_logical", {out_.each("iand", {count, {literal(31)}}), moved, high});
  }

  std::optional<Words> intrinsic(llvm::Intrinsic::ID id) {
    namespace named = llvm::Intrinsic;
    switch (id) {
      case named::smin: return arithmetic(minimum, Sign::counts);
      case named::smax: return arithmetic(maximum, Sign::counts);
      case named::umin: return arithmetic(minimum);
      case named::umax: return arithmetic(maximum);
      default: break;
    }
    if (shape_.bits != 32) return {};
    switch (id) {
      case named::ctpop: return out_.each("icbits", {operand(0)});
      case named::ctlz: return zeros_before("ffb_hi");
      case named::cttz: return zeros_before("ffb_lo");
      case named::bitreverse: return out_.each("ubit_reverse", {operand(0)});
      case named::fshl:
      case named::fshr: return funnel_shift(id == named::fshl);
      default: return {};
    }
  }

  Context& context_;
  Writer& out_ = context_.out;
  const Instruction& instruction_;
  const Shape shape_{instruction_.getOperand(0)->getType()};
};

}  // namespace

std::optional<Words> emit_integer(Context& context, const Instruction& instruction) {
  if (instruction.getNumOperands() == 0) return {};
  return IntegerOperation(context, instruction).result();
}

}  // namespace vliw5::translator
