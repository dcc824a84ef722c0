#include "compiler/passes/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;

uint32_t truth(bool holds) { return holds ? all_ones : 0; }

std::optional<uint32_t> evaluate_integers(isa::AluOp op, uint32_t a, uint32_t b) {
  const auto sa = static_cast<int32_t>(a), sb = static_cast<int32_t>(b);
  switch (op) {
    case ADD_INT: return a + b;
    case SUB_INT: return a - b;
    case AND_INT: return a & b;
    case OR_INT: return a | b;
    case XOR_INT: return a ^ b;
    case NOT_INT: return ~a;
    case MIN_INT: return std::min(sa, sb);
    case MAX_INT: return std::max(sa, sb);
    case MIN_UINT: return std::min(a, b);
    case MAX_UINT: return std::max(a, b);
    case LSHL_INT: return a << (b & 31);
    case LSHR_INT: return a >> (b & 31);
    case ASHR_INT: return sa >> (b & 31);
    case MULLO_INT: return a * b;
    case MULHI_INT: return static_cast<uint32_t>(int64_t{sa} * sb >> 32);
    case MULHI_UINT: return static_cast<uint32_t>(uint64_t{a} * b >> 32);
    case MUL_UINT24: return (a & 0xFFFFFF) * (b & 0xFFFFFF);
    case ADDC_UINT: return a + b < a;
    case SUBB_UINT: return b > a;
    case BFM_INT: return ((1U << (a & 31)) - 1) << (b & 31);
    case SETE_INT: return truth(a == b);
    case SETNE_INT: return truth(a != b);
    case SETGT_INT: return truth(sa > sb);
    case SETGE_INT: return truth(sa >= sb);
    case SETGT_UINT: return truth(a > b);
    case SETGE_UINT: return truth(a >= b);
    case INT_TO_FLT:
      return sa >= -(1 << 24) && sa <= 1 << 24 ? std::optional(real(static_cast<float>(sa)).id) : std::nullopt;
    case UINT_TO_FLT: return a <= 1U << 24 ? std::optional(real(static_cast<float>(a)).id) : std::nullopt;
    default: return std::nullopt;
  }
}

// Far from overflow and from denormals, where no chip or host mode makes a difference.
bool is_mid_range(uint32_t bits) {
  const uint32_t exponent = bits >> 23 & 0xFF;
  return bits << 1 == 0 || (exponent > 127 - 60 && exponent < 127 + 60);
}

// Multiply-adds and transcendentals are never evaluated: their rounding is the chip's.
std::optional<uint32_t> evaluate_floats(isa::AluOp op, float a, float b) {
  const auto bits = [](float number) { return real(number).id; };
  switch (op) {
    case ADD: return bits(a + b);
    case MUL: return a == 0 || b == 0 ? 0 : bits(a * b);
    case MUL_IEEE: return bits(a * b);
    case FLOOR: return bits(std::floor(a));
    case CEIL: return bits(std::ceil(a));
    case TRUNC: return bits(std::trunc(a));
    case MAX_DX10: return a == b ? bits(a) & bits(b) : bits(std::max(a, b));
    case MIN_DX10: return a == b ? bits(a) | bits(b) : bits(std::min(a, b));
    case SETE_DX10: return truth(a == b);
    case SETNE_DX10: return truth(a != b);
    case SETGT_DX10: return truth(a > b);
    case SETGE_DX10: return truth(a >= b);
    case FLT_TO_INT: return std::abs(a) < 0x1p31F ? std::optional<uint32_t>(static_cast<int32_t>(a)) : std::nullopt;
    case FLT_TO_UINT: return a >= 0 && a < 0x1p32F ? std::optional(static_cast<uint32_t>(a)) : std::nullopt;
    default: return std::nullopt;
  }
}

// The result of an op on literals, where every chip gives the same one.
std::optional<uint32_t> evaluate(isa::AluOp op, const std::vector<Operand>& sources) {
  if (sources.size() > 2 || !sources[0].is_literal() || !sources.back().is_literal()) return std::nullopt;
  const uint32_t a = sources[0].id, b = sources.back().id;
  if (info(op).source_types[0] == isa::ValueType::i32) return evaluate_integers(op, a, b);
  return is_mid_range(a) && is_mid_range(b) ? evaluate_floats(op, std::bit_cast<float>(a), std::bit_cast<float>(b))
                                            : std::nullopt;
}

