#include "sim/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "assembler/assembler.hpp"
#include "frontend_il/ast.hpp"
#include "frontend_il/write/writer.hpp"
#include "frontend_llvm/compiler.hpp"
#include "frontend_spirv/compiler.hpp"
#include "isa/binary.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/memo.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

const std::string& name_of(const isa::Program& program) { return program.metadata.name; }
const std::string& name_of(const opencl_c::IlKernel& kernel) { return kernel.name; }

std::vector<std::string> names_of(const auto& kernels) {
  std::vector<std::string> names;
  for (const auto& kernel : kernels) names.push_back(name_of(kernel));
  return names;
}

Language language_of(const Source& source) {
  const Location file{source.name};
  if (isa::is_binary(source.bytes)) {
    if (source.language != Language::detect && source.language != Language::binary)
      throw InputError(file, "this is a binary, not source text");
    return Language::binary;
  }
  if (source.bytes.starts_with("\xFF\xFE") || source.bytes.starts_with("\xFE\xFF"))
    throw InputError(file, "the text is UTF-16; save it as UTF-8");
  if (spirv::is_spirv(source.bytes) || spirv::names_shader(source.name)) return Language::shader;
  if (source.language != Language::detect) return source.language;
  if (names_opencl_c(source.name)) return Language::opencl;
  return to_lower(source.name).ends_with(".il") || il::is_il(source.bytes) ? Language::il : Language::listing;
}

template <class Kernel>
std::vector<Kernel> chosen_kernels(const Source& source, std::vector<Kernel> kernels) {
  if (kernels.empty()) throw InputError(Location{source.name}, "the file holds no kernel");
  if (source.kernel.empty()) return kernels;
  const std::vector<std::string> names = names_of(kernels);
  std::erase_if(kernels, [&](const Kernel& kernel) { return name_of(kernel) != source.kernel; });
  if (kernels.empty())
    throw InputError(Location{source.name}, fmt::format("there is no kernel '{}', only {}{}", source.kernel,
                                                        fmt::join(names, ", "), suggestion(source.kernel, names)));
  return kernels;
}

void check_name(const Source& source, const isa::Program& program) {
  if (!source.kernel.empty() && source.kernel != program.metadata.name)
    throw InputError(Location{source.name}, fmt::format("there is no kernel named '{}'", source.kernel));
}

void check_build_options(const Source& source) {
  const Language language = language_of(source);
  if (language != Language::opencl && language != Language::shader && !source.build_options.empty())
    throw InputError(Location{source.name}, "only OpenCL C (FILE.cl), CUDA and shaders take build options");
}

template <class Kernel>
Kernel only_kernel(const Source& source, std::vector<Kernel> kernels) {
  if (kernels.size() > 1)
    throw InputError(Location{source.name},
                     fmt::format("choose a kernel (--kernel NAME): {}", fmt::join(names_of(kernels), ", ")));
  return std::move(kernels.front());
}

std::vector<isa::Program> kernels_of_binary(const Source& source) {
  return chosen_kernels(source, isa::load_binary(source.bytes, source.name));
}

opencl_c::Input opencl_input(const Source& source) {
  const char* debugging = source.packing == il::Packing::unoptimised ? " -g -cl-opt-disable" : "";
  return {source.bytes, source.name, source.build_options + debugging, source.kernel};
}

spirv::Input shader_input(const Source& source) {
  return {source.bytes, source.name, source.build_options, source.kernel};
}

// Every language that is compiled becomes IL first.
std::vector<opencl_c::IlKernel> kernels_in_il(const Source& source, const isa::Target& target) {
  const Language language = language_of(source);
  if (language == Language::il) return {{source.kernel, source.bytes}};
  if (language == Language::shader) return spirv::translate(shader_input(source), target);
  if (language != Language::opencl)
    throw InputError(Location{source.name}, "this is not IL, OpenCL C, CUDA or a shader");
  const auto translate = [&] { return opencl_c::translate(opencl_input(source), target); };
  return chosen_kernels(source, in_context(source.name, translate).kernels);
}

isa::Program compile_il(const Source& source, const opencl_c::IlKernel& kernel, const isa::Target& target,
                        il::Options options = {}) {
  options.source_name = source.name;
  options.packing = source.packing;
  if (language_of(source) == Language::opencl) return opencl_c::compile(kernel, opencl_input(source), target, options);
  il::Origin origin;
  if (language_of(source) == Language::shader) {
    origin.lines = il::source_line_of_each(kernel.il);
    options.origin = &origin;
  }
  isa::Program program = il::compile(kernel.il, target, options);
  check_name(source, program);
  return program;
}

