#include "sim/bind/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/bind/geometry.hpp"
#include "sim/bind/images.hpp"
#include "sim/bind/port.hpp"
#include "sim/bind/types.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::bind {
namespace {

using isa::Variable;

bool is_given_by_name(const Variable& variable) {
  return variable.kind != Variable::Kind::size && variable.kind != Variable::Kind::sampler;
}

uint32_t level_named(const Variable& variable, std::string_view name) {
  return variable.kind == Variable::Kind::texture && name != variable.name ? take_level(name) : 0;
}

// The byte at which each of a member's numbers lies, in the order of the source's indices.
std::vector<size_t> number_offsets(const Variable& member, size_t given) {
  std::vector<size_t> offsets = {member.offset_bytes};
  Shape shape;
  for (const Variable::Axis& axis : member.axes) shape.push_back(axis.count);
  if (const size_t wanted = array_bytes(DType::uint8, shape); wanted != given || given == 0)
    throw InputError(fmt::format("the shader declares {} numbers, but {} were given", wanted, given));
  for (const Variable::Axis& axis : member.axes)
    for (const size_t start : std::exchange(offsets, {}))
      for (size_t i = 0; i < axis.count; ++i) offsets.push_back(start + i * axis.stride_bytes);
  return offsets;
}

void check_elements(const Variable& buffer, const Array& array) {
  const size_t bytes = array.bytes().size(), stride = buffer.axes.empty() ? 1 : buffer.axes[0].stride_bytes;
  const bool has_rows_of_three = array.shape().size() == 2 && array.shape()[1] == 3 && buffer.axes.size() == 2;
  if (bytes < buffer.offset_bytes)
    throw InputError(fmt::format("the shader declares {} bytes, but the array has {}", buffer.offset_bytes, bytes));
  if ((bytes - buffer.offset_bytes) % stride != 0 || (has_rows_of_three && stride == 4 * item_bytes(array.dtype())))
    throw InputError(fmt::format("its elements lie {} bytes apart, but the array is {}", stride, array.description()));
}

class PortLaunch {
 public:
  PortLaunch(const isa::Metadata& shader, const Launch& named) : launch(named), shader_(shader) {
    launch.inputs.clear();
    launch.outputs.clear();
    for (const auto& [name, input] : named.inputs) add_input(name, input);
    for (const auto& [name, output] : named.outputs) add_output(name, output);
    for (const Variable& variable : shader.variables)
      if (!variable.port.empty()) in_context(variable.name, [&] { complete(variable); });
    for (auto& [port, bytes] : packed_) {
      bytes.resize(round_up(bytes.size(), isa::register_bytes));
      Input& input =
          launch.inputs.insert_or_assign(port, Array(std::move(bytes)).viewed_as(DType::uint32)).first->second;
      input.raw = true;
    }
  }

  Launch launch;

 private:
  using enum Variable::Kind;

  // What a port takes for that array. Its type is checked here, against the source.
  Input checked(const Variable& variable, Input input) {
    const std::optional<DType> declared = find_dtype(variable.type);
    const DType given = input.array.dtype();
    const bool is_bytes = item_bytes(given) == 1 && (variable.kind == buffer || variable.kind == constants);
    if (declared && !input.raw && variable.kind != texture && !is_bytes &&
        (item_bytes(given) == 1 || !suits_declaration(*declared, given)))
      refuse_type(variable.name, "declares", *declared, input.array);
    in_context(variable.name, [&] {
      if (variable.kind == texture && !input.layout)
        input.layout = declared_image(variable.image_type, variable.type, input);
      if (variable.kind == buffer || variable.kind == constants) check_elements(variable, input.array);
    });
    if (variable.kind == buffer)
      input.layout = {
          .width = static_cast<uint32_t>(input.array.bytes().size() / isa::word_bytes), .channels = 1, .linear = true};
    input.raw = true;
    return input;
  }