// A NaN's payload can depend on the order of a double's sources, so those stay as written.
bool commutes(isa::AluOp op) {
  constexpr isa::AluOp ops[] = {ADD,      MUL,       MUL_IEEE,  ADD_INT,    AND_INT,   OR_INT,
                                XOR_INT,  MULLO_INT, MIN_INT,   MAX_INT,    MIN_UINT,  MAX_UINT,
                                SETE_INT, SETNE_INT, SETE_DX10, SETNE_DX10, MULHI_UINT};
  return std::find(std::begin(ops), std::end(ops), op) != std::end(ops);
}

// Each rule returns whether it rewrote the instruction.
class Simplifier {
 public:
  Simplifier(Instruction& instruction, const Facts& facts, const isa::Target& target)
      : instruction_(instruction), facts_(facts), target_(target) {}

  bool step() {
    std::vector<Operand>& sources = instruction_.sources;
    if (const auto bits = evaluate(instruction_.op, sources)) return become(literal(*bits));
    // Literals go second, and values in a fixed order, so that equal expressions look alike.
    const auto rank = [](Operand operand) { return std::pair(operand.kind, operand.id); };
    if (commutes(instruction_.op) &&
        (sources[0].is_literal() || (!sources[1].is_literal() && rank(sources[1]) < rank(sources[0]))))
      std::swap(sources[0], sources[1]);
    const Operand a = sources[0], b = sources[std::min<size_t>(1, sources.size() - 1)], c = sources.back();
    switch (instruction_.op) {
      case ADD_INT: return add(a, b);
      case SUB_INT: return subtract(a, b);
      case MULLO_INT: return multiply(a, b);
      case AND_INT: return conjoin(a, b);
      case OR_INT:
        if (b.is_literal(0) || a == b) return become(a);
        return b.is_literal(all_ones) ? become(b) : b.is_literal(sign_bit) && become(-a.magnitude());
      case XOR_INT:
        if (b.is_literal(0) || b.is_literal(sign_bit)) return become(b.id ? -a : a);
        return b.is_literal(all_ones) ? become(NOT_INT, {a}) : a == b && become(literal(0));
      case NOT_INT: return invert(a);
      case BIT_ALIGN_INT: return align(a, b, c);
      case BFE_UINT: return b.is_literal(0) && c.is_literal() && become(AND_INT, {a, literal((1U << c.id % 32) - 1)});
      case ADDC_UINT: return uint64_t{facts_.limit(a)} + facts_.limit(b) <= all_ones && become(literal(0));
      case SUBB_UINT: return b.is_literal(0) && become(b);
      case MULHI_UINT: return uint64_t{facts_.limit(a)} * facts_.limit(b) <= all_ones && become(literal(0));
      case LSHL_INT:
      case LSHR_INT:
      case ASHR_INT: return shift(a, b);
      case MIN_UINT: return (a == b || (b.is_literal() && facts_.limit(a) <= b.id)) && become(a);
      case MIN_INT:
      case MAX_INT:
      case MAX_UINT: return a == b && become(a);
      case SETE_INT:
      case SETNE_INT: return test_equality(a, b);
      case SETGT_INT:
        return b.is_literal(0) && is_non_negative(a) ? become(SETNE_INT, {a, b})
                                                     : a.is_literal(0) && is_non_negative(b) && become(a);
      case CNDE_INT: return select(a, b, c);
      case CNDGE_INT: return is_non_negative(a) ? become(b) : a.is_literal() && become(c);
      case CNDE:
      case CNDGT:
      case CNDGE: return select_by_float(a, b, c);
      case MUL_IEEE: return b.magnitude() == real(1) && is_rounded(a) && become(b == real(1) ? a : -a);
      default: return false;
    }
  }

 private:
  bool become(isa::AluOp op, std::initializer_list<Operand> sources) {
    instruction_.op = op;
    instruction_.sources = sources;
    return true;
  }
  bool become(Operand same) { return become(MOV, {same}); }

