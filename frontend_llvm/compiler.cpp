#include "frontend_llvm/compiler.hpp"

#include <fmt/format.h>

#include "frontend_il/ast.hpp"
#include "frontend_il/write/writer.hpp"
#include "frontend_llvm/cuda/clang.hpp"
#include "frontend_llvm/header_folder.hpp"
#include "frontend_llvm/options.hpp"
#include "frontend_llvm/toolchain.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/memo.hpp"
#include "support/text.hpp"

namespace vliw5::opencl_c {
namespace {

bool mentions(std::string_view text, std::string_view word) { return text.find(word) != text.npos; }
bool may_include(const Input& input) { return mentions(input.text, "include"); }

Finished run_clang(const Toolchain& tools, const Input& input, const Words& stage, std::string_view preamble = "") {
  // nvptx is only a stand-in, with 32-bit pointers and a build of libclc that has doubles.
  Words options = {"-target", "nvptx--", "-x", "cl", "-cl-std=CL1.2", "-fno-strict-aliasing"};
  options.push_back(fmt::format("-D__OPENCL_VERSION__={}", opencl_version(tools.target)));
  std::string enabled = "-cl-ext=-all";
  for (const std::string& extension : extensions(tools.target)) enabled += ",+" + extension;
  options.insert(options.end(), {"-Xclang", enabled});
  if (has_images(tools.target)) options.emplace_back("-D__IMAGE_SUPPORT__=1");
  if (tools.target.doubles) options.emplace_back("-Dcl_amd_fp64=1");
  // AMD's compiler took these on pointers too, where clang refuses them.
  if (!mentions(input.text, "image") && !mentions(input.options, "image") && !may_include(input))
    options.insert(options.end(), {"-D__read_only=", "-D__write_only="});
  std::optional<HeaderFolder> folder;
  if (!input.headers.empty()) options.push_back("-I" + folder.emplace().path());
  for (const Header& header : input.headers) folder->add(header.name, named_source({header.text, header.name}));
  for (std::string& option : own_folder(input)) options.push_back(std::move(option));
  for (std::string& option : compiler_options(input.options)) options.push_back(std::move(option));
  options.insert(options.end(), stage.begin(), stage.end());
  return tools.run_clang(options, std::string(preamble) + named_source(input));
}

// The text before any comment, and any directive but a pragma.
std::string_view unconditional_start(std::string_view text) {
  size_t end = text.find_first_of("#/");
  while (end != text.npos && text.substr(end).starts_with("#pragma")) end = text.find_first_of("#/", end + 1);
  return text.substr(0, end);
}

// To AMD's compiler, 0.5 was a float unless the program asked for doubles.
bool asks_for_doubles(const Toolchain& tools, const Input& input) {
  const auto asks = [](std::string_view text) { return mentions(text, "double") || mentions(text, "fp64"); };
  if (!asks(input.text) && !asks(input.options) && !may_include(input)) return false;
  if (asks(unconditional_start(input.text))) return true;
  const Finished expanded = run_clang(tools, input, {"-E", "-P"});
  // The program's own text follows the standard header, which ends by disabling every extension.
  const size_t header_end = expanded.output.find("#pragma OPENCL EXTENSION all");
  return asks(std::string_view(expanded.output).substr(header_end == std::string::npos ? 0 : header_end));
}

std::string bitcode_of(const Toolchain& tools, const Input& input, std::string& log) {
  Words stage = {"-c", "-emit-llvm", "-cl-kernel-arg-info", "-fdebug-compilation-dir=/"};
  if (!tools.target.doubles || !asks_for_doubles(tools, input)) stage.emplace_back("-cl-single-precision-constant");
  // Clang does not know AMD's name for doubles until it is declared.
  const char* preamble = tools.target.doubles ? "#pragma OPENCL EXTENSION cl_amd_fp64 : begin\n" : "";
  return output_of(run_clang(tools, input, stage, preamble), log);
}

Translation translate_parts(const Toolchain& tools, const Words& parts, const Input& input, std::string log) {
  Translation translation{.log = std::move(log)};
  const std::string all = output_of(tools.run_translator(parts, source_name(input), input.kernel), translation.log);
  for (const std::string_view text : split(all, "\f")) {
    const size_t name_end = text.find('\n');
    if (name_end != 0)
      translation.kernels.push_back({std::string(text.substr(0, name_end)), std::string(text.substr(name_end + 1))});
  }
  return translation;
}

Translation translate_cuda(const Toolchain& tools, const Input& input) {
  std::string log;
  const cuda::DeviceCode code = cuda::device_code_of(tools, input, log);
  const Words parts = {cuda::bitcode_of(tools, input, code, log)};
  Translation translation = translate_parts(tools, parts, input, std::move(log));
  if (translation.kernels.empty() && !code.template_name.empty())
    throw InputError(fmt::format("'{0}' is a template, so name an instance of it, as in --kernel '{0}<float, 256>'",
                                 code.template_name));
  return translation;
}

Toolchain required_tools(const isa::Target& target) {
  require_global_memory(target);
  Toolchain tools(target);
  if (const std::string missing = tools.missing(); !missing.empty()) throw InputError(missing);
  return tools;
}

}  // namespace

void require_global_memory(const isa::Target& target) {
  if (!target.global_buffer)
    throw InputError(fmt::format(
        "{} cannot write to global memory, which OpenCL C and CUDA need; try hd3870, hd4870 or hd5870", target.name));
}

bool compiler_found(const isa::Target& target) { return Toolchain(target).missing().empty(); }

Translation translate(const Input& input, const isa::Target& target) {
  const Toolchain tools = required_tools(target);
  const auto afresh = [&] {
    if (names_cuda(input.path)) return translate_cuda(tools, input);
    std::string log;
    const Words parts = {bitcode_of(tools, input, log)};
    return translate_parts(tools, parts, input, std::move(log));
  };
  if (may_include(input)) return afresh();
  static Memo<std::pair<Words, isa::Target>, Translation> translations;
  return translations.get(
      {{content_hash(input.text), input.path, input.options, input.kernel, tools.clang, tools.libclc}, target}, afresh);
}

std::string compile_part(const Input& input, const isa::Target& target, std::string& log) {
  return bitcode_of(required_tools(target), input, log);
}

Translation link_parts(const std::vector<std::string>& parts, const isa::Target& target) {
  return translate_parts(required_tools(target), parts, {}, "");
}

isa::Program compile(const IlKernel& kernel, const Input& input, const isa::Target& target, il::Options options) {
  const il::Origin origin{fmt::format("in kernel '{}': ", kernel.name), il::source_line_of_each(kernel.il)};
  options.source_name = source_name(input);
  options.origin = &origin;
  return il::compile(kernel.il, target, options);
}

std::vector<std::string> included_files(const Input& input, const isa::Target& target) {
  const Toolchain tools(target);
  if (!may_include(input) || !tools.missing().empty()) return {};
  const Finished listed =
      names_cuda(input.path) ? cuda::preprocess(tools, input, {"-H"}) : run_clang(tools, input, {"-E", "-H"});
  std::vector<std::string> files;
  for (const std::string_view line : split(listed.messages, "\n"))
    if (line.starts_with('.')) files.emplace_back(line.substr(line.find(' ') + 1));  // A dot for each level of nesting.
  return files;
}

}  // namespace vliw5::opencl_c
