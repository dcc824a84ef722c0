#include "frontend_llvm/cuda/clang.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontend_llvm/options.hpp"
#include "support/build_options.hpp"
#include "support/embedded.hpp"
#include "support/text.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> cuda_headers();
}

namespace vliw5::cuda {
namespace {

using opencl_c::Words;

// The host is only a stand-in too. Device code takes from it the sizes of pointers and the alignment of doubles.
Finished run_clang(const opencl_c::Toolchain& tools, const Words& stage, std::string_view source) {
  Words options = option_words(
      "-x cuda -target i386-linux-gnu -malign-double -std=c++17 -nogpuinc -nostdlibinc --cuda-device-only "
      "-ffreestanding -fno-strict-aliasing -Wno-reserved-user-defined-literal");
  options.insert(options.end(), stage.begin(), stage.end());
  return tools.run_clang(options, source);
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view quoted_part(std::string_view line) {
  const size_t start = line.find('"') + 1;
  return line.substr(start, line.find('"', start) - start);
}

// Of CUDA's toolkit or C's library, whose part for kernels our headers replace.
bool is_standard(std::string_view name) {
  constexpr std::string_view starts[] = {"cuda", "cutil", "device_", "helper_", "vector_", "std", "math", "string.h"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

// The preprocessor has kept each #include, and marks the start of each file that it found.
std::string with_missing_headers_as_errors(std::string_view preprocessed) {
  const std::vector<std::string_view> lines = split(preprocessed, "\n");
  std::set<std::string_view> found;
  for (const std::string_view line : lines)
    if (line.starts_with("# 1 \"")) found.insert(file_name(quoted_part(line)));
  std::string text;
  for (const std::string_view line : lines) {
    if (!line.ends_with("/* clang -E -dI */")) {
      text += line;
    } else if (line.starts_with("#include \"")) {
      const std::string_view path = quoted_part(line);
      if (!found.contains(file_name(path)) && !is_standard(path))
        text += fmt::format("#error \"{}\" was not found", path);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

Finished preprocess(const opencl_c::Toolchain& tools, const opencl_c::Input& input, const Words& more_options) {
  // -MG lets it go on without a header, and -fms-extensions expands the macros in #pragma unroll.
  Words options = {"-E", "-dI", "-MD", "-MF", "/dev/null", "-Xclang", "-MG", "-fms-extensions"};
  for (const char* name : {"stddef.h", "stdint.h", "limits.h", "float.h"})
    options.insert(options.end(), {"-include", name});
  for (const Words& more : {opencl_c::own_folder(input), opencl_c::cuda_options(input.options), more_options})
    options.insert(options.end(), more.begin(), more.end());
  std::string source;
  for (const EmbeddedFile& header : cuda_headers())
    source += opencl_c::named_source({std::string(header.text), fmt::format("<vliw5>/{}", header.name)});
  return run_clang(tools, options, source + opencl_c::named_source(input));
}

DeviceCode device_code_of(const opencl_c::Toolchain& tools, const opencl_c::Input& input, std::string& log) {
  return device_code(with_missing_headers_as_errors(opencl_c::output_of(preprocess(tools, input), log)), input.kernel);
}

std::string bitcode_of(const opencl_c::Toolchain& tools, const opencl_c::Input& input, const DeviceCode& code,
                       std::string& log) {
  // The types of a kernel's parameters are only in the full debugging information.
  Words options = option_words(
      "-S -emit-llvm -g -fdebug-compilation-dir=/ -fno-discard-value-names -Wno-register -Wno-c++11-narrowing "
      "-Xclang -emit-llvm-bc -Xclang -debug-info-kind=standalone -Xclang -fcuda-allow-variadic-functions");
  if (!tools.target.doubles) options.insert(options.end(), {"-Xclang", "-cl-single-precision-constant"});
  for (const char* space : {"global", "device", "host", "shared", "constant"})
    options.push_back(fmt::format("-D__{0}__=__attribute__(({0}))", space));
  for (std::string& option : opencl_c::cuda_options(input.options))
    if (!option.starts_with("-D")) options.push_back(std::move(option));
  return opencl_c::output_of(run_clang(tools, options, code.text), log);
}

}  // namespace vliw5::cuda
