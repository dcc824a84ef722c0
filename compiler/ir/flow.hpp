#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "compiler/ir/ir.hpp"

namespace vliw5::compiler::ir {

// The control instructions of one if or loop, as positions in the code.
struct Construct {
  uint32_t begin = 0, middle = 0, end = 0;  // `middle` is an if's else_.
  std::vector<uint32_t> breaks, continues;
};

// A run of instructions that ends with a control instruction.
struct Block {
  uint32_t begin = 0, end = 0;
  int loop_depth = 0;
  std::vector<uint32_t> predecessors;

  // A guess at how often it runs.
  double frequency() const { return 1 << 3 * std::min(loop_depth, 8); }
};

// The edges that meet at a loop, endif or endloop.
struct Join {
  uint32_t position = 0;
  std::vector<uint32_t> edges, unreachable_edges;
};

// The control flow of a function, as one lane sees it. Writes are masked, so that is all that liveness needs.
struct Flow {
  explicit Flow(const std::vector<Instruction>& code);

  std::vector<Construct> constructs;  // In the order of their beginnings.
  std::vector<Block> blocks;
  std::vector<Join> joins;
};

std::vector<Block> innermost_first(std::vector<Block> blocks);

// For each instruction, the innermost loop that it begins, ends or lies in, or null.
std::vector<const Construct*> innermost_loops(const std::vector<Instruction>& code, const Flow& flow);

// Removes each result of a join that is no_value, and the arguments that go with it.
void drop_unwanted_columns(std::vector<Instruction>& code, const Flow& flow);

// Instructions that are to go before each position.
using Insertions = std::map<uint32_t, std::vector<Instruction>>;
void insert(std::vector<Instruction>& code, const Insertions& insertions);

void remove_erased(std::vector<Instruction>& code);

// Sorts the instructions from `begin` on by their keys, one for each. Equal keys keep their order.
void reorder(std::vector<Instruction>& code, uint32_t begin, const std::vector<uint32_t>& keys);

// For each value, the position of the last instruction that defines it.
std::vector<uint32_t> definitions(const Function& function);
std::vector<uint32_t> use_counts(const Function& function);

}  // namespace vliw5::compiler::ir
