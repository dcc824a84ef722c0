#pragma once

#include <set>
#include <string>
#include <string_view>

// What glslang does not know of HLSL and GLSL as people wrote them for these chips.
namespace vliw5::spirv {

// What the source says and glslang's SPIR-V does not.
struct Dialect {
  // HLSL lays out its buffers by Direct3D's rules, and its remainders have the dividend's sign.
  bool direct3d = false;
  std::set<std::string> placed_buffers;   // The constant buffers that use packoffset.
  std::set<std::string> untyped_buffers;  // The byte-address buffers.
};

// GLSL's old built-in variables are declared under their names with this before them.
constexpr std::string_view old_built_in_prefix = "vliw5_";

}  // namespace vliw5::spirv
