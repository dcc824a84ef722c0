#include <unordered_set>

#include "compiler/ir/flow.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/replacements.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;

// In instructions. A float last needed further back is computed again, rather than kept in a register all that time.
constexpr size_t max_idle_distance = 400;

// Both the hash and the equality of pure instructions.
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

}  // namespace

void share_subexpressions(Function& function) {
  std::vector<Instruction>& code = function.code;
  std::unordered_set<Instruction*, Expression, Expression> available(code.size(), {function}, {function});
  std::vector<Instruction*> entered;
  std::vector<size_t> scopes;
  Replacements replacements(function.value_count());
  std::vector<size_t> last_needed(function.value_count());
  const auto is_stale = [&](const Instruction& earlier, size_t now) {
    const isa::AluOpInfo& op = info(earlier.op);
    return op.kind == isa::OpKind::fp32 && earlier.results[0] != no_value &&
           now - last_needed[earlier.results[0]] > max_idle_distance;
  };
  for (size_t i = 0; i < code.size(); ++i) {
    Instruction& instruction = code[i];
    replacements.apply(instruction);
    for (const Operand source : instruction.sources)
      if (source.is_value()) last_needed[source.id] = i;
    if (instruction.closes_scope()) {
      for (; entered.size() > scopes.back(); entered.pop_back()) available.erase(entered.back());
      scopes.pop_back();
    }
    if (instruction.opens_scope()) scopes.push_back(entered.size());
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
    instruction.kind = Kind::erased;
    for (size_t r = 0; r < instruction.results.size(); ++r) {
      Value& kept = (*earlier)->results[r];
      if (kept == no_value)
        kept = instruction.results[r];
      else
        replacements.set(instruction.results[r], value(kept));
    }
  }
  replacements.apply(function.debug_notes);
  remove_erased(code);
}

}  // namespace vliw5::compiler::passes
