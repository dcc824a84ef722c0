// The core instructions on values: arithmetic, comparisons, conversions and composites.
#include <cmath>

#include "frontend_spirv/emit/context.hpp"

namespace vliw5::spirv {
namespace {

constexpr Spellings high_products{.i32 = "imul_high", .i64 = "i64mul_high", .u32 = "umul_high", .u64 = "u64mul_high"};

// With the divisor's sign.
Number modulo(In a, In b) {
  if (is_real(a.scalar)) return a - b * rounded(a / b, isa::Rounding::down);
  const Number rest = remainder(a, b), zero = a.constant(0);
  return select(differ(rest, zero) & ((rest ^ b) < zero), rest + b, rest);
}

Number any(In a) { return a.size() == 1 ? a : a[0] | any(a.slice(1, a.size() - 1)); }
Number all(In a) { return a.size() == 1 ? a : a[0] & all(a.slice(1, a.size() - 1)); }
Number whole_product(In a, In b) { return joined({a * b, apply(high_products, {a, b})}); }

// IL takes five bits of a width, so a field of all 32 is a case apart.
Number unless_whole(In width, In field, In whole) { return select(width.as_unsigned() < width.bits(32), field, whole); }

Number field(In word, In offset, In width) {
  const std::string_view op = word.scalar == Scalar::i32 ? "ibit_extract" : "ubit_extract";
  return unless_whole(width, apply({.i32 = op}, {width, offset, word}), word);
}

const Formula operation_formulas[] = {
    {{OpSNegate, OpFNegate}, [](In a) { return -a; }},
    {{OpIAdd, OpFAdd}, Binary(operator+)},
    {{OpISub, OpFSub}, Binary(operator-)},
    {{OpIMul, OpFMul, OpVectorTimesScalar, OpMatrixTimesScalar}, Binary(operator*)},
    {{OpFDiv, OpSDiv}, Binary(operator/), OpUDiv},
    {{OpFRem, OpSRem}, remainder, OpUMod},
    {{OpFMod, OpSMod}, modulo},
    {{OpIAddCarry}, [](In a, In b) { return joined({a + b, apply({.i32 = "icarry"}, {a, b})}); }},
    {{OpISubBorrow}, [](In a, In b) { return joined({a - b, apply({.i32 = "iborrow"}, {a, b})}); }},
    {{OpSMulExtended}, whole_product, OpUMulExtended},
    {{OpDot}, dot},
    {{OpDPdx, OpDPdxCoarse}, Spellings{"dsx"}},
    {{OpDPdy, OpDPdyCoarse}, Spellings{"dsy"}},
    {{OpDPdxFine}, Spellings{"dsx_fine"}},
    {{OpDPdyFine}, Spellings{"dsy_fine"}},
    {{OpFwidth, OpFwidthCoarse, OpFwidthFine}, Spellings{"fwidth"}},
    {{OpIEqual, OpLogicalEqual, OpFOrdEqual}, equal},
    {{OpINotEqual, OpLogicalNotEqual, OpFUnordNotEqual}, differ},
    {{OpFOrdNotEqual}, lie_apart},
    {{OpSLessThan, OpFOrdLessThan}, Binary(operator<), OpULessThan},
    {{OpSGreaterThan, OpFOrdGreaterThan}, [](In a, In b) { return b < a; }, OpUGreaterThan},
    {{OpSGreaterThanEqual, OpFOrdGreaterThanEqual}, Binary(operator>=), OpUGreaterThanEqual},
    {{OpSLessThanEqual, OpFOrdLessThanEqual}, [](In a, In b) { return b >= a; }, OpULessThanEqual},
    {{OpFUnordEqual}, [](In a, In b) { return ~lie_apart(a, b); }},
    {{OpFUnordLessThan}, [](In a, In b) { return ~(a >= b); }},
    {{OpFUnordGreaterThan}, [](In a, In b) { return ~(b >= a); }},
    {{OpFUnordGreaterThanEqual}, [](In a, In b) { return ~(a < b); }},
    {{OpFUnordLessThanEqual}, [](In a, In b) { return ~(b < a); }},
    {{OpIsNan}, [](In a) { return differ(a, a); }},
    {{OpIsInf}, [](In a) { return is_real(a.scalar) ? equal(magnitude(a), a.constant(INFINITY)) : a.bits(0); }},
    {{OpAny}, any},
    {{OpAll}, all},
    {{OpLogicalAnd, OpBitwiseAnd}, Binary(operator&)},
    {{OpLogicalOr, OpBitwiseOr}, Binary(operator|)},
    {{OpBitwiseXor}, Binary(operator^)},
    {{OpLogicalNot, OpNot}, Unary(operator~)},
    {{OpShiftLeftLogical}, Binary(operator<<)},
    {{OpShiftRightArithmetic}, Binary(operator>>), OpShiftRightLogical},
    {{OpBitFieldSExtract}, field, OpBitFieldUExtract},
    {{OpQuantizeToF16}, [](In a) { return apply({"f162f"}, {apply({"f2f16"}, {a})}); }},
    {{OpVectorExtractDynamic}, pick},
    {{OpVectorInsertDynamic}, [](In vector, In element, In index) { return with_element(vector, index, element); }},
    {{OpBitReverse}, Spellings{.i32 = "ubit_reverse"}},
    {{OpBitCount}, Spellings{.i32 = "icbits"}}};

Number each_of(Numbers parts, auto operation) {
  for (Number& part : parts) part = operation(part);
  return joined(parts);
}

// A matrix is its columns.
Numbers transposed(const Numbers& matrix) {
  Numbers rows;
  for (size_t r = 0; r < matrix[0].size(); ++r) rows.push_back(each_of(matrix, [&](In column) { return column[r]; }));
  return rows;
}

// The sum of the columns, each times its weight.
Number combination(const Numbers& matrix, In weights) {
  Number sum = matrix[0] * weights[0];
  for (size_t c = 1; c < matrix.size(); ++c) sum = multiply_add(matrix[c], weights[c], sum);
  return sum;
}

// The first word of the part that literal indices name, and its length.
std::pair<size_t, size_t> locate(const Type* type, std::span<const uint32_t> indices) {
  size_t first = 0;
  for (const uint32_t index : indices) {
    const bool is_structure = type->is(OpTypeStruct);
    expect(index < (is_structure ? type->parts.size() : type->repeats() ? type->count : 0), "an index is out of range");
    for (size_t i = 0; is_structure && i < index; ++i) first += type->parts[i]->words;
    type = type->parts[is_structure ? index : 0];
    if (!is_structure) first += size_t{index} * type->words;
  }
  return {first, type->words};
}

std::optional<Number> on_numbers(Context& context, const Instruction& instruction) {
  const auto in = [&](size_t operand) { return context.number(instruction[operand]); };
  const auto matrix = [&](size_t operand) { return context.columns(instruction[operand]); };
  const auto result = [&] { return context.module.type(instruction.type).scalar.value_or(Scalar::u32); };
  Op op = instruction.op;
  if (context.dialect.direct3d && (op == OpSMod || op == OpFMod)) op = OpSRem;
  switch (op) {
    case OpBitFieldInsert:
      return unless_whole(in(3), apply({.i32 = "ubit_insert"}, {in(3), in(2), in(1), in(0)}), in(1));
    case OpConvertFToS: return converted(in(0), words_of(result()) == 1 ? Scalar::i32 : Scalar::i64);
    case OpConvertFToU: return converted(in(0), words_of(result()) == 1 ? Scalar::u32 : Scalar::u64);
    case OpConvertSToF:
    case OpSConvert: return converted(in(0).as_signed(), result());
    case OpConvertUToF:
    case OpUConvert: return converted(in(0).as_unsigned(), result());
    case OpFConvert: return converted(in(0), result());
    case OpTranspose: return joined(transposed(matrix(0)));
    case OpMatrixTimesVector: return combination(matrix(0), in(1));
    case OpVectorTimesMatrix: return each_of(matrix(1), [&](In column) { return dot(in(0), column); });
    case OpMatrixTimesMatrix: return each_of(matrix(1), [&](In column) { return combination(matrix(0), column); });
    case OpOuterProduct: return each_of(transposed({in(1)}), [&](In factor) { return in(0) * factor; });
    default: return context.evaluate(operation_formulas, op, instruction.operands);
  }
}

std::optional<Words> on_words(Context& context, const Instruction& instruction) {
  const auto value = [&](size_t operand) -> const Context::Value& { return context.value(instruction[operand]); };
  Words words;
  switch (instruction.op) {
    case OpUndef:
    case OpConstantNull:
    case OpConstantFalse: return Words(context.module.type(instruction.type).words, literal(0));
    case OpConstantTrue: return Words{literal(UINT32_MAX)};
    case OpConstant:
      for (const uint32_t bits : instruction.operands) words.push_back(literal(bits));
      return words;
    case OpBitcast:
    case OpCopyObject:
    case OpCopyLogical: return value(0).words;
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpCompositeConstruct:
      for (const Id part : instruction.operands) il::append(words, context.value(part).words);
      return words;
    case OpCompositeExtract: {
      const auto [first, count] = locate(value(0).type, instruction.from(1));
      return il::part(value(0).words, first, count);
    }
    case OpCompositeInsert: {
      const auto [first, count] = locate(value(1).type, instruction.from(2));
      expect(value(0).words.size() == count, "a value does not fit where it is inserted");
      words = value(1).words;
      std::ranges::copy(value(0).words, words.data() + first);
      return words;
    }
    case OpVectorShuffle: {
      const Number both = joined({context.number(instruction[0]), context.number(instruction[1])});
      for (const uint32_t index : instruction.from(2)) il::append(words, both[index == UINT32_MAX ? 0 : index].words);
      return words;
    }
    case OpSelect: {
      const Scalar scalar = value(1).type->scalar.value_or(Scalar::u32);
      return select(context.number(instruction[0]), {&context.out, scalar, value(1).words},
                    {&context.out, scalar, value(2).words})
          .words;
    }
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Words> emit_operation(Context& context, const Instruction& instruction) {
  const std::optional<Number> number = on_numbers(context, instruction);
  return number ? number->words : on_words(context, instruction);
}

}  // namespace vliw5::spirv
