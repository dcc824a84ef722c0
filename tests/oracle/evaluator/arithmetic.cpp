#include "tests/oracle/evaluator/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace vliw5::oracle {
namespace {

using il::Opcode;
using il::Relop;

template <class Function>
Word on_floats(Function function, auto... words) {
  if (!(as_float(words) && ...)) return {};
  return function(double{*as_float(words)}...);
}

Word sum(Word a, Word b) {
  return on_floats([](double x, double y) { return from_float(x + y); }, a, b);
}

Word product(Word a, Word b, bool ieee = true) {
  return on_floats([=](double x, double y) { return from_float(!ieee && (x == 0 || y == 0) ? 0 : x * y); }, a, b);
}

Word negated(Word a) { return {a.bits ^ sign_bit, a.open}; }
Word absolute(Word a) { return {a.bits & ~sign_bit, a.open & ~sign_bit}; }

Word multiply_add(Word a, Word b, Word c, bool ieee, const Machine& machine) {
  if (!machine.cut_product) return sum(product(a, b, ieee), c);
  const auto cut = [&](double x, double y, double z) {
    if (!ieee && (x == 0 || y == 0)) return from_float(0 + z);
    return from_float(std::bit_cast<float>(arithmetic::muladd_cut_32(a.bits, b.bits, c.bits, {})));
  };
  return on_floats(cut, a, b, c);
}

Word fused(double a, double b, double c) {
  const auto bits = [](double value) { return from_float(value).bits; };
  return from_float(std::bit_cast<float>(arithmetic::fma_32(bits(a), bits(b), bits(c), {})));
}

double larger(double a, double b) { return std::isnan(a) || b > a || (a == b && std::signbit(a)) ? b : a; }
double smaller(double a, double b) { return -larger(-a, -b); }

Word signum(Word a) {
  return on_floats([](double x) { return from_float(x < 0 ? -1 : x == 0 ? 0 : 1); }, a);
}

Word saturated(Word a) {
  const auto clamp = [](double x) {
    if (x == 0 && std::signbit(x)) return Word{0, sign_bit};
    return from_float(x > 0 ? std::min(x, 1.0) : 0);
  };
  return on_floats(clamp, a);
}

// The example and the pseudo-code differ on NaNs, on the sign of zero and on denormals.
Word clamped(Word a, Word low, Word high) {
  const Word raised = choose(compare(Relop::lt, a, low), low, a);
  const auto by_example = [](double x, double y, double z) { return from_float(smaller(larger(x, y), z)); };
  return either(choose(compare(Relop::gt, raised, high), high, raised), on_floats(by_example, a, low, high));
}

// For a tiny negative number the formula gives 1, which the text rules out.
Word fraction(double x) {
  const Word result = from_float(x - std::floor(x));
  return result.bits == one_bits ? either(result, exactly(one_bits - 1)) : result;
}

Word to_integer(Word a, double low, double high) {
  return on_floats([=](double x) { return x > low && x < high ? exactly(static_cast<int64_t>(x)) : Word{}; }, a);
}

Word rounded(Word a, double (*round)(double)) {
  return on_floats([=](double x) { return from_float(round(x)); }, a);
}

// The specification does not say how this rounds.
Word to_half(double x) {
  const auto half = static_cast<_Float16>(x);
  return static_cast<double>(half) == x ? exactly(std::bit_cast<uint16_t>(half)) : Word{0, 0xFFFF};
}

std::optional<Word> compute_channel(const il::Instruction& instruction, Word a, Word b, Word c,
                                    const Machine& machine) {
  const bool ieee = instruction.has(il::option::ieee);
  switch (instruction.op) {
    case Opcode::mov: return a;
    case Opcode::abs: return absolute(a);
    case Opcode::add: return sum(a, b);
    case Opcode::sub: return sum(a, negated(b));
    case Opcode::mul: return product(a, b, ieee);
    case Opcode::mad: return multiply_add(a, b, c, ieee, machine);
    case Opcode::fma: return on_floats(fused, a, b, c);
    case Opcode::min: return on_floats([](double x, double y) { return from_float(smaller(x, y)); }, a, b);
    case Opcode::max: return on_floats([](double x, double y) { return from_float(larger(x, y)); }, a, b);
    case Opcode::clamp: return clamped(a, b, c);
    case Opcode::sgn: return signum(a);
    case Opcode::frc: return on_floats(fraction, a);
    case Opcode::rnd: return rounded(sum(a, from_float(0.5)), std::floor);
    case Opcode::round_nearest: return rounded(a, std::nearbyint);
    case Opcode::round_neginf: return rounded(a, std::floor);
    case Opcode::round_plusinf: return rounded(a, std::ceil);
    case Opcode::round_z: return rounded(a, std::trunc);
    case Opcode::eq: return compare(Relop::eq, a, b);
    case Opcode::ne: return compare(Relop::ne, a, b);
    case Opcode::lt: return compare(Relop::lt, a, b);
    case Opcode::ge: return compare(Relop::ge, a, b);
    case Opcode::set: return choose(compare(instruction.relop, a, b), exactly(one_bits), exactly(0));
    case Opcode::cmp: return choose(compare(instruction.relop, a, from_float(instruction.compare_value)), b, c);
    case Opcode::cmov_logical: return choose(a, b, c);
    case Opcode::ftoi: return to_integer(a, -0x1p31 - 1, 0x1p31);
    case Opcode::ftou: return to_integer(a, -1, 0x1p32);
    case Opcode::itof: return a.known() ? from_float(static_cast<int32_t>(a.bits)) : Word{};
    case Opcode::utof: return a.known() ? from_float(a.bits) : Word{};
    case Opcode::f2f16: return on_floats(to_half, a);
    case Opcode::f162f: return a.known() ? from_float(std::bit_cast<_Float16>(static_cast<uint16_t>(a.bits))) : Word{};
    default: return std::nullopt;
  }
}

// Which positions of its sources a channel of an approximate instruction reads, as a bit for each.
unsigned positions_read(const il::Instruction& instruction, size_t channel) {
  using enum Opcode;
  const auto among = [&](std::initializer_list<Opcode> ops) { return std::ranges::count(ops, instruction.op) != 0; };
  if (among({div, mod, lrp, pireduce, rcp_vec, rsq_vec, sqrt_vec, exp_vec, log_vec, sin_vec, cos_vec}))
    return 1U << channel;
  if (among({rcp, rsq, sqrt, exp, exn, log, ln, pow, sin, cos, tan, asin, acos, atan, expp, logp, sincos})) return 8;
  if (among({dp2, ddiv, drcp, drsq, dsqrt})) return 3;
  return among({dp3, crs}) ? 7 : 15;
}

Vector approximate(const il::Instruction& instruction, Sources sources, const Machine& machine) {
  const bool doubles = instruction.spelling->result_type() == 'd';
  std::vector<Bits> bits;
  unsigned open = 0;
  for (const Vector& source : sources) {
    bits.push_back({source[0].bits, source[1].bits, source[2].bits, source[3].bits});
    for (size_t c = 0; c < 4; ++c)
      if (doubles ? !as_double(source) : !as_float(source[c])) open |= 1U << c;
  }
  const Bits answer = machine.approximate(instruction, bits);
  Vector result{};
  for (size_t c = 0; c < 4; ++c) {
    if (open & positions_read(instruction, c)) continue;
    result[c] = doubles ? from_double(*as_double({exactly(answer[0]), exactly(answer[1])}))[c]
                        : from_float(std::bit_cast<float>(answer[c]));
  }
  // These two channels are copies, so nothing is flushed.
  if (instruction.op == Opcode::dst) result = {result[0], result[1], sources[0][2], sources[1][3]};
  return result;
}

Vector divided_by_position(Vector value, size_t position, const Machine& machine) {
  const il::Instruction divide{.spelling = il::find_spelling("div"),
                               .op = Opcode::div,
                               .options = il::option::zeroop,
                               .zeroop = il::ZeroOp::infinity};
  const Vector quotient = approximate(divide, std::array{value, splat(value[position])}, machine);
  std::copy_n(quotient.begin(), position, value.begin());
  return value;
}

Vector with_float_modifiers(Vector value, const il::Operand& operand, const Machine& machine) {
  for (Word& word : value) {
    if (operand.invert) word = sum(from_float(1), negated(word));
    if (operand.bias) word = sum(word, from_float(-0.5));
    if (operand.x2) word = product(word, from_float(2));
    if (operand.sign) word = signum(word);
  }
  if (operand.divide_by != 0) value = divided_by_position(value, operand.divide_by, machine);
  for (size_t c = 0; c < 4; ++c) {
    if (operand.abs) value[c] = absolute(value[c]);
    if (operand.neg >> c & 1) value[c] = negated(value[c]);
    if (operand.saturate) value[c] = saturated(value[c]);
  }
  return value;
}

}  // namespace

