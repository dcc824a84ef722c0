#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/placement.hpp"
#include "isa/slots.hpp"

namespace vliw5::compiler::backend {

// What a node takes. Those before `transfer` are ALU work.
enum class Unit : uint8_t { any_slot, t_slot, pair, quad, transfer };
constexpr size_t alu_units = static_cast<size_t>(Unit::transfer);

struct Edge {
  uint32_t node;
  bool same_bundle;  // The successor only overwrites what this node reads, so they may share a bundle.
};

// One instruction, or the fetches of one clause.
struct Node {
  std::vector<uint32_t> instructions;  // Positions in the code.
  Unit unit = Unit::transfer;
  isa::SlotLoad load;
  bool stands_alone = false;
  ir::ChannelMask channel = 0;  // Of its result, if only one vector slot can write that.
  std::vector<Edge> successors;
  uint32_t predecessors = 0;
  std::vector<uint32_t> reads, writes;  // Versions.
  int path = 0;                         // Bundles from here to the end, by dependences alone.
  int packed_path = 0;                  // The same, in a schedule packed backwards from the end.

  bool is_alu() const { return unit != Unit::transfer; }
};

// What a value holds from one write to the next.
struct Version {
  ir::Value value;
  uint32_t readers = 0;  // One more if it outlives the block.
  bool is_live_in = false;
};

// The dependences within one block.
struct Graph {
  std::vector<Node> nodes;  // Every edge leads forward.
  std::vector<Version> versions;
  std::array<int, isa::channels> live_in{};
};

class GraphBuilder {
 public:
  // With `notes_channels`, a node says which channel its result must take.
  GraphBuilder(const ir::Function& function, const Placement& placement, const isa::Target& target,
               bool notes_channels);

  // Leaves out the block's last instruction, unless it has a predicate to compute.
  Graph build(const ir::Block& block, std::span<const ir::Value> live_out);

 private:
  struct Holder {
    uint32_t version = UINT32_MAX, writer = UINT32_MAX;
    std::vector<uint32_t> readers;
  };

  void link_values(Graph& graph, std::span<const ir::Value> live_out);

  const ir::Function& function_;
  const Placement& placement_;
  const isa::Target& target_;
  const bool notes_channels_;
  std::vector<Holder> holders_;  // Of each value; empty between blocks.
};

}  // namespace vliw5::compiler::backend
