#pragma once

#include <string>
#include <string_view>

#include "isa/code.hpp"

// Atomics on global memory, which LLVM gets wrong or cannot compile.
//
// It indexes the RAT by byte, where the index counts dwords. It has swapped the numbers of the forms with and without a
// result. And it has no code to get a result: a return slot in the operand's y, a WAIT_ACK, and an uncached fetch
// (ACCEG 3.1). So the IR gets stand-ins that the back end compiles to instructions of the same size, order and
// registers, and those are then changed in place.
namespace vliw5::opencl_c {

// Returns whether there were any.
bool stand_in_for_atomics(std::string& ir);

void mend_atomics(isa::Code& code, isa::Metadata& metadata);

}  // namespace vliw5::opencl_c
