#include "compiler/ir/flow.hpp"

#include <numeric>

namespace vliw5::compiler::ir {

// False just after a break or continue that every lane takes.
static bool falls_into(const std::vector<Instruction>& code, size_t position) {
  return position == 0 || !code[position - 1].always_jumps();
}

Flow::Flow(const std::vector<Instruction>& code) {
  std::vector<size_t> open, loops;
  std::vector<uint32_t> block_of(code.size());  // Of control instructions.
  uint32_t begin = 0;
  for (uint32_t i = 0; i < code.size(); ++i) {
    if (!code[i].is_control()) continue;
    block_of[i] = static_cast<uint32_t>(blocks.size());
    blocks.push_back({begin, i + 1, static_cast<int>(loops.size())});
    begin = i + 1;
    switch (code[i].kind) {
      case Kind::loop: loops.push_back(constructs.size()); [[fallthrough]];
      case Kind::if_:
        open.push_back(constructs.size());
        constructs.push_back({i});
        break;
      case Kind::else_: constructs[open.back()].middle = i; break;
      case Kind::endloop: loops.pop_back(); [[fallthrough]];
      case Kind::endif:
        constructs[open.back()].end = i;
        open.pop_back();
        break;
      case Kind::break_: constructs[loops.back()].breaks.push_back(i); break;
      case Kind::continue_: constructs[loops.back()].continues.push_back(i); break;
      default: break;
    }
  }

  const auto link = [&](uint32_t from, uint32_t after) {
    blocks[block_of[after] + 1].predecessors.push_back(block_of[from]);
  };
  const auto join = [&](uint32_t position, const std::vector<uint32_t>& edges) {
    Join& added = joins.emplace_back(Join{position});
    for (const uint32_t edge : edges) (falls_into(code, edge) ? added.edges : added.unreachable_edges).push_back(edge);
    for (const uint32_t edge : added.edges) link(edge, position);
  };
  for (const Construct& construct : constructs) {
    if (code[construct.begin].kind == Kind::if_) {
      link(construct.begin, construct.begin);
      link(construct.begin, construct.middle);
      join(construct.end, {construct.middle, construct.end});
      continue;
    }
    std::vector<uint32_t> entries = {construct.begin, construct.end};
    entries.insert(entries.end(), construct.continues.begin(), construct.continues.end());
    join(construct.begin, entries);
    join(construct.end, construct.breaks);
    for (const auto* jumps : {&construct.breaks, &construct.continues})
      for (const uint32_t jump : *jumps)
        if (!code[jump].always_jumps()) link(jump, jump);
  }
}

std::vector<Block> innermost_first(std::vector<Block> blocks) {
  std::ranges::stable_sort(blocks, std::greater(), &Block::loop_depth);
  return blocks;
}

std::vector<const Construct*> innermost_loops(const std::vector<Instruction>& code, const Flow& flow) {
  std::vector<const Construct*> loops(code.size());
  for (const Construct& construct : flow.constructs)
    if (code[construct.begin].kind == Kind::loop)
      std::fill(&loops[construct.begin], &loops[construct.end + 1], &construct);
  return loops;
}

void drop_unwanted_columns(std::vector<Instruction>& code, const Flow& flow) {
  for (const Join& join : flow.joins) {
    std::vector<Value>& results = code[join.position].results;
    for (const uint32_t edge : join.edges) {
      std::vector<Operand>& arguments = code[edge].arguments;
      size_t kept = 0;
      for (size_t column = 0; column < results.size(); ++column)
        if (results[column] != no_value) arguments[kept++] = arguments[column];
      arguments.resize(kept);
    }
    std::erase(results, no_value);
    for (const uint32_t edge : join.unreachable_edges) code[edge].arguments.assign(results.size(), {});
  }
}

void insert(std::vector<Instruction>& code, const Insertions& insertions) {
  std::vector<Instruction> longer;
  longer.reserve(code.size());
  for (uint32_t i = 0; i < code.size(); ++i) {
    if (const auto added = insertions.find(i); added != insertions.end())
      longer.insert(longer.end(), added->second.begin(), added->second.end());
    longer.push_back(std::move(code[i]));
  }
  code = std::move(longer);
}

void remove_erased(std::vector<Instruction>& code) {
  std::erase_if(code, [](const Instruction& instruction) { return instruction.kind == Kind::erased; });
}

void reorder(std::vector<Instruction>& code, uint32_t begin, const std::vector<uint32_t>& keys) {
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return keys[i]; });
  std::vector<Instruction> sorted;
  sorted.reserve(order.size());
  for (const uint32_t i : order) sorted.push_back(std::move(code[begin + i]));
  std::ranges::move(sorted, code.begin() + begin);
}

std::vector<uint32_t> definitions(const Function& function) {
  std::vector<uint32_t> positions(function.value_count());
  for (uint32_t i = 0; i < function.code.size(); ++i)
    for (const Value result : function.code[i].results)
      if (result != no_value) positions[result] = i;
  return positions;
}

std::vector<uint32_t> use_counts(const Function& function) {
  std::vector<uint32_t> counts(function.value_count());
  for (const Instruction& instruction : function.code)
    for_each_operand(instruction, [&](Operand operand) {
      if (operand.is_value()) ++counts[operand.id];
    });
  return counts;
}

}  // namespace vliw5::compiler::ir
