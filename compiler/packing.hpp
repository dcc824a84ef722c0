#pragma once

#include <cstdint>

namespace vliw5::compiler {

enum class Packing : uint8_t {
  full,
  none,         // One operation to a bundle, as a baseline.
  unoptimised,  // Likewise, in the source's order and with every variable's values, for the debugger.
};

}  // namespace vliw5::compiler
