#include <algorithm>
#include <cmath>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/flow.hpp"
#include "compiler/passes/algebra.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/replacements.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using enum isa::AluOp;

constexpr int max_rounds = 4;

// One forward sweep. It runs before the fuse pass, so each branch still compares one integer with zero.
class Folder {
 public:
  Folder(Function& function, const isa::Target& target, Replacements& replacements)
      : function_(function), target_(target), replacements_(replacements), facts_(code_, function.value_count()) {
    code_.reserve(function.code.size());
  }

  void run() {
    for (Instruction& instruction : function_.code) {
      if (skips(instruction)) continue;
      replacements_.apply(instruction);
      if (instruction.is_control() ? keep_control(instruction) : keep(instruction)) {
        code_.push_back(std::move(instruction));
        facts_.learn();
      }
    }
    function_.code = std::move(code_);
  }

 private:
  struct Open {
    bool is_loop = false;
    std::optional<bool> taken;  // An if whose condition is known.
    bool end_reached = false;
    std::vector<Operand> arguments;  // Of the known arm.
  };

  bool skips(const Instruction& instruction) {
    if (reachable_ || instruction.kind == Kind::end) return false;
    const bool closes = instruction.kind == Kind::endif || instruction.kind == Kind::endloop;
    if (skipped_depth_ == 0 && (closes || instruction.kind == Kind::else_)) return false;
    skipped_depth_ += (instruction.kind == Kind::if_ || instruction.kind == Kind::loop) - closes;
    return true;
  }

  bool keep(Instruction& instruction) {
    switch (instruction.kind) {
      case Kind::input: learn_id_limits(instruction); return true;
      case Kind::fetch: return !read_through_kcache(instruction);
      case Kind::require:
        if (instruction.sources[0].is_literal(0)) replacements_.set(instruction.results[0], literal(0));
        return !instruction.sources[0].is_literal(0);
      default: break;
    }
    if (!instruction.is_pure_alu()) return true;
    if (instruction.op == FLT32_TO_FLT64) return !widen_literal(instruction);
    simplify(instruction, facts_, target_);
    if (!instruction.is_copy() || instruction.sources[0].kind == Operand::Kind::special) return true;
    replacements_.set(instruction.results[0], instruction.sources[0]);
    return false;
  }

  void learn_id_limits(const Instruction& input) {
    const isa::Metadata& metadata = function_.metadata;
    for (size_t axis = 0; axis < 3 && metadata.stage == isa::Stage::compute; ++axis)
      if (input.results[axis] != no_value)
        facts_.learn_limit(input.results[axis],
                           (metadata.group ? (*metadata.group)[axis] : isa::max_group_threads) - 1);
  }

  bool read_through_kcache(const Instruction& fetch) {
    const int buffer = function_.transfers[fetch.transfer].constant_buffer;
    const Operand index = fetch.sources[0];
    if (buffer < 0 || !index.is_literal() || index.id >= function_.transfers[fetch.transfer].constant_count)
      return false;
    for (uint32_t c = 0; c < fetch.results.size(); ++c)
      replacements_.set(fetch.results[c], constant(buffer, index.id, c));
    return true;
  }

  bool widen_literal(const Instruction& instruction) {
    const Operand source = instruction.sources[0];
    const auto number = std::bit_cast<float>(source.id);
    if (!source.is_literal() || (source.id << 1 != 0 && !std::isnormal(number))) return false;
    const Pair wide = double_literal(number);
    replacements_.set(instruction.results[0], wide.low);
    replacements_.set(instruction.results[1], wide.high);
    return true;
  }

  static std::optional<bool> known_predicate(const Instruction& branch) {
    if (!branch.uses_alu() || !branch.sources[0].is_literal()) return std::nullopt;
    return (branch.sources[0].id == 0) == (branch.op == PRED_SETE_INT);
  }