isa::Program compiled_program(const Source& source, const isa::Target& target) {
  const opencl_c::IlKernel kernel = only_kernel(source, kernels_in_il(source, target));
  static Memo<std::tuple<std::string, std::string, std::string, Language, il::Packing, isa::Target>, isa::Program>
      programs;
  return programs.get(
      {content_hash(kernel.il), source.name, source.kernel, language_of(source), source.packing, target},
      [&] { return compile_il(source, kernel, target); });
}

isa::Program raw_program(const Source& source, isa::Generation generation) {
  constexpr size_t unit_bytes = 8;
  if (source.bytes.size() % unit_bytes != 0)
    throw InputError(Location{source.name},
                     "machine code comes in units of 8 bytes, so this is truncated or is not code");
  isa::Program program{.generation = generation, .source_name = source.name};
  program.code.resize(source.bytes.size() / sizeof(uint32_t));
  std::ranges::copy(source.bytes, reinterpret_cast<char*>(program.code.data()));
  return program;
}

}  // namespace

Source read_source(const std::string& path) { return {read_file(path), path}; }

std::vector<std::string> included_files(const Source& source, const isa::Target& target) {
  if (language_of(source) == Language::shader) return spirv::included_files(shader_input(source));
  if (language_of(source) != Language::opencl) return {};
  return opencl_c::included_files(opencl_input(source), target);
}

bool names_opencl_c(std::string_view path) { return to_lower(path).ends_with(".cl") || opencl_c::names_cuda(path); }

il::Packing parse_packing(std::string_view text) {
  const std::string word = to_lower(text);
  for (const il::Packing packing : {il::Packing::full, il::Packing::none, il::Packing::unoptimised})
    if (word == packing_name(packing)) return packing;
  throw InputError(fmt::format("pack is 'full', 'none' or 'unoptimised', not '{}'", text));
}

std::string packing_name(il::Packing packing) {
  return std::array{"full", "none", "unoptimised"}[static_cast<size_t>(packing)];
}

std::optional<isa::Program> compile_with_symbols(Source source, const isa::Target& target, il::Symbols& symbols) {
  const Language language = language_of(source);
  if (language == Language::listing || language == Language::binary) return std::nullopt;
  if (language == Language::opencl) source.build_options += " -g";
  return compile_il(source, only_kernel(source, kernels_in_il(source, target)), target, {.symbols = &symbols});
}

std::string disassemble(const Source& source, std::optional<isa::Generation> raw) {
  std::string listing;
  for (const isa::Program& program : raw ? std::vector{raw_program(source, *raw)} : kernels_of_binary(source))
    listing += (listing.empty() ? "" : "\n") + assembler::disassemble(program);
  return listing;
}

std::string emit_il(const Source& source, const isa::Target& target) {
  check_build_options(source);
  std::string text;
  for (const opencl_c::IlKernel& kernel : kernels_in_il(source, target)) text += (text.empty() ? "" : "\n") + kernel.il;
  return text;
}

std::vector<Compilation> compile(const Source& source, const isa::Target& target, const std::string& dump_after) {
  check_build_options(source);
  std::vector<Compilation> all;
  for (const opencl_c::IlKernel& kernel : kernels_in_il(source, target)) {
    Compilation& result = all.emplace_back();
    il::Statistics counts;
    result.program =
        compile_il(source, kernel, target, {.dump_after = dump_after, .dump = &result.dump, .statistics = &counts});
    for (const auto& [key, count] : {std::pair{"gprs", result.program.metadata.gprs.value_or(0)},
                                     {"bundles", counts.bundles},
                                     {"lower_bound", counts.lower_bound},
                                     {"slots", counts.slots},
                                     {"copies", counts.copies},
                                     {"spilled_values", counts.spilled_values}})
      result.figures.add(key, int64_t{count});
  }
  return all;
}

isa::Program translate(const Source& source, const isa::Target& target) {
  check_build_options(source);
  const Language language = language_of(source);
  if (language != Language::listing && language != Language::binary) {
    isa::Program compiled = compiled_program(source, target);
    if (source.on_warnings) source.on_warnings(compiled.warnings);
    return compiled;
  }
  if (source.packing != il::Packing::full)
    throw InputError(Location{source.name}, "a listing or a binary cannot be repacked");
  if (language == Language::binary) return only_kernel(source, kernels_of_binary(source));
  isa::Program program = assembler::assemble(source.bytes, target, source.name);
  check_name(source, program);
  return program;
}

}  // namespace vliw5