  bool is_non_negative(Operand a) const { return facts_.limit(a) < sign_bit; }

  // Whether it comes from float arithmetic, and so is no denormal.
  bool is_rounded(Operand a) const {
    const Instruction* definition = facts_.definition(a.bare());
    return definition && info(definition->op).flops > 0 && info(definition->op).result == isa::ValueType::f32;
  }

  std::optional<Operand> negated(Operand a) const {
    const Instruction* difference = facts_.definition(a, SUB_INT);
    return difference && difference->sources[0].is_literal(0) ? std::optional(difference->sources[1]) : std::nullopt;
  }

  bool add(Operand a, Operand b) {
    if (b.is_literal(0)) return become(a);
    if (const auto subtrahend = negated(b)) return become(SUB_INT, {a, *subtrahend});
    if (const auto subtrahend = negated(a)) return become(SUB_INT, {b, *subtrahend});
    const Instruction* inner = b.is_literal() ? facts_.with_literal(a, ADD_INT) : nullptr;
    return inner && become(ADD_INT, {inner->sources[0], literal(inner->sources[1].id + b.id)});
  }

  bool subtract(Operand a, Operand b) {
    if (a == b) return become(literal(0));
    if (b.is_literal()) return become(ADD_INT, {a, literal(0 - b.id)});
    const auto addend = negated(b);
    return addend && become(ADD_INT, {a, *addend});
  }

  // A 32-bit multiply can only go in slot t.
  bool multiply(Operand a, Operand b) {
    if (b.is_literal(0)) return become(b);
    if (b.is_literal(all_ones)) return become(SUB_INT, {literal(0), a});
    if (b.is_literal() && std::has_single_bit(b.id)) return become(LSHL_INT, {a, literal(std::countr_zero(b.id))});
    return facts_.fits_24_bits(a) && facts_.fits_24_bits(b) && isa::available(MUL_UINT24, target_) &&
           become(MUL_UINT24, {a, b});
  }

  bool conjoin(Operand a, Operand b) {
    if (a == b) return become(a);
    if (!b.is_literal()) return false;
    const uint32_t possible = facts_.limit(a) == 0 ? 0 : all_ones >> std::countl_zero(facts_.limit(a));
    if ((possible & b.id) == 0) return become(literal(0));
    if ((possible & b.id) == possible) return become(a);
    return b.id == ~sign_bit && become(a.magnitude());
  }

  bool invert(Operand a) {
    const Instruction* inner = facts_.definition(a);
    if (!inner) return false;
    if (inner->op == NOT_INT) return become(inner->sources[0]);
    const Comparison* comparison = find_comparison(inner->op);
    if (!comparison || comparison->opposite == NOP || inner->sources.size() != 2) return false;
    return become(comparison->opposite, {inner->sources[comparison->swaps], inner->sources[!comparison->swaps]});
  }

  bool shift(Operand a, Operand count) {
    if (a.is_literal(0)) return become(a);
    const Instruction* masked = target_.wrap_shifts ? facts_.with_literal(count, AND_INT) : nullptr;
    if (masked && masked->sources[1].id % 32 == 31) return become(instruction_.op, {a, masked->sources[0]});
    if (!count.is_literal()) return false;
    if (count.id % 32 == 0) return become(a);
    const isa::AluOp op = instruction_.op;
    if (const Instruction* inner = facts_.with_literal(a, op); inner && inner->sources[1].id % 32 + count.id % 32 < 32)
      return become(op, {inner->sources[0], literal(inner->sources[1].id % 32 + count.id % 32)});
    // On R6xx a shift can only go in slot t.
    return op == LSHL_INT && count.id == 1 && slots(op, target_.generation) == isa::t_slot_only &&
           become(ADD_INT, {a, a});
  }

  // It takes five bits of the count, which not every chip's shifts do.
  bool align(Operand high, Operand low, Operand count) {
    if (count.is_literal(0)) return become(low);
    return high.is_literal(0) && (target_.wrap_shifts || facts_.limit(count) < 32) && become(LSHR_INT, {low, count});
  }

  // A flag, or the number of a branch target: one of two literals.
  struct Choice {
    Operand condition;
    uint32_t if_zero, otherwise;
  };

