// The core instructions on values: arithmetic, comparisons, conversions and composites.
#include <algorithm>
#include <cmath>

#include "frontend_spirv/emit/context.hpp"
#include "frontend_spirv/emit/matrices.hpp"

namespace vliw5::spirv {
namespace {

using enum spv::Op;

Number integer_remainder(const Number& a, const Number& b) {
  return apply({.i32 = "imod", .i64 = "i64mod", .u32 = "umod", .u64 = "u64mod"}, {a, b});
}

// With the divisor's sign.
Number integer_modulo(const Number& a, const Number& b) {
  const Number rest = integer_remainder(a, b), zero = a.constant(0);
  return select(differ(rest, zero) & ((rest ^ b) < zero), rest + b, rest);
}

Number real_remainder(const Number& a, const Number& b) { return a - b * truncated(a / b); }

Number high_product(const Number& a, const Number& b) {
  return apply({.i32 = "imul_high", .i64 = "i64mul_high", .u32 = "umul_high", .u64 = "u64mul_high"}, {a, b});
}

// IL takes five bits of a width, so a field of all 32 is a case apart.
Number unless_whole(const Number& width, const Number& field, const Number& whole) {
  if (width.words[0].is_literal()) return width.words[0].value < 32 ? field : whole;
  return select(width.as_unsigned() < width.bits(32), field, whole);
}

class OperationEmitter {
 public:
  OperationEmitter(Context& context, const Instruction& instruction) : context_(context), instruction_(instruction) {}

  std::optional<Words> run() {
    for (const auto part : {&OperationEmitter::arithmetic, &OperationEmitter::comparison, &OperationEmitter::bits,
                            &OperationEmitter::conversion, &OperationEmitter::linear_algebra})
      if (const std::optional<Number> result = (this->*part)()) return result->words;
    return composite();
  }

 private:
  Number in(size_t operand) { return context_.number(instruction_[operand]); }
  Number signed_in(size_t operand) { return in(operand).as_signed(); }
  Number unsigned_in(size_t operand) { return in(operand).as_unsigned(); }
  Matrix matrix_in(size_t operand) { return columns_of(context_, instruction_[operand]); }

  std::optional<Number> arithmetic() {
    const bool truncates = context_.dialect.direct3d;
    switch (instruction_.op) {
      case OpSNegate:
      case OpFNegate: return -in(0);
      case OpIAdd: note_dword_index(); [[fallthrough]];
      case OpFAdd: return in(0) + in(1);
      case OpISub:
      case OpFSub: return in(0) - in(1);
      case OpIMul:
      case OpFMul:
      case OpVectorTimesScalar:
      case OpMatrixTimesScalar: return in(0) * in(1);
      case OpFDiv: return in(0) / in(1);
      case OpSDiv: return signed_in(0) / in(1);
      case OpUDiv: return unsigned_in(0) / in(1);
      case OpUMod: return integer_remainder(unsigned_in(0), in(1));
      case OpSRem: return integer_remainder(signed_in(0), in(1));
      case OpSMod: return truncates ? integer_remainder(signed_in(0), in(1)) : integer_modulo(signed_in(0), in(1));
      case OpFRem: return real_remainder(in(0), in(1));
      case OpFMod: return truncates ? real_remainder(in(0), in(1)) : in(0) - in(1) * rounded_down(in(0) / in(1));
      case OpIAddCarry: return joined({in(0) + in(1), apply({.i32 = "icarry"}, {in(0), in(1)})});
      case OpISubBorrow: return joined({in(0) - in(1), apply({.i32 = "iborrow"}, {in(0), in(1)})});
      case OpUMulExtended: return joined({in(0) * in(1), high_product(unsigned_in(0), in(1))});
      case OpSMulExtended: return joined({in(0) * in(1), high_product(signed_in(0), in(1))});
      case OpDPdx:
      case OpDPdxCoarse: return apply({"dsx"}, {in(0)});
      case OpDPdy:
      case OpDPdyCoarse: return apply({"dsy"}, {in(0)});
      case OpDPdxFine: return apply({"dsx_fine"}, {in(0)});
      case OpDPdyFine: return apply({"dsy_fine"}, {in(0)});
      case OpFwidth:
      case OpFwidthCoarse:
      case OpFwidthFine: return apply({"fwidth"}, {in(0)});
      default: return std::nullopt;
    }
  }

