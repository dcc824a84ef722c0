#pragma once

#include <string>
#include <string_view>

// The back end is right only for values in whole, aligned registers.
//
// - Of loads that are not aligned, it splits only those whose type fits a register. Others, such as vload16's or a
//   packed struct's long, become dwords that ignore the address's low bits.
// - It moves vectors of bytes and shorts through private memory. Two such moves can tie its graph in a loop, and the
//   block's code is then dropped unannounced.
// - It stores a private byte or short by merging it into its dword, but takes two stores to one dword as independent,
//   so one can undo the other.
// - It reads a variable element of a two-element vector from the wrong registers.
namespace vliw5::opencl_c {

// Returns the IR with shifts and aligned pieces in place of those loads and stores, of casts of narrow vectors, and
// of variable indices into narrow or short ones. Stores that merge are volatile, which keeps them in order.
std::string repack(std::string_view ir);

// Whether the back end's own vectoriser could make narrow vectors of this IR.
bool has_narrow_accesses(std::string_view ir);

}  // namespace vliw5::opencl_c
