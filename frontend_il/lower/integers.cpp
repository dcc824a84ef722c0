// IL 7.7 to 7.9 and 7.13: integers of 32 and 64 bits, bit fields and packed bytes.
#include "frontend_il/lower/context.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using ir::Builder;
using ir::literal;

// Quotient and remainder.
Pair divide(Builder& build, Scalar a, Scalar b) {
  const ir::Instruction& division = build.add({.kind = ir::Kind::divide, .sources = {a, b}}, 2);
  return {ir::value(division.results[0]), ir::value(division.results[1])};
}

// As in C: the quotient is truncated, and the remainder has the dividend's sign.
Scalar divide_signed(Builder& build, Scalar a, Scalar b, bool remainder) {
  const auto size = [&](Scalar x) { return build(MAX_INT, {x, build.negate(x)}); };
  const Pair sizes = divide(build, size(a), size(b));
  const Scalar result = remainder ? sizes.high : sizes.low;
  return build(CNDGE_INT, {remainder ? a : build(XOR_INT, {a, b}), result, build.negate(result)});
}

Scalar by_channel(Builder& build, Opcode op, const Vector& sources) {
  using enum Opcode;
  const auto [a, b, c, d] = sources;
  const auto signed_24 = [&](Scalar x) { return build(BFE_INT, {x, literal(0), literal(24)}); };
  switch (op) {
    case iadd: return build(ADD_INT, {a, b});
    case inegate: return build.negate(a);
    case imul:
    case umul: return build(MULLO_INT, {a, b});
    case imul_high: return build(MULHI_INT, {a, b});
    case umul_high: return build(MULHI_UINT, {a, b});
    case imad:
    case umad: return build.multiply_add(a, b, c);
    case udiv: return divide(build, a, b).low;
    case umod: return divide(build, a, b).high;
    case idiv:
    case imod: return divide_signed(build, a, b, op == imod);
    case imin: return build(MIN_INT, {a, b});
    case imax: return build(MAX_INT, {a, b});
    case umin: return build(MIN_UINT, {a, b});
    case umax: return build(MAX_UINT, {a, b});
    case iand: return build(AND_INT, {a, b});
    case ior: return build(OR_INT, {a, b});
    case ixor: return build(XOR_INT, {a, b});
    case inot: return build(NOT_INT, {a});
    case ishl: return build.shift(LSHL_INT, a, b);
    case ishr: return build.shift(ASHR_INT, a, b);
    case ushr: return build.shift(LSHR_INT, a, b);
    case ieq: return build(SETE_INT, {a, b});
    case ine: return build(SETNE_INT, {a, b});
    case ilt: return build(SETGT_INT, {b, a});
    case ige: return build(SETGE_INT, {a, b});
    case ult: return build(SETGT_UINT, {b, a});
    case uge: return build(SETGE_UINT, {a, b});
    case icarry: return build(ADDC_UINT, {a, b});
    case iborrow: return build(SUBB_UINT, {a, b});
    case umul24: return build(MUL_UINT24, {a, b});
    case umul24_high: return build(MULHI_UINT24, {a, b});
    case umad24: return build(MULADD_UINT24, {a, b, c});
    case imul24: return build(MULLO_INT, {signed_24(a), signed_24(b)});
    case imul24_high: return build(MULHI_INT, {signed_24(a), signed_24(b)});
    case imad24: return build.multiply_add(signed_24(a), signed_24(b), c);
    case ibit_extract: return build(BFE_INT, {c, b, a});
    case ubit_extract: return build(BFE_UINT, {c, b, a});
    case ubit_insert: return build(BFI_INT, {build(BFM_INT, {a, b}), build.shift(LSHL_INT, c, b), d});
    case ubit_reverse: return build(BFREV_INT, {a});
    case bfi: return build(BFI_INT, {a, b, c});
    case bfm: return build(BFM_INT, {a, b});
    case icbits: return build(BCNT_INT, {a});
    case ffb_lo: return build(FFBL_INT, {a});
    case ffb_hi: return build(FFBH_UINT, {a});
    case ffb_shi: return build(FFBH_INT, {a});
    case bitalign: return build(BIT_ALIGN_INT, {a, b, c});
    case bytealign: return build(BYTE_ALIGN_INT, {a, b, c});
    case sad: return build(SAD_ACCUM_UINT, {a, b, c});
    case sadhi: return build(SAD_ACCUM_HI_UINT, {a, b, c});
    case u4lerp: return build(LERP_UINT, {a, b, c});
    case unpack0: return build(UBYTE0_FLT, {a});
    case unpack1: return build(UBYTE1_FLT, {a});
    case unpack2: return build(UBYTE2_FLT, {a});
    case unpack3: return build(UBYTE3_FLT, {a});
    default: return {};
  }
}

