#include <algorithm>
#include <map>
#include <span>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/flow.hpp"
#include "compiler/ir/words.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;
using Key = std::pair<Operand::Kind, uint32_t>;

constexpr size_t most_loaded = 24;    // For each block.
constexpr size_t always_fitting = 2;  // Literals, and constants, that any bundle has room for.
constexpr int fewest_reads = 4;       // Outside loops, where each move costs a slot.

// The constants and literals of a block that are worth a register.
std::map<Key, Operand> choose(const Function& function, const Block& block) {
  std::map<Key, int> reads;
  for (uint32_t i = block.begin; i < block.end; ++i)
    for (const Operand source : function.code[i].sources)
      if (function.code[i].kind == Kind::alu && !function.code[i].is_copy() && takes_a_port(source))
        ++reads[{source.kind, source.id}];
  std::vector<std::pair<Key, int>> by_reads(reads.begin(), reads.end());
  std::stable_sort(by_reads.begin(), by_reads.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::map<Key, Operand> chosen;
  std::map<Operand::Kind, size_t> seen;
  for (const auto& [key, count] : by_reads)
    if (++seen[key.first] > always_fitting && (block.loop_depth > 0 || count >= fewest_reads) &&
        chosen.size() < most_loaded)
      chosen[key] = {};
  return chosen;
}

}  // namespace

bool load_constants(Function& function, const isa::Target& target) {
  std::vector<Instruction> code;
  Builder build(function, code, target);
  for (const Block& block : Flow(function.code).blocks) {
    std::map<Key, Operand> loaded = choose(function, block);
    for (uint32_t i = block.begin; i < block.end; ++i) {
      Instruction& instruction = function.code[i];
      build.line = instruction.line;
      for (Operand& source : instruction.sources) {
        const auto found = loaded.find({source.kind, source.id});
        if (found == loaded.end() || instruction.kind != Kind::alu || instruction.is_copy()) continue;
        if (!found->second.exists()) found->second = build(isa::AluOp::MOV, {source.bare()});
        source = found->second.with_modifiers_of(source);
      }
      code.push_back(std::move(instruction));
    }
  }
  const bool any = code.size() != function.code.size();
  function.code = std::move(code);
  return any;
}

int preset_stored_constants(Function& function, int percent) {
  std::vector<Instruction>& code = function.code;
  const Flow flow(code);
  const std::vector<const Construct*> loops = innermost_loops(code, flow);
  const std::vector<uint32_t> defined_at = definitions(function);
  const auto loop_of = [&](Operand word) { return word.is_value() ? loops[defined_at[word.id]] : nullptr; };
  Insertions moves;
  int seen = 0, taken = 0;
  for (Instruction& store : code) {
    if (store.kind != Kind::transfer) continue;
    const std::span<Operand> data = std::span(store.sources).first(isa::channels);
    const auto mate = std::ranges::find_if(data, loop_of);
    for (size_t channel = 0; channel < data.size() && mate != data.end(); ++channel) {
      if (!data[channel].is_literal() || 100 * taken >= percent * ++seen) continue;
      ++taken;
      const Value preset = function.new_value(channel);
      moves[loop_of(*mate)->begin].push_back(copy(preset, std::exchange(data[channel], value(preset)), store.line));
    }
  }
  insert(code, moves);
  return taken;
}

}  // namespace vliw5::compiler::passes
