#pragma once

#include "frontend_spirv/module.hpp"

namespace vliw5::spirv {

enum class Packing : uint8_t {
  decorated,  // As the module says.
  tight,      // Direct3D's structured buffers, and shared memory: a number is aligned to its own size.
  constants,  // Direct3D's constant buffers: no vector crosses a register, and whatever is larger starts one.
  placed,     // The same, but packoffset has placed the outermost members.
  spread,     // Each vector starts a register.
};

// Where the parts of a type lie in one variable.
struct Layout {
  const Type* type = nullptr;
  uint32_t offset = 0;  // In bytes, from the start of the structure that it is a member of.
  uint32_t bytes = 0;   // To the end of its last word.
  uint32_t stride = 0;  // Between the elements of a vector, matrix or array.
  uint32_t alignment = 4;
  std::vector<Layout> parts;  // The members, or the one element. A number has none.

  // The byte at which each word of a value lies.
  std::vector<uint32_t> word_offsets() const;
};

Layout lay_out(const Module& module, const Type& type, Packing packing);

}  // namespace vliw5::spirv
