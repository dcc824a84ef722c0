#pragma once

#include <functional>

#include "frontend_il/write/writer.hpp"

namespace vliw5::il {

struct FlowBlock;

struct FlowLoop {
  const FlowBlock* top = nullptr;  // The only way in, and where each trip starts.
  const FlowLoop* outer = nullptr;
};

struct FlowBlock {
  struct Exit {
    const FlowBlock* to = nullptr;
    std::function<void()> set_phis = [] {};
  };

  const FlowLoop* loop = nullptr;  // The innermost that holds it.
  // Writes its code. If it has two exits, this gives the condition for the first.
  std::function<Words()> write = [] { return Words(); };
  std::vector<Exit> exits;  // Only a block outside every loop may have none.
};

// Writes the blocks that can be reached from `first` as IL's nested ifs and loops. The flow must be reducible.
void write_flow(Writer& out, const FlowBlock& first);

}  // namespace vliw5::il