  std::optional<Choice> choice_of(Operand a) const {
    if (const Instruction* masked = facts_.with_literal(a, AND_INT); masked && facts_.is_boolean(masked->sources[0]))
      return Choice{masked->sources[0], 0, masked->sources[1].id};
    const Instruction* select = facts_.definition(a, CNDE_INT);
    if (!select || !select->sources[1].is_literal() || !select->sources[2].is_literal()) return std::nullopt;
    return Choice{select->sources[0], select->sources[1].id, select->sources[2].id};
  }

  bool test_equality(Operand a, Operand b) {
    const bool equal = instruction_.op == SETE_INT;
    if (a == b) return become(literal(truth(equal)));
    if (!b.is_literal()) return false;
    if (b.id == 0 && facts_.as_condition(a) != a) return become(instruction_.op, {facts_.as_condition(a), b});
    if (const std::optional<Choice> choice = choice_of(a)) {
      const bool if_zero = (choice->if_zero == b.id) == equal, otherwise = (choice->otherwise == b.id) == equal;
      if (if_zero == otherwise) return become(literal(truth(if_zero)));
      return become(if_zero ? SETE_INT : SETNE_INT, {choice->condition, literal(0)});
    }
    if (!facts_.is_boolean(a)) return false;
    if (b.id != 0 && b.id != all_ones) return become(literal(truth(!equal)));
    return equal == (b.id != 0) ? become(a) : become(NOT_INT, {a});
  }

  bool select(Operand condition, Operand if_zero, Operand otherwise) {
    if (condition.is_literal() || if_zero == otherwise) return become(condition.is_literal(0) ? if_zero : otherwise);
    if (facts_.is_boolean(condition) && if_zero.is_literal(0)) return become(AND_INT, {condition, otherwise});
    if (const Operand plain = facts_.as_condition(condition); plain != condition)
      return become(CNDE_INT, {plain, if_zero, otherwise});
    const Instruction* test = facts_.definition(condition);
    if (!test) return false;
    const Operand a = test->sources[0], b = test->sources.back();
    if (test->op == NOT_INT && facts_.is_boolean(a)) return become(CNDE_INT, {a, otherwise, if_zero});
    // The selects compare with zero themselves.
    const Operand yes = otherwise, no = if_zero;
    if (b.is_literal(0) && test->sources.size() == 2) {
      switch (test->op) {
        case SETE_INT: return become(CNDE_INT, {a, yes, no});
        case SETGT_INT: return become(CNDGT_INT, {a, yes, no});
        case SETGE_INT: return become(CNDGE_INT, {a, yes, no});
        case SETE_DX10: return become(CNDE, {a, yes, no});
        case SETNE_DX10: return become(CNDE, {a, no, yes});
        case SETGT_DX10: return become(CNDGT, {a, yes, no});
        case SETGE_DX10: return become(CNDGE, {a, yes, no});
        default: return false;
      }
    }
    if (!a.is_literal(0)) return false;
    switch (test->op) {
      case SETGT_INT: return become(CNDGE_INT, {b, no, yes});
      case SETGE_INT: return become(CNDGT_INT, {b, no, yes});
      case SETGT_DX10: return become(CNDGT, {-b, yes, no});
      case SETGE_DX10: return become(CNDGE, {-b, yes, no});
      default: return false;
    }
  }

  bool select_by_float(Operand condition, Operand yes, Operand no) {
    if (yes == no) return become(yes);
    if (!condition.is_literal() || !is_mid_range(condition.id)) return false;
    const float number = std::bit_cast<float>(condition.id);
    return become((number == 0 ? instruction_.op != CNDGT : number > 0 && instruction_.op != CNDE) ? yes : no);
  }

  Instruction& instruction_;
  const Facts& facts_;
  const isa::Target& target_;
};

}  // namespace

void simplify(Instruction& instruction, const Facts& facts, const isa::Target& target) {
  if (instruction.has_output_modifier()) return;
  Simplifier simplifier(instruction, facts, target);
  while (instruction.op != MOV && simplifier.step()) {
  }
}

}  // namespace vliw5::compiler::passes
