#include "sim/opencl_c/compiler.hpp"

#include <fmt/core.h>

#include "sim/memo.hpp"
#include "sim/opencl_c/back_end.hpp"
#include "sim/opencl_c/ir_text.hpp"
#include "sim/opencl_c/options.hpp"
#include "sim/opencl_c/signature.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vliw5::opencl_c {
namespace {

// What OpenCL 1.1 has and libclc lacks for this target, images aside. A fence only keeps the compiler from reordering.
constexpr const char* missing_builtins[] = {
    "-Dmad_hi(a,b,c)=((__typeof__(mul_hi(a,b)))(mul_hi(a,b)+(c)))",
    R"(-Dmem_fence(flags)=({(void)(flags);__asm__ volatile("":::"memory");}))",
    "-Dread_mem_fence=mem_fence",
    "-Dwrite_mem_fence=mem_fence",
};

// The back end makes no calls, so every function must be private to the module and free to be inlined.
Words front_end_options(const Toolchain& tools, const std::string& path, const std::string& users, const Words& stage) {
  Words options = {"-x", "cl", "-cl-std=CL1.1", "-D__OPENCL_VERSION__=110", "-cl-kernel-arg-info"};
  options.insert(options.end(), {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", tools.library});
  options.insert(options.end(),
                 {"-mllvm", "-amdgpu-internalize-symbols", "-mllvm", "-force-remove-attribute=noinline"});
  options.insert(options.end(), std::begin(missing_builtins), std::end(missing_builtins));
  if (const size_t slash = path.rfind('/'); slash != path.npos)
    options.push_back(fmt::format("-I{}{}", path.starts_with('/') ? "" : "./", path.substr(0, slash + 1)));
  for (std::string& option : compiler_options(users)) options.push_back(std::move(option));
  options.insert(options.end(), stage.begin(), stage.end());
  return options;
}

// The compiler reads standard input, so a directive gives it the file's name.
std::string named(std::string_view source, const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (path.empty()) return std::string(source);
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  std::string octal;
  for (const unsigned char byte : path) octal += fmt::format("\\{:03o}", byte);
  return fmt::format("#line 1 \"{}\"\n{}", octal, source);
}

bool may_include(std::string_view source) { return source.find("include") != source.npos; }

Build build_with(const Toolchain& tools, std::string_view source, const std::string& path, const std::string& options) {
  Build built;
  const std::string ir = output_of(
      "front end", tools.run_clang(front_end_options(tools, path, options, {"-S", "-emit-llvm"}), named(source, path)),
      built.log);
  std::vector<Signature> signatures = read_signatures(ir);
  if (signatures.empty()) return built;
  Words names;
  for (const Signature& signature : signatures) names.push_back(signature.name);
  built.kernels = machine_code(tools, ir, names, path, built.log);
  for (size_t i = 0; i < signatures.size(); ++i) {
    built.kernels[i].metadata.arguments = std::move(signatures[i].arguments);
    built.kernels[i].metadata.group = signatures[i].group;
  }
  return built;
}

}  // namespace

void require_evergreen(const isa::Target& target) {
  if (target.generation != isa::Generation::evergreen || !target.compute)
    throw InputError(fmt::format("OpenCL C needs an Evergreen chip, such as hd5870, not {}", target.name));
}

bool compiler_found(const isa::Target& target) { return Toolchain(target).missing().empty(); }

Build build(std::string_view source, const std::string& path, const std::string& options, const isa::Target& target) {
  require_evergreen(target);
  const Toolchain tools(target);
  if (!tools.missing().empty())
    throw InputError(fmt::format(
        "{} was not found. OpenCL C needs the packages clang-19 and libclc-19; if they are in an unusual place, "
        "set VLIW5_CLANG to the compiler and VLIW5_LIBCLC to the library's folder",
        tools.missing()));

  const auto afresh = [&] { return build_with(tools, source, path, options); };
  if (may_include(source)) return afresh();
  static Memo<std::pair<Words, isa::Target>, Build> builds;
  return builds.get({{content_hash(source), path, options, tools.clang, tools.opt, tools.library}, target}, afresh);
}

std::vector<std::string> included_files(std::string_view source, const std::string& path, const std::string& options,
                                        const isa::Target& target) {
  const Toolchain tools(target);
  if (!may_include(source) || !tools.missing().empty()) return {};
  const Finished listed = tools.run_clang(front_end_options(tools, path, options, {"-E", "-H"}), named(source, path));
  std::vector<std::string> files;
  for (const std::string_view line : split(listed.messages, "\n"))
    if (line.starts_with('.')) files.emplace_back(after(line, ". "));  // A dot for each level of nesting.
  return files;
}

}  // namespace vliw5::opencl_c
