#include "frontend_llvm/input.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace vliw5::opencl_c {

bool names_cuda(std::string_view path) { return to_lower(path).ends_with(".cu"); }

std::string source_name(const Input& input) { return input.path.empty() ? "<source>" : input.path; }

std::string named_source(const Input& input) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string_view source = input.text;
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  std::string octal;
  for (const unsigned char byte : source_name(input)) octal += fmt::format("\\{:03o}", byte);
  return fmt::format("#line 1 \"{}\"\n{}", octal, source);
}

std::vector<std::string> own_folder(const Input& input) {
  const size_t slash = input.path.rfind('/');
  if (slash == std::string::npos) return {};
  return {fmt::format("-I{}{}", input.path.starts_with('/') ? "" : "./", input.path.substr(0, slash + 1))};
}

}  // namespace vliw5::opencl_c
