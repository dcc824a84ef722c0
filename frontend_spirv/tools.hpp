#pragma once

#include <string>
#include <string_view>

#include "frontend_spirv/compiler.hpp"

// Glslang and spirv-opt, as child processes. Each function throws InputError, with the tool's own words.
namespace vliw5::spirv {

// What glslang calls the text that it is given.
constexpr std::string_view glslang_main_file = "stdin";

// The stage is "comp" or "frag".
struct Language {
  bool hlsl = false;
  std::string stage = "comp";
};

std::string preprocess(const Input& input, std::string_view text, const Language& language);
std::string compile_to_spirv(const Input& input, std::string_view text, const Language& language,
                             const std::string& entry);

// Inlines every call, unrolls the loops that are short or ask for it, and turns variables into values.
std::string simplify(const Input& input, std::string_view module, bool validate);

}  // namespace vliw5::spirv