  void add_mipmap(const Variable& variable, uint32_t level, const Input& input) {
    if (variable.port.empty()) return;
    if (!variable.port.starts_with('i') || variable.image_type == isa::ImageType::buffer)
      throw InputError(fmt::format("{} is written or is a buffer, so it has no mipmaps", variable.name));
    if (!launch.inputs.emplace(name_of_level(variable.port, level), input).second)
      throw InputError(name_of_level(variable.name, level) + " is given twice");
  }

  void add_input(std::string_view name, const Input& named) {
    const Variable& variable = find_variable(shader_, name);
    const Input input = checked(variable, named);
    if (const uint32_t level = level_named(variable, name)) return add_mipmap(variable, level, input);
    if (!given_.emplace(&variable, input.array).second) throw InputError(variable.name + " is given twice");
    if (variable.kind == member || variable.kind == counter || variable.kind == varying || variable.port.empty())
      return;
    if (!launch.inputs.emplace(variable.port, input).second) throw InputError(variable.name + " is given twice");
  }

  void add_output(std::string_view name, Output request) {
    const Variable& variable = find_variable(shader_, name);
    if (level_named(variable, name) > 0) throw InputError(fmt::format("{} cannot be saved", name));
    if (variable.kind == member || variable.kind == varying || (variable.kind == counter && request.into))
      throw InputError(
          fmt::format("{} cannot be saved{}", variable.name, variable.kind == counter ? " into an array" : ""));
    if (request.into) request.into = checked(variable, *request.into);
    if (variable.kind == output && !request.into && !launch.inputs.contains(variable.port)) {
      const exec::Geometry geometry = launch_geometry(shader_, launch);
      Shape shape = {geometry.grid[1], geometry.grid[0]};
      if (!variable.axes.empty() && variable.axes[0].count > 1) shape.push_back(variable.axes[0].count);
      request.into = checked(variable, Array(parse_dtype(variable.type), shape));
    }
    if (variable.port.empty() && (variable.kind == output || !given_.contains(&variable)))
      throw InputError(fmt::format("the shader does not write {}", variable.name));
    if (!variable.port.empty()) launch.outputs.emplace(variable.port, request);
  }

  // What the port of a buffer or a texture starts with.
  const Input& contents(const Variable& variable) const {
    if (launch.inputs.contains(variable.port)) return launch.inputs.at(variable.port);
    const auto saved = launch.outputs.find(variable.port);
    if (saved != launch.outputs.end() && saved->second.into) return *saved->second.into;
    throw InputError(fmt::format("the shader uses it, so it needs an input (--in {}=...)", variable.name));
  }

  void pack(const Variable& variable, size_t offset, std::span<const std::byte> bytes) {
    const auto [entry, is_new] = packed_.try_emplace(variable.port);
    std::vector<uint8_t>& all = entry->second;
    if (is_new && launch.inputs.contains(variable.port))
      all = launch.inputs.at(variable.port).array.to_vector<uint8_t>();
    if (offset + bytes.size() > size_t{isa::constants_per_buffer} * isa::register_bytes)
      throw InputError("it lies past the end of a constant buffer");
    all.resize(std::max(all.size(), offset + bytes.size()));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(all)).subspan(offset).begin());
  }

  void pack_numbers(const Variable& variable, const Array& array) {
    const size_t item = item_bytes(parse_dtype(variable.type));
    size_t first = 0;
    for (const size_t offset : number_offsets(variable, divide_up(array.bytes().size(), item)))
      pack(variable, offset, array.viewed_as(parse_dtype(variable.type)).bytes().subspan(item * first++, item));
  }

  // How much a varying grows from one pixel to the next.
  Array steps(const Array& ends) const {
    if (ends.bytes().size() != 2 * sizeof(float))
      throw InputError("give its two values at the far corner, such as 1,1");
    const auto domain = launch_geometry(shader_, launch).grid;
    const std::vector<float> end = ends.to_vector<float>();
    return std::vector{end[0] / static_cast<float>(domain[0]), end[1] / static_cast<float>(domain[1])};
  }

  Array size_of(const Variable& resource) const {
    const Input& input = contents(resource);
    if (resource.kind != texture || !input.layout)
      return std::vector{static_cast<uint32_t>(input.array.bytes().size())};
    uint32_t levels = 1;
    while (launch.inputs.contains(name_of_level(resource.port, levels))) ++levels;
    return std::vector{input.layout->width, input.layout->height, input.layout->depth, levels};
  }

  void complete(const Variable& variable) {
    const auto given = given_.find(&variable);
    const auto given_or = [&](Array otherwise) { return given == given_.end() ? otherwise : given->second; };
    switch (variable.kind) {
      case buffer:
      case texture: contents(variable); break;
      case member: return given == given_.end() ? void(contents(variable)) : pack_numbers(variable, given->second);
      case counter: return pack_numbers(variable, given_or(std::vector{0U}));
      case varying: return pack_numbers(variable, steps(given_or(std::vector{1.0F, 1.0F})));
      case size: return pack(variable, variable.offset_bytes, size_of(find_variable(shader_, variable.name)).bytes());
      default: break;
    }
  }

  const isa::Metadata& shader_;
  std::map<const Variable*, Array> given_;
  std::map<std::string, std::vector<uint8_t>> packed_;  // By port.
};

}  // namespace

