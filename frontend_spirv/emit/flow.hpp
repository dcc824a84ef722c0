#pragma once

#include "frontend_spirv/emit/context.hpp"

namespace vliw5::spirv {

// Writes the function's blocks as IL's ifs, loops and switches.
void emit_flow(Context& context);

}  // namespace vliw5::spirv
