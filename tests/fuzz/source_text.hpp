#pragma once

#include <string_view>

namespace vliw5::fuzz {

// What we read of CUDA, HLSL and GLSL before their compilers do. The first line is the build options.
bool feed_source_text(std::string_view input);

}  // namespace vliw5::fuzz
