#include "sim/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "assembler/assembler.hpp"
#include "isa/binary.hpp"
#include "sim/memo.hpp"
#include "sim/opencl_c/compiler.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

std::vector<std::string> names_of(const std::vector<isa::Program>& programs) {
  std::vector<std::string> names;
  for (const isa::Program& program : programs) names.push_back(program.metadata.name);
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
  if (source.language != Language::detect) return source.language;
  if (names_opencl_c(source.name)) return Language::opencl;
  return to_lower(source.name).ends_with(".il") || il::is_il(source.bytes) ? Language::il : Language::listing;
}

std::vector<isa::Program> chosen_kernels(const Source& source, std::vector<isa::Program> programs) {
  if (programs.empty()) throw InputError(Location{source.name}, "the file holds no kernel");
  if (source.kernel.empty()) return programs;
  const std::vector<std::string> names = names_of(programs);
  std::erase_if(programs, [&](const isa::Program& program) { return program.metadata.name != source.kernel; });
  if (programs.empty())
    throw InputError(Location{source.name}, fmt::format("there is no kernel '{}', only {}{}", source.kernel,
                                                        fmt::join(names, ", "), suggestion(source.kernel, names)));
  return programs;
}

std::vector<isa::Program> kernels_of_binary(const Source& source) {
  return chosen_kernels(source, isa::load_binary(source.bytes, source.name));
}

std::vector<isa::Program> kernels_of_opencl_c(const Source& source, const isa::Target& target) {
  const auto build = [&] { return opencl_c::build(source.bytes, source.name, source.build_options, target); };
  return chosen_kernels(source, in_context(source.name, build).kernels);
}

isa::Program program_of_il(const Source& source, const isa::Target& target) {
  static Memo<std::tuple<std::string, std::string, il::Packing, isa::Target>, isa::Program> programs;
  return programs.get({content_hash(source.bytes), source.name, source.packing, target},
                      [&] { return il::compile(source.bytes, target, {source.name, source.packing}); });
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
  if (language_of(source) != Language::opencl) return {};
  return opencl_c::included_files(source.bytes, source.name, source.build_options, target);
}

bool names_opencl_c(std::string_view path) { return to_lower(path).ends_with(".cl"); }

il::Packing parse_packing(std::string_view text) {
  const std::string word = to_lower(text);
  if (word != "full" && word != "none") throw InputError(fmt::format("pack is 'full' or 'none', not '{}'", text));
  return word == "full" ? il::Packing::full : il::Packing::none;
}

std::string disassemble(const Source& source, std::optional<isa::Generation> raw) {
  std::string listing;
  for (const isa::Program& program : raw ? std::vector{raw_program(source, *raw)} : kernels_of_binary(source))
    listing += (listing.empty() ? "" : "\n") + assembler::disassemble(program);
  return listing;
}

Compilation compile(const Source& source, const isa::Target& target, const std::string& dump_after) {
  if (language_of(source) == Language::opencl && dump_after.empty()) {
    Compilation result{translate(source, target)};
    result.figures.add("gprs", int64_t{result.program.metadata.gprs.value_or(0)});
    return result;
  }
  if (language_of(source) != Language::il) throw InputError(Location{source.name}, "this is not IL");
  if (!dump_after.empty() && std::ranges::count(il::pass_names(), dump_after) == 0)
    throw InputError(
        fmt::format("there is no pass '{}'; the passes are {}", dump_after, fmt::join(il::pass_names(), ", ")));
  Compilation result;
  il::Statistics counts;
  result.program = il::compile(source.bytes, target, {source.name, source.packing, dump_after, &result.dump, &counts});
  for (const auto& [key, count] : {std::pair{"gprs", result.program.metadata.gprs.value_or(0)},
                                   {"bundles", counts.bundles},
                                   {"lower_bound", counts.lower_bound},
                                   {"slots", counts.slots},
                                   {"copies", counts.copies},
                                   {"spilled_values", counts.spilled_values}})
    result.figures.add(key, int64_t{count});
  return result;
}

isa::Program translate(const Source& source, const isa::Target& target) {
  const Location file{source.name};
  const Language language = language_of(source);
  if (language != Language::il && source.packing != il::Packing::full)
    throw InputError(file, "only IL can be repacked");
  if (language != Language::opencl && !source.build_options.empty())
    throw InputError(file, "only OpenCL C (FILE.cl) takes build options");
  if (language == Language::binary || language == Language::opencl) {
    std::vector<isa::Program> programs =
        language == Language::binary ? kernels_of_binary(source) : kernels_of_opencl_c(source, target);
    if (programs.size() > 1)
      throw InputError(file, fmt::format("choose a kernel (--kernel NAME): {}", fmt::join(names_of(programs), ", ")));
    return std::move(programs.front());
  }
  isa::Program program =
      language == Language::il ? program_of_il(source, target) : assembler::assemble(source.bytes, target, source.name);
  if (!source.kernel.empty() && source.kernel != program.metadata.name)
    throw InputError(file, fmt::format("there is no kernel named '{}'", source.kernel));
  return program;
}

}  // namespace vliw5
