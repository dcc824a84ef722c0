#include <algorithm>
#include <array>

#include "compiler/ir/shape.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;

// In slots. A branch costs two or three clause switches, of about ten bundles each, but it may skip its arm.
constexpr int max_speculated_slots = 60;
// Work before a jump would be repeated in every iteration that does not take it.
constexpr int max_slots_before_jump = 4;
constexpr int t_slot_weight = 3;  // In slots, since a bundle has only one.

class Converter {
 public:
  Converter(Function& function, const isa::Target& target) : function_(function), target_(target) {}

  void run() {
    code_.reserve(function_.code.size());
    for (Instruction& instruction : function_.code) {
      const Kind kind = instruction.kind;
      if (kind == Kind::if_) open_.push_back({code_.size()});
      if (kind == Kind::else_) open_.back().middle = code_.size();
      code_.push_back(std::move(instruction));
      if (kind != Kind::endif) continue;
      convert(open_.back().begin, open_.back().middle, code_.size() - 1);
      open_.pop_back();
    }
    function_.code = std::move(code_);
  }

 private:
  struct Open {
    size_t begin = 0, middle = 0;
  };

  // Whether [begin, end) is pure arithmetic that fits in what is left of the budget.
  bool spend(size_t begin, size_t end, int& slots) const {
    for (size_t i = begin; i < end && slots >= 0; ++i) {
      if (!code_[i].is_pure_alu()) return false;
      const bool needs_t = usable_slots(code_[i].op, target_.generation) == isa::t_slot_only;
      slots -= needs_t ? t_slot_weight : words(code_[i].op, target_.generation);
    }
    return slots >= 0;
  }

  bool is_short_jump(size_t begin, size_t end) const {
    int slots = max_slots_before_jump;
    return begin < end && code_[end - 1].is_jump() && spend(begin, end - 1, slots);
  }

  void convert(size_t begin, size_t middle, size_t end) {
    int slots = max_speculated_slots - static_cast<int>(code_[end].results.size());
    const bool empty = begin + 1 == middle && middle + 1 == end;
    if (empty || (spend(begin + 1, middle, slots) && spend(middle + 1, end, slots)))
      return select_results(begin, middle);
    if (is_short_jump(begin + 1, middle) && code_[middle - 1].always_jumps()) return jump_first(begin, middle, true);
    if (is_short_jump(middle + 1, end) && code_[end - 1].always_jumps()) jump_first(begin, middle, false);
  }

  // Removes the if's three marks, and gives them.
  std::array<Instruction, 3> take_marks(size_t begin, size_t middle) {
    std::array marks = {std::move(code_[begin]), std::move(code_[middle]), std::move(code_.back())};
    code_.pop_back();
    code_.erase(code_.begin() + static_cast<ptrdiff_t>(middle));
    code_.erase(code_.begin() + static_cast<ptrdiff_t>(begin));
    return marks;
  }

  void select_results(size_t begin, size_t middle) {
    const auto [branch, first, join] = take_marks(begin, middle);
    for (size_t i = 0; i < join.results.size(); ++i)
      code_.push_back({.op = CNDE_INT,
                       .line = join.line,
                       .results = {join.results[i]},
                       .sources = {branch.sources[0], join.arguments[i], first.arguments[i]}});
  }

  // The arm that jumps comes first, with its jump made conditional. The other arm then needs no branch.
  void jump_first(size_t begin, size_t middle, bool in_first_arm) {
    Instruction& jump = code_[(in_first_arm ? middle : code_.size() - 1) - 1];
    jump.op = in_first_arm ? PRED_SETE_INT : PRED_SETNE_INT;
    jump.sources = code_[begin].sources;
    const auto [branch, first, join] = take_marks(begin, middle);
    if (!in_first_arm)
      std::rotate(code_.begin() + static_cast<ptrdiff_t>(begin), code_.begin() + static_cast<ptrdiff_t>(middle - 1),
                  code_.end());
    for (size_t i = 0; i < join.results.size(); ++i) {
      const Operand argument = (in_first_arm ? join : first).arguments[i];
      code_.push_back(copy(join.results[i], argument.exists() ? argument : literal(0), join.line));
    }
  }

  Function& function_;
  const isa::Target& target_;
  std::vector<Instruction> code_;
  std::vector<Open> open_;
};

}  // namespace

void convert_ifs(Function& function, const isa::Target& target) { Converter(function, target).run(); }

}  // namespace vliw5::compiler::passes
