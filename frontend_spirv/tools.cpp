#include "frontend_spirv/tools.hpp"

#include <fmt/format.h>

#include <charconv>

#include "frontend_spirv/module.hpp"
#include "support/build_options.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace vliw5::spirv {
namespace {

using Command = std::vector<std::string>;

constexpr std::chrono::seconds tool_limit{60};

Command tool(const Input& input, const std::string& name, std::string_view package) {
  const std::string path = find_program(name);
  if (path.empty())
    throw InputError({input.path}, fmt::format("{} was not found on the PATH; it is in the package {}", name, package));
  return {path};
}

Command glslang(const Input& input, const Language& language) {
  Command command = tool(input, "glslangValidator", "glslang-tools");
  command.insert(command.end(), {"--stdin", "-S", language.stage});
  if (language.hlsl) command.emplace_back("-D");
  const size_t slash = input.path.rfind('/');
  command.push_back("-I" + (slash == std::string::npos ? "." : input.path.substr(0, std::max<size_t>(slash, 1))));
  const KnownOptions known{"a shader's", {"-D", "-U", "-I"}, language.hlsl ? Command{"-Zpr", "-Zpc"} : Command{}};
  for (std::string option : in_context(input.path, [&] { return checked_options(input.options, known); })) {
    if (option.starts_with("-D") && option.find('=') == option.npos) option += "=1";  // As other compilers have it.
    if (!option.starts_with("-Z")) command.push_back(std::move(option));  // For those, the text gets a pragma.
  }
  return command;
}

// Glslang's errors read "ERROR: file:line: cause". Those after the first mostly follow from it.
[[noreturn]] void pass_on_error(const Input& input, const Finished& finished) {
  constexpr std::string_view mark = "ERROR: ";
  const std::string log = finished.messages + finished.output;
  for (std::string_view line : split(log, "\n")) {
    if (line.find(mark) == line.npos) continue;
    line.remove_prefix(line.find(mark) + mark.size());
    const size_t cause = std::min(line.find(": "), line.size()), colon = line.substr(0, cause).rfind(':');
    Location where{input.path};
    if (colon != line.npos && std::from_chars(&line[colon + 1], line.data() + cause, where.line).ec == std::errc()) {
      const std::string_view file = line.substr(0, colon);
      if (file != glslang_main_file && file != "0") where.file = file;
      line.remove_prefix(cause + (cause < line.size()));
    }
    const bool is_narrow = line.substr(0, line.find(" :")).find("16_t") != line.npos;  // Such as 'float16_t'.
    throw InputError(where,
                     fmt::format("{}{}", trim(line), is_narrow ? "; these chips have no 16-bit arithmetic" : ""));
  }
  throw InputError({input.path}, fmt::format("glslang failed ({}): {}", finished.failure, trim(log.substr(0, 1000))));
}

Finished run_glslang(const Input& input, const Command& command, std::string_view text) {
  Finished finished = run_program(command, text, tool_limit);
  if (!finished.failure.empty()) pass_on_error(input, finished);
  return finished;
}

// It then turns variables into values, and leaves the arithmetic of floats as it is written.
std::string optimise(const Input& input, std::string_view module, Command options) {
  options.insert(options.begin(), {tool(input, "spirv-opt", "spirv-tools")[0], "-", "-o", "-", "--preserve-bindings"});
  for (int round = 0; round < 2; ++round)
    options.insert(options.end(), {"--scalar-replacement=256", "--convert-local-access-chains", "--ssa-rewrite",
                                   "--ccp", "--eliminate-dead-branches", "--eliminate-dead-code-aggressive"});
  options.insert(options.end(), {"--merge-blocks", "--local-redundancy-elimination"});
  Finished finished = run_program(options, module, tool_limit);
  if (finished.failure.empty()) return std::move(finished.output);
  const std::string cause(trim(finished.messages.substr(0, 1000)));
  throw InputError({input.path},
                   fmt::format("spirv-opt refuses the SPIR-V: {}", cause.empty() ? finished.failure : cause));
}

}  // namespace

std::string preprocess(const Input& input, std::string_view text, const Language& language) {
  Command command = glslang(input, language);
  command.emplace_back("-E");
  return run_glslang(input, command, text).output;
}

std::string compile_to_spirv(const Input& input, std::string_view text, const Language& language,
                             const std::string& entry) {
  Command command = glslang(input, language);
  command.insert(command.end(), {"-V", "-Od", "-g", "--auto-map-bindings", "--auto-map-locations", "-o", result_file});
  // Vulkan 1.1 has wave intrinsics, which are then refused by name. -R allows uniforms outside blocks.
  command.insert(command.end(), {"--target-env", "vulkan1.1"});
  if (language.hlsl && text.find("tex2D") != text.npos) command.emplace_back("--hlsl-dx9-compatible");
  if (language.hlsl)
    command.insert(command.end(), {"-e", entry});
  else
    command.emplace_back("-R");
  Finished finished = run_glslang(input, command, text);
  if (const size_t gap = finished.output.find("Missing functionality"); gap != std::string::npos)
    throw InputError({input.path},
                     fmt::format("glslang cannot compile it: {}", trim(finished.output.substr(gap, 1000))));
  return std::move(finished.result);
}

std::string simplify(const Input& input, std::string_view module, bool validate) {
  constexpr int deepest_nest = 4;
  std::string simple =
      optimise(input, module,
               {validate ? "--skip-block-layout" : "--skip-validation", "--flatten-decorations", "--freeze-spec-const",
                "--fold-spec-const-op-composite", "--eliminate-dead-branches", "--merge-return",
                "--inline-entry-points-exhaustive", "--eliminate-dead-functions", "--private-to-local"});
  for (int round = 0; round < deepest_nest; ++round) {
    const std::string marked = in_context(input.path, [&] { return Module(simple, "").with_loops_to_unroll(); });
    if (marked.empty()) break;
    simple = optimise(input, marked, {"--skip-validation", "--loop-unroll"});
    if (simple.size() == marked.size()) break;
  }
  return simple;
}

}  // namespace vliw5::spirv
