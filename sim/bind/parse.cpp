#include "sim/bind/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

#include "sim/bind/port.hpp"
#include "sim/bind/untyped.hpp"
#include "sim/bind/variables.hpp"
#include "sim/kernel.hpp"
#include "support/errors.hpp"
#include "support/npy.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::bind {
namespace {

constexpr int sampler_count = 32;

bool names_a_file(std::string_view text) {
  // The others are then refused as files, not as numbers.
  constexpr std::string_view endings[] = {".npy", ".npz", ".csv", ".txt", ".bin"};
  const auto has_ending = [&](std::string_view ending) { return to_lower(text).ends_with(ending); };
  return std::ranges::any_of(endings, has_ending) || text.find('/') != std::string_view::npos;
}

// Takes ":word" off the end, unless the colon belongs to a path.
std::string take_suffix(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || names_a_file(text.substr(colon))) return "";
  const std::string suffix = to_lower(trim(text.substr(colon + 1)));
  text = text.substr(0, colon);
  return suffix;
}

Array read_typed(const std::string& path, std::optional<DType> dtype) {
  Array array = read_npy(path);
  if (dtype && *dtype != array.dtype())
    throw InputError(fmt::format("{} holds {}, and a file's type cannot be changed", path, dtype_name(array.dtype())));
  return array;
}

// What is given with no type.
struct Untyped {
  std::function<Input(std::string_view)> numbers;
  std::function<Input(const Shape&)> zeros;
};

Untyped always(std::optional<DType> dtype, std::string_view text) {
  const auto required = [dtype, text] {
    if (!dtype) throw InputError(fmt::format("give the type, as in {}:int32", text));
    return *dtype;
  };
  return {[required](std::string_view numbers) { return Input(parse_numbers(numbers, required())); },
          [required](const Shape& shape) { return Input(Array(required(), shape)); }};
}

Input parse_value(std::string_view text, const Untyped& untyped) {
  constexpr std::string_view zeros_prefix = "zeros:";
  const bool zeros = to_lower(text).starts_with(zeros_prefix);
  if (zeros) text.remove_prefix(zeros_prefix.size());
  std::string suffix = take_suffix(text);
  const bool raw = suffix == "raw";
  if (raw) suffix = take_suffix(text);
  const std::optional<DType> given = suffix.empty() ? std::nullopt : std::optional(parse_dtype(suffix));
  const Untyped reader = given ? always(given, text) : untyped;

  Input input{Array()};
  if (zeros) {
    const std::vector<uint32_t> extents = parse_extents(text);
    input = reader.zeros(Shape(extents.begin(), extents.end()));
  } else {
    input = names_a_file(text) ? read_typed(std::string(text), given) : reader.numbers(text);
  }
  input.raw |= raw;
  input.in_place = true;
  return input;
}

// Where the source declares no one type, zeros are words, and plain numbers must state theirs.
Input parse_variable(const isa::Variable& variable, std::string_view text, const Shape& shape) {
  const std::optional<DType> declared = find_dtype(variable.type);
  Untyped untyped = always(declared, text);
  untyped.zeros = always(declared.value_or(DType::uint32), text).zeros;
  Input input = in_context(variable.name, [&] { return parse_value(text, untyped); });
  if (!shape.empty()) input.array = input.array.viewed_as(input.array.dtype(), shape);
  return input;
}

// A sampler is some words, at most one of each kind. Gives the place of the word of that kind, and takes it out.
std::optional<size_t> take_choice(std::vector<std::string>& words, std::vector<std::string>& known,
                                  std::span<const std::string_view> choices, std::string_view prefix = "") {
  const size_t first = known.size();
  for (const std::string_view choice : choices) known.push_back(fmt::format("{}{}", prefix, choice));
  const auto given = std::ranges::find_first_of(words, std::span(known).subspan(first));
  if (given == words.end()) return std::nullopt;
  const size_t place = std::ranges::find(known, *given) - known.begin();
  words.erase(given);
  return place - first;
}

exec::Sampler parse_sampler_mode(std::string_view text) {
  constexpr std::string_view normalized[] = {"normalized"};
  std::vector<std::string> words, known;
  for (const std::string_view part : split(text, ",")) words.push_back(to_lower(trim(part)));
  exec::Sampler sampler;
  sampler.linear = take_choice(words, known, isa::filter_names) == 1U;
  sampler.addressing = static_cast<isa::Addressing>(take_choice(words, known, isa::addressing_names).value_or(0));
  sampler.normalized = take_choice(words, known, normalized).has_value();
  if (const auto filter = take_choice(words, known, isa::filter_names, "min_")) sampler.min_linear = *filter == 1;
  if (const auto filter = take_choice(words, known, isa::filter_names, "mip_")) sampler.mip_linear = *filter == 1;
  if (const auto comparison = take_choice(words, known, isa::comparison_names))
    sampler.comparison = static_cast<isa::Comparison>(*comparison);
  if (words.empty()) return sampler;
  throw InputError(fmt::format("expected point|linear[,clamp|wrap|mirror|border], not '{}'{}", text,
                               std::ranges::count(known, words[0]) == 0 ? suggestion(words[0], known) : ""));
}

