#pragma once

#include <llvm/IR/Function.h>

namespace vliw5::translator {

// What a loop computes from get_local_size or get_global_size stays in it, from the first of these to the second.
// Without `pins`, the first only takes out the library's marks.
void pin_sizes(llvm::Function& function, bool pins);
void unpin_sizes(llvm::Function& function);

// Adds up each index, scales it and adds the base at the access itself.
void sink_addresses(llvm::Function& function);

}  // namespace vliw5::translator