  // Compilers make Load4 and Store4 into four accesses, at a byte address shifted right plus 0 to 3.
  void note_dword_index() {
    const auto base = context_.dword_indices.find(instruction_[0]);
    const Word step = in(1).words[0];
    if (base != context_.dword_indices.end() && step.is_literal() && step.value < isa::channels)
      context_.dword_indices[instruction_.id] = {base->second.first, base->second.second + step.value};
  }

  std::optional<Number> comparison() {
    switch (instruction_.op) {
      case OpIEqual:
      case OpLogicalEqual:
      case OpFOrdEqual: return equal(in(0), in(1));
      case OpINotEqual:
      case OpLogicalNotEqual:
      case OpFUnordNotEqual: return differ(in(0), in(1));
      case OpFOrdNotEqual: return lie_apart();
      case OpFUnordEqual: return ~lie_apart();
      case OpULessThan: return unsigned_in(0) < in(1);
      case OpUGreaterThan: return unsigned_in(1) < in(0);
      case OpUGreaterThanEqual: return unsigned_in(0) >= in(1);
      case OpULessThanEqual: return unsigned_in(1) >= in(0);
      case OpSLessThan: return signed_in(0) < in(1);
      case OpSGreaterThan: return signed_in(1) < in(0);
      case OpSGreaterThanEqual: return signed_in(0) >= in(1);
      case OpSLessThanEqual: return signed_in(1) >= in(0);
      case OpFOrdLessThan: return in(0) < in(1);
      case OpFOrdGreaterThan: return in(1) < in(0);
      case OpFOrdGreaterThanEqual: return in(0) >= in(1);
      case OpFOrdLessThanEqual: return in(1) >= in(0);
      case OpFUnordLessThan: return ~(in(0) >= in(1));
      case OpFUnordGreaterThan: return ~(in(1) >= in(0));
      case OpFUnordGreaterThanEqual: return ~(in(0) < in(1));
      case OpFUnordLessThanEqual: return ~(in(1) < in(0));
      case OpIsNan: return differ(in(0), in(0));
      case OpIsInf: return is_real(in(0).scalar) ? equal(magnitude(in(0)), in(0).constant(INFINITY)) : in(0).bits(0);
      case OpAny:
      case OpAll: {
        Number all = in(0)[0];
        for (size_t i = 1; i < in(0).size(); ++i) all = instruction_.op == OpAny ? all | in(0)[i] : all & in(0)[i];
        return all;
      }
      default: return std::nullopt;
    }
  }

  Number lie_apart() {
    const Number less = in(0) < in(1);
    return less | (in(1) < in(0));
  }

  std::optional<Number> bits() {
    switch (instruction_.op) {
      case OpLogicalAnd:
      case OpBitwiseAnd: return in(0) & in(1);
      case OpLogicalOr:
      case OpBitwiseOr: return in(0) | in(1);
      case OpBitwiseXor: return in(0) ^ in(1);
      case OpLogicalNot:
      case OpNot: return ~in(0);
      case OpShiftLeftLogical: return in(0) << in(1);
      case OpShiftRightArithmetic:
      case OpShiftRightLogical: {
        const Number shifted = (instruction_.op == OpShiftRightLogical ? unsigned_in(0) : signed_in(0)) >> in(1);
        if (instruction_.op == OpShiftRightLogical && in(1).words[0] == literal(2))
          context_.dword_indices[instruction_.id] = {shifted.words[0], 0};
        return shifted;
      }
      case OpBitFieldUExtract: return unless_whole(in(2), apply({.i32 = "ubit_extract"}, {in(2), in(1), in(0)}), in(0));
      case OpBitFieldSExtract: return unless_whole(in(2), apply({.i32 = "ibit_extract"}, {in(2), in(1), in(0)}), in(0));
      case OpBitFieldInsert:
        return unless_whole(in(3), apply({.i32 = "ubit_insert"}, {in(3), in(2), in(1), in(0)}), in(1));
      case OpBitReverse: return apply({.i32 = "ubit_reverse"}, {in(0)});
      case OpBitCount: return apply({.i32 = "icbits"}, {in(0)});
      default: return std::nullopt;
    }
  }

