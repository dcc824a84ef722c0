// IL 7.7 to 7.9 and 7.13: integers of 32 and 64 bits, bit fields and packed bytes.
#include "compiler/expand/divisions.hpp"
#include "compiler/expand/longs.hpp"
#include "frontend_il/lower/context.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using compiler::expand::divide;
using compiler::expand::Longs;
using ir::Builder;
using ir::literal;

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
    case idiv:
    case udiv: return divide(build, a, b, op == idiv).quotient;
    case imod:
    case umod: return divide(build, a, b, op == imod).remainder;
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
    case imul24:
      return build.has(MUL_INT24) ? build(MUL_INT24, {a, b}) : build(MULLO_INT, {signed_24(a), signed_24(b)});
    case imul24_high:
      return build.has(MULHI_INT24) ? build(MULHI_INT24, {a, b}) : build(MULHI_INT, {signed_24(a), signed_24(b)});
    case imad24:
      return build.has(MULADD_INT24) ? build(MULADD_INT24, {a, b, c})
                                     : build.multiply_add(signed_24(a), signed_24(b), c);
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

Vector across_channels(Builder& build, Opcode op, const Sources& sources) {
  using enum Opcode;
  Longs longs(build);
  const Pair a = pair(sources[0]), b = pair(sources[1]);
  switch (op) {
    case i64add: return broadcast(longs.add(a, b));
    case i64sub: return broadcast(longs.subtract(a, b));
    case i64mul: return broadcast(longs.multiply(a, b));
    case i64mul_high:
    case u64mul_high: return broadcast(longs.multiply_high(a, b, op == i64mul_high));
    case i64div:
    case u64div: return broadcast(divide(build, a, b, op == i64div).quotient);
    case i64mod:
    case u64mod: return broadcast(divide(build, a, b, op == i64mod).remainder);
    case i64negate: return broadcast(longs.negate(a));
    case i64shl: return broadcast(longs.shift(LSHL_INT, a, b.low));
    case i64shr: return broadcast(longs.shift(ASHR_INT, a, b.low));
    case u64shr: return broadcast(longs.shift(LSHR_INT, a, b.low));
    case i64min:
    case u64min: return broadcast(build.select(longs.less(a, b, op == i64min), a, b));
    case i64max:
    case u64max: return broadcast(build.select(longs.less(a, b, op == i64max), b, a));
    case i64eq: return broadcast(longs.equal(a, b));
    case i64ne: return broadcast(longs.differ(a, b));
    case i64lt:
    case u64lt: return broadcast(longs.less(a, b, op == i64lt));
    case i64ge:
    case u64ge: return broadcast(build(NOT_INT, {longs.less(a, b, op == i64ge)}));
    case sad4: {
      Scalar sum = sources[2][0];
      for (size_t c = 0; c < isa::channels; ++c) sum = build(SAD_ACCUM_UINT, {sources[0][c], sources[1][c], sum});
      return broadcast(sum);
    }
    default: return {};
  }
}

}  // namespace

bool lower_integer(Context& context, const Instruction& instruction, const Sources& sources) {
  if (instruction.results.empty()) return false;
  const Opcode op = instruction.op;
  const Vector result = across_channels(context.build, op, sources);
  if (!result[0].exists())
    return lower_by_channel(context, instruction, sources,
                            [&](const Vector& v) { return by_channel(context.build, op, v); });
  context.write_result(instruction, result);
  return true;
}

}  // namespace vliw5::il