uint32_t parse_sampler_word(std::string_view text) {
  const exec::Sampler sampler = parse_sampler_mode(text);
  if (isa::sampler_of_word(isa::sampler_word(sampler)) != sampler)
    throw InputError("a sampler argument has one filter, and no comparison");
  return isa::sampler_word(sampler);
}

}  // namespace

Input parse_input(std::string_view name, std::string_view text) {
  const Port port = parse_port(name);
  return in_context(std::string(name), [&] { return parse_value(text, always(port.default_dtype(), text)); });
}

Input parse_input(const Kernel& kernel, std::string_view name, std::string_view text, const Shape& shape) {
  if (const isa::Metadata& shader = kernel.program().metadata; !shader.variables.empty())
    return parse_variable(find_variable(shader, name), text, shape);
  const Port port = parse_port(name);
  const auto usages = [&] { return find_usages(kernel.decoded(kernel.program().metadata.stage)); };
  const Untyped untyped{[&](std::string_view numbers) { return untyped_numbers(*usages(), port, numbers, shape); },
                        [&](const Shape& extents) { return untyped_zeros(*usages(), port, extents); }};
  return in_context(std::string(name), [&] { return parse_value(text, untyped); });
}

Argument parse_argument(const isa::Program& program, size_t index, std::string_view text) {
  constexpr std::string_view local_prefix = "local:";
  return in_context(argument_name(program, index), [&]() -> Argument {
    if (program.metadata.arguments.at(index).kind == isa::Argument::Kind::sampler)
      return Input(std::vector{parse_sampler_word(text)});
    if (!to_lower(text).starts_with(local_prefix))
      return parse_value(text, always(declared_dtype(program.metadata.arguments.at(index)), text));
    text.remove_prefix(local_prefix.size());
    return LocalMemory{static_cast<uint32_t>(parse_count(text, 1, std::numeric_limits<int32_t>::max()))};
  });
}

std::pair<int, exec::Sampler> parse_sampler(std::string_view name, std::string_view text) {
  return in_context(fmt::format("sampler {}", name), [&] {
    if (!to_lower(name).starts_with('s')) throw InputError("samplers are named s0, s1 and so on");
    const exec::Sampler sampler = parse_sampler_mode(text);
    if (sampler.normalized) throw InputError("only a sampler argument is 'normalized'; here the instruction says so");
    return std::pair(static_cast<int>(parse_count(name.substr(1), 0, sampler_count - 1)), sampler);
  });
}

void add_sampler(Launch& launch, const isa::Program& program, std::string_view name, std::string_view text) {
  const std::string port = sampler_port(program.metadata, name);
  if (!port.empty() && !launch.samplers.insert(parse_sampler(port, text)).second)
    throw InputError(fmt::format("{} is given twice", name));
}

std::string sampler_text(const exec::Sampler& sampler) {
  std::string text = fmt::format("{},{}", isa::filter_names[sampler.linear],
                                 isa::addressing_names[static_cast<size_t>(sampler.addressing)]);
  if (sampler.min_linear) text += fmt::format(",min_{}", isa::filter_names[*sampler.min_linear]);
  if (sampler.mip_linear) text += fmt::format(",mip_{}", isa::filter_names[*sampler.mip_linear]);
  if (sampler.comparison != exec::Sampler().comparison)
    text += fmt::format(",{}", isa::comparison_names[static_cast<size_t>(sampler.comparison)]);
  return text;
}

std::optional<DType> declared_dtype(const isa::Argument& argument) {
  const std::string& type = argument.type;
  if (type == "half") return DType::float16;
  if (type == "float") return DType::float32;
  if (type == "double") return DType::float64;
  if (type.starts_with('i')) return find_dtype("int" + type.substr(1));
  if (type.starts_with('u')) return find_dtype("uint" + type.substr(1));
  return std::nullopt;
}

std::string argument_name(const isa::Program& program, size_t index) {
  return fmt::format("arg{} ({})", index, program.metadata.arguments.at(index).name);
}

std::string output_port(const isa::Program& program, const Launch& launch, const std::string& name) {
  const std::vector<isa::Argument>& arguments = program.metadata.arguments;
  const auto found = std::ranges::find(arguments, name, &isa::Argument::name);
  const bool is_numbered = name.starts_with("arg") && name.find_last_not_of("0123456789") == 2 && name != "arg";
  if (found == arguments.end() || is_numbered || launch.inputs.contains(name)) return name;
  return fmt::format("arg{}", found - arguments.begin());
}

void check_argument_count(const isa::Program& program, size_t given) {
  std::vector<std::string> names;
  for (const isa::Argument& argument : program.metadata.arguments) names.push_back(argument.name);
  if (given != names.size())
    throw InputError(Location{program.source_name}, fmt::format("the kernel takes {} arguments ({}), but {} were given",
                                                                names.size(), fmt::join(names, ", "), given));
}

}  // namespace vliw5::bind
