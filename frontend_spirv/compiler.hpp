#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend_il/compiler.hpp"

// HLSL, GLSL and SPIR-V to IL, by way of glslang and spirv-opt. Each function throws InputError.
namespace vliw5::spirv {

struct Input {
  std::string bytes;
  std::string path;     // Its suffix gives the language, and its folder is searched for includes.
  std::string options;  // -D, -U and -I.
  std::string entry;    // Empty: main or, in a file without one, every shader that can run.
};

bool names_shader(std::string_view path);
bool is_spirv(std::string_view bytes);

std::vector<il::Generated> translate(const Input& input, const isa::Target& target);

// The last step of that alone, for a module whose calls are inlined. It starts no other program.
std::vector<il::Generated> translate_module(const Input& input, const isa::Target& target);

// The other files that a translation reads.
std::vector<std::string> included_files(const Input& input);

}  // namespace vliw5::spirv
