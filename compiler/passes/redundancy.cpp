// Common subexpressions, dead code and loop invariants.
#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/replacements.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;

// Each hoisted value holds a register through the whole loop.
constexpr size_t max_hoisted_values = 48;
// In instructions. A float last needed further back is computed again, rather than kept in a register all that time.
constexpr size_t max_idle_distance = 400;

struct Expression {
  const Function& function;

  size_t operator()(const Instruction* instruction) const {
    uint64_t hash = static_cast<uint64_t>(instruction->op);
    if (instruction->kind == Kind::fetch) {
      const isa::FetchInstruction& fetch = function.transfers[instruction->transfer].fetch;
      hash = (fetch.resource * 65537U + fetch.offset_bytes) * 1031U + fetch.offset_half_texels[0] * 33 +
             fetch.offset_half_texels[1];
    }
    for (const Operand source : instruction->sources)
      hash = (hash ^ (uint64_t{source.id} << 8 | static_cast<uint64_t>(source.kind) << 1 | source.neg)) *
             0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
  }

  bool operator()(const Instruction* a, const Instruction* b) const {
    if (a->kind != b->kind || a->op != b->op || a->omod != b->omod || a->clamp != b->clamp || a->sources != b->sources)
      return false;
    return a->kind != Kind::fetch || function.transfers[a->transfer].fetch == function.transfers[b->transfer].fetch;
  }
};

void erase_marked(std::vector<Instruction>& code, const std::vector<bool>& marked) {
  size_t kept = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    if (marked[i]) continue;
    if (kept != i) code[kept] = std::move(code[i]);
    ++kept;
  }
  code.resize(kept);
}

class Marker {
 public:
  Marker(const Function& function, const Flow& flow)
      : wanted(function.value_count()),
        unneeded(function.code.size(), true),
        code_(function.code),
        definitions_(definitions(function)),
        join_at_(code_.size()),
        columns_(function.value_count()) {
    for (const Join& join : flow.joins) {
      join_at_[join.position] = &join;
      const std::vector<Value>& results = code_[join.position].results;
      for (uint32_t column = 0; column < results.size(); ++column) columns_[results[column]] = column;
    }
    for (uint32_t i = 0; i < code_.size(); ++i)
      if (code_[i].has_effect() || code_[i].kind == Kind::input) need(i);
    while (!work_.empty()) {
      const Value id = work_.back();
      work_.pop_back();
      if (const Join* join = join_at_[definitions_[id]])
        for (const uint32_t edge : join->edges) want(code_[edge].arguments[columns_[id]]);
      need(definitions_[id]);
    }
  }

  std::vector<bool> wanted, unneeded;

 private:
  void need(uint32_t position) {
    if (!unneeded[position]) return;
    unneeded[position] = false;
    for (const Operand source : code_[position].sources) want(source);
  }

  void want(Operand operand) {
    if (!operand.is_value() || wanted[operand.id]) return;
    wanted[operand.id] = true;
    work_.push_back(operand.id);
  }

  const std::vector<Instruction>& code_;
  const std::vector<uint32_t> definitions_;
  std::vector<const Join*> join_at_;
  std::vector<uint32_t> columns_;
  std::vector<Value> work_;
};

// The values that turn an index into an address: its scaling, the sums with the base and an offset, and the shift to
// dwords.
std::vector<bool> address_steps(const Function& function) {
  using enum isa::AluOp;
  std::vector<bool> steps(function.value_count());
  const auto mark = [&](Operand operand) {
    if (operand.is_value()) steps[operand.id] = true;
  };
  for (const Instruction& instruction : std::views::reverse(function.code)) {
    if (const Operand* address = address_of(instruction)) mark(*address);
    if (!instruction.is_pure_alu() || instruction.results[0] == no_value || !steps[instruction.results[0]]) continue;
    const isa::AluOp op = instruction.op;
    if (op == ADD_INT || op == LSHR_INT)
      std::ranges::for_each(instruction.sources, mark);
    else
      steps[instruction.results[0]] = op == LSHL_INT || op == MULADD_UINT24;
  }
  return steps;
}

}  // namespace

