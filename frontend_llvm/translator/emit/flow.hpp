#pragma once

#include <functional>

#include "frontend_llvm/translator/emit/context.hpp"

namespace vliw5::translator {

// Writes the kernel's blocks as IL's nested ifs and loops, and calls `emit` for each instruction that is not a phi.
// The flow must be reducible.
void emit_flow(Context& context, const std::function<void(const llvm::Instruction&)>& emit);

}  // namespace vliw5::translator