  std::optional<Number> conversion() {
    const auto result = [&] {
      const std::optional<Scalar> scalar = context_.module.type(instruction_.type).scalar;
      expect(scalar.has_value(), "a conversion gives no number");
      return Number{&context_, *scalar};
    };
    switch (instruction_.op) {
      case OpConvertFToU: return converted(in(0), result().as_unsigned().scalar);
      case OpConvertFToS: return converted(in(0), result().as_signed().scalar);
      case OpConvertSToF:
      case OpSConvert: return converted(signed_in(0), result().scalar);
      case OpConvertUToF:
      case OpUConvert: return converted(unsigned_in(0), result().scalar);
      case OpFConvert: return converted(in(0), result().scalar);
      case OpQuantizeToF16: return apply({"f162f"}, {apply({"f2f16"}, {in(0)})});
      default: return std::nullopt;
    }
  }

  std::optional<Number> linear_algebra() {
    switch (instruction_.op) {
      case OpDot: return dot(in(0), in(1));
      case OpTranspose: return joined(transposed(matrix_in(0)));
      case OpMatrixTimesVector: return combination(matrix_in(0), in(1));
      case OpVectorTimesMatrix:
        return each_column(matrix_in(1), [&](const Number& column) { return dot(in(0), column); });
      case OpMatrixTimesMatrix:
        return each_column(matrix_in(1), [&](const Number& column) { return combination(matrix_in(0), column); });
      case OpOuterProduct:
        return each_column(transposed({in(1)}), [&](const Number& factor) { return in(0) * factor; });
      default: return std::nullopt;
    }
  }

  // The first word of the part that literal indices name, and its length.
  static std::pair<size_t, size_t> locate(const Type* type, std::span<const uint32_t> indices) {
    size_t first = 0;
    for (const uint32_t index : indices) {
      const bool is_structure = type->is(OpTypeStruct);
      expect(index < (is_structure      ? type->parts.size()
                      : type->repeats() ? type->count
                                        : 0),
             "an index is out of range");
      for (size_t i = 0; is_structure && i < index; ++i) first += type->parts[i]->words;
      type = type->parts[is_structure ? index : 0];
      if (!is_structure) first += size_t{index} * type->words;
    }
    return {first, type->words};
  }

  std::optional<Words> composite() {
    const auto value = [&](size_t operand) -> const Context::Value& { return context_.value(instruction_[operand]); };
    Words words;
    switch (instruction_.op) {
      case OpBitcast:
      case OpCopyObject:
      case OpCopyLogical: return value(0).words;
      case OpCompositeConstruct:
        for (const Id part : instruction_.operands) il::append(words, context_.value(part).words);
        return words;
      case OpCompositeExtract: {
        const auto [first, count] = locate(value(0).type, instruction_.from(1));
        return il::part(value(0).words, first, count);
      }
      case OpCompositeInsert: {
        const auto [first, count] = locate(value(1).type, instruction_.from(2));
        expect(value(0).words.size() == count, "a value does not fit where it is inserted");
        words = value(1).words;
        std::ranges::copy(value(0).words, words.data() + first);
        return words;
      }
      case OpVectorShuffle: {
        const Number both = joined({in(0), in(1)});
        for (const uint32_t index : instruction_.from(2))
          il::append(words, both[index == UINT32_MAX ? 0 : index].words);
        return words;
      }
      case OpVectorExtractDynamic: return pick(in(0), in(1)).words;
      case OpVectorInsertDynamic:
        for (size_t i = 0; i < in(0).size(); ++i)
          il::append(words, select(equal(in(2), in(2).constant(i)), in(1), in(0)[i]).words);
        return words;
      case OpSelect: {
        const Scalar scalar = value(1).type->scalar.value_or(Scalar::u32);
        return select(in(0), {&context_, scalar, value(1).words}, {&context_, scalar, value(2).words}).words;
      }
      default: return std::nullopt;
    }
  }

  Context& context_;
  const Instruction& instruction_;
};

}  // namespace

bool emit_operation(Context& context, const Instruction& instruction) {
  std::optional<Words> result = OperationEmitter(context, instruction).run();
  if (result) context.define(instruction, std::move(*result));
  return result.has_value();
}

}  // namespace vliw5::spirv
