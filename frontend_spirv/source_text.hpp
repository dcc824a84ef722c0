#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend_spirv/module.hpp"

// Source text as glslang takes it. Every line keeps its number.
namespace vliw5::spirv {

struct HlslFunction {
  std::string name;
  std::string_view stage;  // If it were the entry point: "compute", "pixel", "vertex", "geometry" or "tessellation".
};

struct Hlsl {
  std::string text;
  Dialect dialect{.direct3d = true};
  std::vector<HlslFunction> functions;
};

// From text that is already preprocessed.
Hlsl read_hlsl(std::string_view text, std::string_view build_options);

// Raises a version that is too old for SPIR-V, and supplies what the newer ones dropped.
std::string modern_glsl(std::string_view text);

}  // namespace vliw5::spirv