void share_subexpressions(Function& function) {
  std::vector<Instruction>& code = function.code;
  std::unordered_set<Instruction*, Expression, Expression> available(code.size(), {function}, {function});
  std::vector<Instruction*> entered;
  std::vector<size_t> scopes;
  std::vector<bool> redundant(code.size());
  Replacements replacements(function.value_count());
  std::vector<size_t> last_needed(function.value_count());
  const auto is_stale = [&](const Instruction& earlier, size_t now) {
    const isa::AluOpInfo& op = info(earlier.op);
    return op.kind == isa::OpKind::fp32 && earlier.results[0] != no_value &&
           now - last_needed[earlier.results[0]] > max_idle_distance;
  };
  for (size_t i = 0; i < code.size(); ++i) {
    Instruction& instruction = code[i];
    const Kind kind = instruction.kind;
    replacements.apply(instruction);
    for (const Operand source : instruction.sources)
      if (source.is_value()) last_needed[source.id] = i;
    if (kind == Kind::else_ || kind == Kind::endif || kind == Kind::endloop) {
      for (; entered.size() > scopes.back(); entered.pop_back()) available.erase(entered.back());
      scopes.pop_back();
    }
    if (kind == Kind::if_ || kind == Kind::else_ || kind == Kind::loop) scopes.push_back(entered.size());
    if (!instruction.is_pure()) continue;
    auto [earlier, is_new] = available.insert(&instruction);
    if (!is_new && is_stale(**earlier, i)) {
      available.erase(earlier);
      is_new = available.insert(&instruction).second;
    }
    for (const Value result : instruction.results)
      if (result != no_value) last_needed[result] = i;
    if (is_new) {
      entered.push_back(&instruction);
      continue;
    }
    redundant[i] = true;
    for (size_t r = 0; r < instruction.results.size(); ++r) {
      Value& kept = (*earlier)->results[r];
      if (kept == no_value)
        kept = instruction.results[r];
      else
        replacements.set(instruction.results[r], value(kept));
    }
  }
  replacements.apply(function.trail);
  erase_marked(code, redundant);
}

void remove_dead_code(Function& function) {
  const Flow flow(function.code);
  const Marker marker(function, flow);
  for (Instruction& instruction : function.code)
    for (Value& result : instruction.results)
      if (result != no_value && !marker.wanted[result]) result = no_value;
  drop_unwanted_columns(function.code, flow);
  erase_marked(function.code, marker.unneeded);
}

void hoist(Function& function) {
  // The open loops, each with its code so far; the first is the function itself.
  struct Level {
    std::vector<Instruction> code;
    size_t hoisted = 0;
  };
  std::vector<Level> levels(1);
  std::vector<size_t> level_of(function.value_count());
  const std::vector<bool> stays = function.amd_shapes ? address_steps(function) : std::vector<bool>(level_of.size());
  const auto must_stay = [&](const Instruction& instruction) {
    const Value result = instruction.results[0];
    return (result != no_value && stays[result]) || multiplies_by_a_size(function, instruction);
  };
  for (Instruction& instruction : function.code) {
    if (instruction.kind == Kind::loop) levels.emplace_back();
    size_t level = levels.size() - 1;
    if (instruction.is_pure_alu() && !must_stay(instruction)) {
      size_t deepest = 0;
      for (const Operand source : instruction.sources)
        if (source.is_value()) deepest = std::max(deepest, level_of[source.id]);
      for (; level > deepest && levels[level].hoisted < max_hoisted_values; --level)
        levels[level].hoisted += instruction.results.size();
    }
    for (const Value result : instruction.results)
      if (result != no_value) level_of[result] = level;
    const bool closes = instruction.kind == Kind::endloop;
    levels[level].code.push_back(std::move(instruction));
    if (!closes) continue;
    for (Instruction& inner : levels[level].code) {
      for (const Value result : inner.results)
        if (result != no_value) level_of[result] = level - 1;
      levels[level - 1].code.push_back(std::move(inner));
    }
    levels.pop_back();
  }
  function.code = std::move(levels[0].code);
}

}  // namespace vliw5::compiler::passes