std::vector<std::string> variable_names(const isa::Metadata& shader) {
  std::vector<std::string> names;
  for (const Variable& variable : shader.variables)
    if (is_given_by_name(variable)) names.push_back(variable.name);
  return names;
}

const Variable& find_variable(const isa::Metadata& shader, std::string_view name) {
  for (const Variable& variable : shader.variables)
    if (variable.name == name && is_given_by_name(variable)) return variable;
  const std::set whole = {Variable::Kind::buffer, Variable::Kind::texture, Variable::Kind::constants,
                          Variable::Kind::output};
  for (const Variable& variable : shader.variables)
    if (!name.empty() && variable.port == name && whole.contains(variable.kind)) return variable;
  for (const Variable& variable : shader.variables)  // HLSL's semantics have no case.
    if (variable.kind == Variable::Kind::output && to_lower(variable.name) == to_lower(name)) return variable;
  if (std::string_view texture = name; take_level(texture) > 0)
    if (const Variable& whole_one = find_variable(shader, texture); whole_one.kind == Variable::Kind::texture)
      return whole_one;
  const std::vector<std::string> names = variable_names(shader);
  throw InputError(
      fmt::format("the shader has no '{}', only {}{}", name, fmt::join(names, ", "), suggestion(name, names)));
}

std::string sampler_port(const isa::Metadata& shader, std::string_view name) {
  std::vector<std::string> names;
  for (const Variable& variable : shader.variables) {
    if (variable.kind != Variable::Kind::sampler) continue;
    if (variable.name == name || variable.port == name) return variable.port;
    names.push_back(variable.name);
  }
  if (names.empty()) return std::string(name);
  throw InputError(fmt::format("the shader has no sampler '{}', only {}", name, fmt::join(names, ", ")));
}

Launch launch_by_ports(const isa::Metadata& shader, const Launch& named) { return PortLaunch(shader, named).launch; }

std::map<std::string, Array> outputs_by_name(const isa::Metadata& shader, const Launch& named,
                                             const std::map<std::string, Array>& by_port) {
  std::map<std::string, Array> outputs;
  for (const auto& [name, request] : named.outputs) {
    const Variable& variable = find_variable(shader, name);
    Array array = variable.port.empty() ? named.inputs.at(name).array.copy() : by_port.at(variable.port);
    if (variable.kind == Variable::Kind::counter)
      array = std::vector{array.to_vector<uint32_t>().at(variable.offset_bytes / isa::word_bytes)};
    outputs[name] = array.viewed_as(request.dtype.value_or(array.dtype()));
  }
  return outputs;
}

}  // namespace vliw5::bind
