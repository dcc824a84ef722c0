// R700's LDS serves the four lanes of a quad at once if they ask four different banks, or all the same entry. Any other
// read needs WATERFALL, which takes four times as long (R7 2.6.2 and 10.6).
#include <algorithm>
#include <optional>

#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;

// How an integer varies among the active lanes of a quad.
struct Divergence {
  enum Low : uint8_t { zero, same, distinct, unknown };
  Low low = unknown;  // Its two lowest bits, which pick the bank.
  bool same_high = false;

  bool is_uniform() const { return low <= same && same_high; }
};

constexpr Divergence uniform = {Divergence::same, true};

// Of a sum, a difference or an exclusive or, each of which only permutes the low bits if one side's are the same.
Divergence combined(Divergence a, Divergence b, bool carries) {
  const auto [steadier, other] = std::minmax(a.low, b.low);
  return {steadier <= Divergence::same ? other : Divergence::unknown, a.same_high && b.same_high && !carries};
}

class QuadAnalysis {
 public:
  explicit QuadAnalysis(Function& function)
      : function_(function),
        code_(function.code),
        defined_at_(definitions(function)),
        values_(function.value_count()) {}

  void run() {
    const Flow flow(code_);
    auto next = flow.constructs.begin();
    std::vector<uint32_t> loops;
    for (uint32_t i = 0; i < code_.size(); ++i) {
      const Instruction& instruction = code_[i];
      if (instruction.kind == Kind::input) learn_ids(instruction);
      if (instruction.kind == Kind::fetch) judge_read(instruction);
      if (instruction.is_pure_alu()) learn(instruction.results[0], result_of(instruction));
      if (instruction.kind == Kind::if_) ++next;
      if (instruction.kind == Kind::loop) {
        learn_counters(*next++);
        loops.push_back(i);
      } else if (instruction.kind == Kind::endloop) {
        forget(loops.back(), i);
        loops.pop_back();
      }
    }
  }

 private:
  void learn(Value id, Divergence divergence) {
    if (id != no_value) values_[id] = divergence;
  }

  Divergence of(Operand operand) const {
    if (operand.is_value()) return values_[operand.id];
    if (operand.is_literal() && operand.id % 4 == 0) return {Divergence::zero, true};
    return operand.is_literal() || operand.kind == Operand::Kind::constant ? uniform : Divergence{};
  }

  // A quad lies within one row of a group whose width is a multiple of 4.
  void learn_ids(const Instruction& input) {
    const auto& group = function_.metadata.group;
    for (size_t i = group && (*group)[0] % 4 == 0 ? 0 : isa::channels; i < input.results.size(); ++i)
      learn(input.results[i], i == 0 ? Divergence{Divergence::distinct, true} : uniform);
  }

  // Lanes go round a loop together, so adding the same to each keeps them as they were.
  void learn_counters(const Construct& loop) {
    const Instruction &head = code_[loop.begin], &tail = code_[loop.end];
    for (size_t column = 0; column < head.results.size() && loop.continues.empty(); ++column) {
      const Operand next = tail.arguments[column];
      if (!next.is_value()) continue;
      const Instruction& step = code_[defined_at_[next.id]];
      if (step.op == ADD_INT && step.sources[0] == value(head.results[column]) && step.sources[1].is_literal())
        learn(head.results[column], sum(of(head.arguments[column]), of(step.sources[1])));
    }
  }

  // Lanes leave a loop at different times.
  void forget(uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; ++i)
      for (const Value result : code_[i].results) learn(result, {});
  }

  static Divergence sum(Divergence a, Divergence b) {
    return combined(a, b, std::min(a.low, b.low) != Divergence::zero && std::max(a.low, b.low) != Divergence::same);
  }

  Divergence result_of(const Instruction& instruction) const {
    const std::vector<Operand>& sources = instruction.sources;
    const bool all_uniform = instruction.op != lane_number &&
                             std::ranges::all_of(sources, [&](Operand source) { return of(source).is_uniform(); });
    const Divergence a = of(sources[0]), b = of(sources.back());
    const std::optional<uint32_t> bits = sources.back().is_literal() ? std::optional(sources.back().id) : std::nullopt;
    switch (instruction.op) {
      case ADD_INT: return sum(a, b);
      case SUB_INT: return combined(a, b, b.low != Divergence::zero && !all_uniform);
      case XOR_INT: return combined(a, b, false);
      case OR_INT:
        if (a.low == Divergence::zero || b.low == Divergence::zero) return combined(a, b, false);
        break;
      case AND_INT:
        if (b.low == Divergence::zero) return {Divergence::zero, a.same_high && b.same_high};
        if (bits && *bits % 4 == 3) return {a.low, a.same_high || *bits == 3};
        break;
      case LSHL_INT:
        if (bits && *bits % 32 >= 2) return {Divergence::zero, all_uniform};
        break;
      case LSHR_INT:
        if (bits && *bits % 32 >= 2 && a.same_high) return uniform;
        break;
      case MULLO_INT:
        if (b.low == Divergence::zero) return {Divergence::zero, all_uniform};
        break;
      default: break;
    }
    return all_uniform ? uniform : Divergence{};
  }

  void judge_read(const Instruction& instruction) {
    isa::FetchInstruction& fetch = function_.transfers[instruction.transfer].fetch;
    if (fetch.op != isa::FetchOp::LDS_READ) return;
    const Divergence owner = of(instruction.sources[0]), place_in_bank = of(instruction.sources[1]);
    fetch.waterfall =
        owner.low != Divergence::distinct && !(owner.low <= Divergence::same && place_in_bank.is_uniform());
  }

  Function& function_;
  const std::vector<Instruction>& code_;
  const std::vector<uint32_t> defined_at_;
  std::vector<Divergence> values_;
};

}  // namespace

void drop_needless_waterfalls(Function& function, const isa::Target& target) {
  if (target.lds == isa::LdsKind::owned && function.metadata.lds_bytes > 0) QuadAnalysis(function).run();
}

}  // namespace vliw5::compiler::passes
