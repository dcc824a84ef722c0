#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/array.hpp"

namespace vliw5::bind {

// What the name of an input or output means.
struct Port {
  enum class Kind : uint8_t { texture, pixel_output, constants, memory, uav, loop, boolean, gpr, argument };

  Kind kind{};
  std::string name;  // In its one spelling: "T0" and "t0" are "i0".
  int number = 0;
  std::vector<uint8_t> channels;  // Of a register.
  uint32_t level = 0;             // Of a texture's mipmaps, as in "i0.mip2".

  // Of plain numbers, and of an output that has no input.
  DType default_dtype() const;
};

// Takes an ending such as ".mip2" off a name, and gives its level, or else 0. Throws InputError.
uint32_t take_level(std::string_view& name);
std::string name_of_level(std::string_view texture, uint32_t level);

// Takes any letter case. Throws InputError.
Port parse_port(std::string_view name);

}  // namespace vliw5::bind
