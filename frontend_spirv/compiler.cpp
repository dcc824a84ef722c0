#include "frontend_spirv/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "frontend_spirv/emit/context.hpp"
#include "frontend_spirv/source_text.hpp"
#include "frontend_spirv/tools.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"
#include "support/memo.hpp"
#include "support/text.hpp"

namespace vliw5::spirv {
namespace {

using Shaders = std::vector<il::Generated>;

std::string suffix_of(std::string_view path) { return to_lower(path.substr(std::min(path.rfind('.'), path.size()))); }

// By their files' suffixes, the stages that only a graphics pipeline could run.
const std::map<std::string, std::string_view> other_stages = {
    {".vert", "vertex"}, {".geom", "geometry"}, {".tesc", "tessellation"}, {".tese", "tessellation"}};

[[noreturn]] void refuse_stage(const Input& input, std::string_view stage) {
  throw InputError({input.path}, fmt::format("this is a {} shader; only compute and fragment shaders run", stage));
}

bool may_include(const Input& input) { return input.bytes.find("include") != std::string::npos; }

Language language_of(const Input& input) {
  return suffix_of(input.path) == ".hlsl" ? Language{.hlsl = true} : Language{false, suffix_of(input.path).substr(1)};
}

// As glslang's preprocessor takes it.
std::string text_of(const Input& input) {
  const std::string text = fmt::format("{}\n", fmt::join(source_lines(input.bytes, input.path), "\n"));
  return language_of(input).hlsl ? text : modern_glsl(text);
}

// The one that is asked for, or main, or else those that are sure to be entry points.
template <class Entry>
std::vector<Entry> chosen_entries(const Input& input, std::vector<Entry> all, auto is_entry_point) {
  const std::string wanted = input.entry.empty() ? "main" : input.entry;
  if (const auto found = std::ranges::find(all, wanted, &Entry::name); found != all.end()) return {*found};
  std::vector<std::string> names;
  for (const Entry& entry : all) names.push_back(entry.name);
  std::erase_if(all, [&](const Entry& entry) { return !is_entry_point(entry); });
  if (input.entry.empty() && !all.empty()) return all;
  const std::string others = names.empty() ? "" : fmt::format(", only {}", fmt::join(names, ", "));
  throw InputError({input.path},
                   fmt::format("there is no entry point '{}'{}{}", wanted, others, suggestion(wanted, names)));
}

Shaders from_module(const Input& input, std::string_view bytes, const Dialect& dialect, const isa::Target& target) {
  const Module module =
      in_context(input.path, [&] { return Module(bytes, is_spirv(input.bytes) ? "" : glslang_main_file); });
  Shaders shaders;
  for (const EntryPoint& entry : chosen_entries(input, module.entry_points, [](const EntryPoint&) { return true; }))
    shaders.push_back({entry.name, emit_shader(module, entry, dialect, target, input.path)});
  return shaders;
}

// Glslang's SPIR-V from HLSL is not always valid, but what it means is clear.
Shaders from_text(const Input& input, std::string_view text, const Language& language, const std::string& entry,
                  const Dialect& dialect, const isa::Target& target) {
  return from_module(input, simplify(input, compile_to_spirv(input, text, language, entry), false), dialect, target);
}

Shaders from_hlsl(const Input& input, const isa::Target& target) {
  const std::string text = preprocess(input, text_of(input), {.hlsl = true});
  const Hlsl hlsl = in_context(input.path, [&] { return read_hlsl(text, input.options); });
  const auto is_compute = [](const HlslFunction& function) { return function.stage == "compute"; };
  Shaders shaders;
  for (const HlslFunction& entry : chosen_entries(input, hlsl.functions, is_compute)) {
    if (!is_compute(entry) && entry.stage != "pixel") refuse_stage(input, entry.stage);
    const Language language{true, is_compute(entry) ? "comp" : "frag"};
    shaders.push_back(from_text(input, hlsl.text, language, entry.name, hlsl.dialect, target).at(0));
  }
  return shaders;
}

Shaders translate_afresh(const Input& input, const isa::Target& target) {
  const std::string suffix = suffix_of(input.path);
  if (is_spirv(input.bytes) || suffix == ".spv") {
    if (!input.options.empty())
      throw InputError({input.path}, "SPIR-V is already compiled, so it takes no build options");
    const std::string module = in_context(input.path, [&] { return without_language(input.bytes); });
    return from_module(input, simplify(input, module, true), {}, target);
  }
  if (suffix == ".hlsl") return from_hlsl(input, target);
  if (other_stages.contains(suffix)) refuse_stage(input, other_stages.at(suffix));
  if (!names_shader(input.path)) throw InputError({input.path}, "a shader's name ends in .hlsl, .comp, .frag or .spv");
  return from_text(input, text_of(input), language_of(input), "main", {}, target);
}

}  // namespace

bool names_shader(std::string_view path) {
  return is_among(suffix_of(path), {".hlsl", ".comp", ".frag", ".spv"}) || other_stages.contains(suffix_of(path));
}

Shaders translate(const Input& input, const isa::Target& target) {
  const auto afresh = [&] { return translate_afresh(input, target); };
  if (may_include(input)) return afresh();
  static Memo<std::pair<std::vector<std::string>, isa::Target>, Shaders> translations;
  return translations.get({{content_hash(input.bytes), input.path, input.options, input.entry}, target}, afresh);
}

Shaders translate_module(const Input& input, const isa::Target& target) {
  return from_module(input, input.bytes, {}, target);
}

// The preprocessor starts each with: #line 1 "path"
std::vector<std::string> included_files(const Input& input) {
  constexpr std::string_view mark = "#line 1 \"";
  if (!may_include(input) || is_spirv(input.bytes)) return {};
  const std::string text = preprocess(input, text_of(input), language_of(input));
  std::vector<std::string> files;
  for (const std::string_view line : split(text, "\n"))
    if (line.starts_with(mark) && line.ends_with('"'))
      files.emplace_back(line.substr(mark.size(), line.size() - mark.size() - 1));
  return files;
}

}  // namespace vliw5::spirv
