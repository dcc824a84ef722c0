#pragma once

#include <string>
#include <string_view>

#include "isa/code.hpp"

// Where LLVM 19's code is wrong. These mend the code; the simulator runs what it is given.
namespace vliw5::opencl_c {

// The back end cannot test a float's class, which the optimiser makes of isnormal and of some comparisons. Returns the
// IR, which must be in scalars, with integer comparisons in their place.
std::string expand_class_tests(std::string_view ir);

// LLVM packs a write through the index register with later uses of the registers that it may hit, which then see the
// old value, as all slots read before any writes. Returns whether a bundle could be such a one.
bool may_miss_indexed_write(const isa::Code& code);

// LLVM lets a read through the index register share a read port with a plain read of the same register number. Chooses
// the bank swizzles of such bundles afresh.
void separate_read_ports(isa::Code& code, const isa::Target& target);

// Returns the IR with an empty instruction, which no bundle can span, after each store to private memory.
std::string fence_private_stores(std::string_view ir);

}  // namespace vliw5::opencl_c