  bool keep_control(Instruction& instruction) {
    if (instruction.uses_alu()) instruction.sources[0] = facts_.as_condition(instruction.sources[0]);
    if (!reachable_) std::fill(instruction.arguments.begin(), instruction.arguments.end(), Operand{});
    switch (instruction.kind) {
      case Kind::if_:
        open_.push_back({.taken = known_predicate(instruction)});
        reachable_ = open_.back().taken.value_or(true);
        return !open_.back().taken;
      case Kind::else_:
        end_arm(instruction);
        reachable_ = !open_.back().taken.value_or(false);
        return !open_.back().taken;
      case Kind::endif: end_arm(instruction); return close(instruction);
      case Kind::loop: open_.push_back({.is_loop = true}); return true;
      case Kind::endloop: return close(instruction);
      case Kind::end: return true;
      default: return keep_jump(instruction);
    }
  }

  void end_arm(const Instruction& edge) {
    Open& open = open_.back();
    open.end_reached |= reachable_;
    if (open.taken && reachable_) open.arguments = edge.arguments;
  }

  bool close(const Instruction& join) {
    const Open open = std::move(open_.back());
    open_.pop_back();
    reachable_ = open.end_reached;
    for (size_t i = 0; i < open.arguments.size(); ++i) replacements_.set(join.results[i], open.arguments[i]);
    return !open.taken;
  }

  bool keep_jump(Instruction& jump) {
    if (const auto stays = known_predicate(jump)) {
      if (*stays) return false;
      jump.op = NOP;
      jump.sources.clear();
    }
    if (jump.kind == Kind::break_)
      std::find_if(open_.rbegin(), open_.rend(), [](const Open& open) { return open.is_loop; })->end_reached = true;
    reachable_ = !jump.always_jumps();
    return true;
  }

  Function& function_;
  const isa::Target& target_;
  Replacements& replacements_;
  std::vector<Instruction> code_;
  Facts facts_;
  std::vector<Open> open_;
  bool reachable_ = true;
  int skipped_depth_ = 0;
};

// What every edge passes to one result of a join, if that is a single thing beside the result itself.
std::optional<Operand> only_argument(const Function& function, const Join& join, size_t column,
                                     const Replacements& replacements) {
  const Operand itself = value(function.code[join.position].results[column]);
  Operand only;
  for (const uint32_t edge : join.edges) {
    const Operand argument = replacements.resolve(function.code[edge].arguments[column]);
    if (!argument.exists() || argument == itself || argument == only) continue;
    if (only.exists()) return std::nullopt;
    only = argument;
  }
  return only.exists() ? only : literal(0);
}

bool remove_trivial_joins(Function& function, Replacements& replacements) {
  const Flow flow(function.code);
  bool any = false;
  for (bool changed = true; changed; any |= changed) {
    changed = false;
    for (const Join& join : flow.joins) {
      std::vector<Value>& results = function.code[join.position].results;
      for (size_t column = 0; column < results.size(); ++column) {
        if (results[column] == no_value) continue;
        const auto only = only_argument(function, join, column, replacements);
        if (!only) continue;
        replacements.set(std::exchange(results[column], no_value), *only);
        changed = true;
      }
    }
  }
  drop_unwanted_columns(function.code, flow);
  return any;
}

// A loop whose only way out is a break at its very end runs once. Its joins have one edge each, so they are gone.
bool unwrap_single_trips(Function& function) {
  std::vector<Instruction>& code = function.code;
  bool any = false;
  for (const Construct& loop : Flow(code).constructs) {
    if (loop.breaks != std::vector{loop.end - 1} || !code[loop.end - 1].always_jumps() || !loop.continues.empty())
      continue;
    for (const uint32_t position : {loop.begin, loop.end - 1, loop.end}) code[position] = {.kind = Kind::erased};
    any = true;
  }
  remove_erased(code);
  return any;
}

}  // namespace

void fold(Function& function, const isa::Target& target) {
  Replacements replacements(function.value_count());
  remove_trivial_joins(function, replacements);
  for (int round = 1;; ++round) {
    Folder(function, target, replacements).run();
    replacements.apply(function.debug_notes);
    if (round == max_rounds) return;
    const bool removed = remove_trivial_joins(function, replacements);
    if (!unwrap_single_trips(function) && !removed) return;
  }
}

}  // namespace vliw5::compiler::passes