Word compare(Relop relop, Word a, Word b) {
  const auto holds = [relop](double x, double y) {
    const bool answers[] = {x == y, x != y, (x < y), x <= y, (x > y), x >= y};
    return truth(answers[static_cast<size_t>(relop)]);
  };
  return on_floats(holds, a, b);
}

Word is_nonzero(Word word) { return word.bits & ~word.open ? truth(true) : word.known() ? truth(false) : Word{}; }

Word choose(Word condition, Word if_nonzero, Word if_zero) {
  const Word nonzero = is_nonzero(condition);
  return !nonzero.known() ? either(if_nonzero, if_zero) : nonzero.bits ? if_nonzero : if_zero;
}

Vector compute(const il::Instruction& instruction, Sources sources, const Machine& machine) {
  if (const auto result = compute_integer(instruction.op, sources)) return *result;
  if (const auto result = compute_double(instruction.op, sources, machine.datapath)) return *result;
  Vector result;
  for (size_t c = 0; c < 4; ++c) {
    const auto source = [&](size_t i) { return i < sources.size() ? sources[i][c] : Word{}; };
    const auto word = compute_channel(instruction, source(0), source(1), source(2), machine);
    if (!word) return approximate(instruction, sources, machine);
    result[c] = *word;
  }
  return result;
}

Vector with_source_modifiers(Vector value, const il::Operand& operand, char type, const Machine& machine) {
  if (type == 'f' || type == 'b') return with_float_modifiers(value, operand, machine);
  if (type == 'd') {
    if (operand.abs) value[1] = absolute(value[1]);
    if (operand.neg & 2) value[1] = negated(value[1]);
    return value;
  }
  if (operand.abs || (type == 'l' && operand.neg != 0)) return {};
  for (size_t c = 0; c < 4; ++c)
    if (operand.neg >> c & 1) value[c] = value[c].known() ? exactly(0 - value[c].bits) : Word{};
  return value;
}

Vector with_result_modifiers(Vector value, const il::Instruction& instruction) {
  const double factor = std::ldexp(1, instruction.scale_log2);
  if (instruction.spelling->result_type() == 'd') {
    if (instruction.saturate) return {};
    if (factor == 1) return value;
    return as_double(value) ? from_double(*as_double(value) * factor) : Vector{};
  }
  for (Word& word : value) {
    if (factor != 1) word = product(word, from_float(factor));
    if (instruction.saturate) word = saturated(word);
  }
  return value;
}

}  // namespace vliw5::oracle
