// What LLVM's compute kernels expect beside their arguments (Mesa's evergreen_compute.c, and libclc).
#include <algorithm>

#include "sim/bind/binder.hpp"
#include "sim/opencl_c/signature.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::bind {

// The tables of __constant data follow the code, and a pointer to one is its offset there. LLVM reads through the
// code's fetch buffer only where it can tell which table is meant, and otherwise through that of global memory. So the
// tables lie at the same offsets in both, and the buffers above them.
void Binder::bind_constant_tables(size_t words) {
  if (program_.metadata.convention != isa::Convention::llvm || slots_.contains("uav0")) return;
  exec::Space& global = bindings_.spaces["uav0"];
  if (words == 0) return;
  const std::span code(program_.code);
  Slot& slot = slots_["tables"] = {Port{.name = "tables"}};
  slot.array = std::vector(code.end() - static_cast<ptrdiff_t>(words), code.end());
  global.parts = {{static_cast<uint32_t>(code.first(code.size() - words).size_bytes()), place(slot, 0)}};
  pointer_base_ = code.size_bytes() / page_bytes * page_bytes;  // No buffer lies in the first page.
}

// The launch's shape comes before the arguments. Its number of dimensions and its offset come after them.
void Binder::add_llvm_constants(std::vector<uint32_t>& buffer) const {
  uint32_t end = opencl_c::first_argument_offset;
  for (const isa::Argument& argument : program_.metadata.arguments)
    end = std::max(end, argument.offset_bytes + argument.size_bytes);
  buffer.resize(divide_up(end, isa::word_bytes));
  const auto& [grid, group] = bindings_.geometry;
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    buffer[axis] = divide_up(grid[axis], group[axis]);
    buffer[3 + axis] = grid[axis];
    buffer[6 + axis] = group[axis];
  }
  buffer.push_back(launch_.grid.size());
  buffer.insert(buffer.end(), launch_.global_offset.begin(), launch_.global_offset.end());
  buffer.resize(round_up(buffer.size(), isa::channels));
}

}  // namespace vliw5::bind
