#pragma once

#include <string>

#include "frontend_spirv/emit/context.hpp"

namespace vliw5::spirv {

// Gives each variable its memory, its names and its first value.
void make_variables(Context& context);

// A texture, a sampler or the two in one. In images.cpp.
Memory& add_handle(Context& context, const Type& type, const std::string& name);

std::string type_name(Scalar scalar);  // As NumPy's.

}  // namespace vliw5::spirv
