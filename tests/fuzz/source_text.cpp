#include "tests/fuzz/source_text.hpp"

#include <algorithm>

#include "frontend_llvm/cuda/device_code.hpp"
#include "frontend_llvm/options.hpp"
#include "frontend_spirv/source_text.hpp"
#include "tests/fuzz/findings.hpp"

namespace vliw5::fuzz {

bool feed_source_text(std::string_view input) {
  const std::string options(input.substr(0, input.find('\n')));
  accepts([&] { opencl_c::compiler_options(options); });
  accepts([&] { opencl_c::cuda_options(options); });
  accepts([&] { opencl_c::asks_for_library(options); });
  accepts([&] { spirv::modern_glsl(input); });
  accepts([&] { cuda::device_code(input, input.size() % 2 ? "" : "sum<float>"); });
  return accepts([&] {
    const std::string text = spirv::read_hlsl(input, options.starts_with('-') ? options : "").text;
    require(std::ranges::count(text, '\n') >= std::ranges::count(input, '\n'), "HLSL loses no line");
  });
}

}  // namespace vliw5::fuzz