Pair add_64(Builder& build, Pair a, Pair b) {
  return {build(ADD_INT, {a.low, b.low}),
          build(ADD_INT, {build(ADD_INT, {a.high, b.high}), build(ADDC_UINT, {a.low, b.low})})};
}

Pair subtract_64(Builder& build, Pair a, Pair b) {
  return {build(SUB_INT, {a.low, b.low}),
          build(SUB_INT, {build(SUB_INT, {a.high, b.high}), build(SUBB_UINT, {a.low, b.low})})};
}

Pair multiply_64(Builder& build, Pair a, Pair b) {
  const Scalar carried = build(MULHI_UINT, {a.low, b.low});
  return {build(MULLO_INT, {a.low, b.low}),
          build.multiply_add(a.high, b.low, build.multiply_add(a.low, b.high, carried))};
}

Pair shift_64(Builder& build, isa::AluOp op, Pair a, Scalar count) {
  const Scalar whole_word = build(AND_INT, {count, literal(32)});
  if (op == LSHL_INT) {
    // In two steps, so that a count of 0 carries nothing.
    const Scalar carried = build.shift(LSHR_INT, build(LSHR_INT, {a.low, literal(1)}), build(NOT_INT, {count}));
    const Scalar low = build.shift(op, a.low, count);
    return build.select(whole_word, Pair{literal(0), low},
                        {low, build(OR_INT, {build.shift(op, a.high, count), carried})});
  }
  const Scalar high = build.shift(op, a.high, count),
               fill = op == ASHR_INT ? build(op, {a.high, literal(31)}) : literal(0);
  return build.select(whole_word, Pair{high, fill}, {build(BIT_ALIGN_INT, {a.high, a.low, count}), high});
}

Scalar less_64(Builder& build, Pair a, Pair b, bool is_signed) {
  return build.select(build(SETE_INT, {a.high, b.high}), build(SETGT_UINT, {b.low, a.low}),
                      build(is_signed ? SETGT_INT : SETGT_UINT, {b.high, a.high}));
}

Vector across_channels(Builder& build, Opcode op, const Sources& sources) {
  using enum Opcode;
  const Pair a = pair(sources[0]), b = pair(sources[1]);
  switch (op) {
    case i64add: return broadcast(add_64(build, a, b));
    case i64sub: return broadcast(subtract_64(build, a, b));
    case i64mul: return broadcast(multiply_64(build, a, b));
    case i64negate: return broadcast(negate_64(build, a));
    case i64shl: return broadcast(shift_64(build, LSHL_INT, a, b.low));
    case i64shr: return broadcast(shift_64(build, ASHR_INT, a, b.low));
    case u64shr: return broadcast(shift_64(build, LSHR_INT, a, b.low));
    case i64min:
    case u64min: return broadcast(build.select(less_64(build, a, b, op == i64min), a, b));
    case i64max:
    case u64max: return broadcast(build.select(less_64(build, a, b, op == i64max), b, a));
    case i64eq: return broadcast(build(AND_INT, {build(SETE_INT, {a.low, b.low}), build(SETE_INT, {a.high, b.high})}));
    case i64ne: return broadcast(build(OR_INT, {build(SETNE_INT, {a.low, b.low}), build(SETNE_INT, {a.high, b.high})}));
    case i64lt:
    case u64lt: return broadcast(less_64(build, a, b, op == i64lt));
    case i64ge:
    case u64ge: return broadcast(build(NOT_INT, {less_64(build, a, b, op == i64ge)}));
    case sad4: {
      Scalar sum = sources[2][0];
      for (size_t c = 0; c < isa::channels; ++c) sum = build(SAD_ACCUM_UINT, {sources[0][c], sources[1][c], sum});
      return broadcast(sum);
    }
    default: return {};
  }
}

}  // namespace

Pair negate_64(Builder& build, Pair a) { return subtract_64(build, {literal(0), literal(0)}, a); }

bool lower_integer(Context& context, const Instruction& instruction, const Sources& sources) {
  using enum Opcode;
  if (instruction.results.empty()) return false;
  const Opcode op = instruction.op;
  const Vector result = across_channels(context.build, op, sources);
  if (!result[0].exists())
    return lower_by_channel(context, instruction, sources, [&](const Vector& v) {
      context.divisions += op == udiv || op == umod || op == idiv || op == imod;
      return by_channel(context.build, op, v);
    });
  context.write_result(instruction, result);
  return true;
}

}  // namespace vliw5::il
