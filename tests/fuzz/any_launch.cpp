#include "tests/fuzz/any_launch.hpp"

#include <fmt/core.h>

#include <array>
#include <random>

#include "sim/exec/kernel.hpp"

namespace vliw5::fuzz {
namespace {

constexpr size_t constant_buffer_words = 4096 * 4;

// Small integers, which make good addresses and counts, among the edges of each number format.
Array pattern(DType dtype, Shape shape) {
  static const Array words = [] {
    constexpr std::array<uint32_t, 12> edges = {0x3F800000, 0x80000000, 0x7F800000, 0x7FC00000, 0xFFFFFFFF, 0x7FFFFFFF,
                                                0x3FF00000, 0x7FF00000, 0xC0490FDB, 0x4F800000, 0x00100000, 0x40A00000};
    std::mt19937 random;
    std::vector<uint32_t> all(constant_buffer_words);
    for (uint32_t& word : all) word = random() % 2 ? random() % 70 : edges[random() % edges.size()];
    return Array(std::move(all));
  }();
  return {dtype, std::move(shape), words.bytes().data(), nullptr};
}

Array image(uint32_t choice) {
  const std::array<Shape, 4> shapes = {{{8, 8, 4}, {3, 5, 1}, {2, 3, 4, 2}, {1, 33, 3}}};
  constexpr std::array dtypes = {DType::float32, DType::uint8, DType::float16, DType::int16};
  return pattern(dtypes[choice / 4 % 4], shapes[choice % 4]);
}

void choose_threads(Launch& launch, const isa::Metadata& metadata, uint32_t choice) {
  const std::array<std::vector<uint32_t>, 4> extents = {{{8, 8}, {5, 3}, {16, 12}, {35, 9}}};
  if (metadata.stage == isa::Stage::pixel) launch.domain = extents[choice];
  if (metadata.stage != isa::Stage::compute) return;
  launch.grid = extents[choice];
  if (!metadata.group) launch.group = {choice < 2 ? 8U : 16U, 8};
}

void bind_spaces(Launch& launch, const exec::Needs& needs, uint32_t choice) {
  for (const int number : needs.typed_uavs) launch.inputs.emplace(fmt::format("uav{}", number), image(choice));
  for (const isa::Resource space : needs.spaces())
    launch.inputs.emplace(space.name(),
                          pattern(DType::uint32, {space.holds_constants() ? constant_buffer_words : 2001}));
  for (const isa::Resource space : needs.spaces_written) launch.outputs[space.name()];
}

// Arguments and launch constants fill constant buffers of their own.
void bind_arguments(Launch& launch, const isa::Metadata& metadata) {
  using Kind = isa::Argument::Kind;
  if (metadata.launch_buffer) launch.inputs.erase(fmt::format("cb{}", *metadata.launch_buffer));
  if (metadata.convention == isa::Convention::llvm) launch.inputs.erase("cb0");
  for (const isa::Argument& argument : metadata.arguments) {
    launch.inputs.erase(fmt::format("cb{}", argument.constant_buffer));
    const DType dtype = argument.type == "float" ? DType::float32 : DType::uint32;
    if (argument.kind == Kind::local)
      launch.arguments.emplace_back(LocalMemory{256});
    else
      launch.arguments.emplace_back(pattern(dtype, {argument.kind == Kind::value ? argument.size_bytes / 4 : 1024}));
  }
}

void bind_variables(Launch& launch, const isa::Metadata& metadata) {
  using enum isa::Variable::Kind;
  for (const isa::Variable& variable : metadata.variables) {
    Shape shape = {1};
    for (const isa::Variable::Axis& axis : variable.axes) shape.push_back(axis.count);
    if (variable.kind == buffer) shape = {variable.offset_bytes / 4 + 960};
    if (variable.kind == texture) shape = Shape(isa::coordinate_count(variable.image_type) + 1, 4);
    const DType dtype = variable.kind == buffer ? DType::uint32 : find_dtype(variable.type).value_or(DType::uint32);
    const bool is_given = variable.kind == buffer || variable.kind == texture || variable.kind == member;
    if (variable.kind == output) launch.outputs[variable.name];
    if (!is_given || array_bytes(dtype, shape) > 4 * constant_buffer_words) continue;
    launch.inputs.emplace(variable.name, pattern(dtype, shape)).first->second.raw = true;
  }
}

}  // namespace

std::span<Device> devices() {
  static std::array all = {Device("hd3870"), Device("hd4870"),   Device("hd5870"),
                           Device("hd6970"), Device("hd2900xt"), Device("hd6450")};
  return all;
}

Launch any_launch(const Kernel& kernel, uint32_t choices) {
  const isa::Metadata& metadata = kernel.program().metadata;
  const exec::Needs& needs = kernel.decoded(metadata.stage).needs();
  Launch launch{.options = {.hash_inputs = false}};
  choose_threads(launch, metadata, choices & 3);
  if (!metadata.variables.empty()) {
    bind_variables(launch, metadata);
    return launch;
  }
  for (const int number : needs.textures) launch.inputs.emplace(fmt::format("i{}", number), image(choices >> 2));
  for (const int number : needs.outputs) launch.outputs[fmt::format("o{}", number)];
  for (const int number : needs.loop_constants)
    launch.inputs.emplace(fmt::format("loop{}", number), std::vector{3, 1, number - 4});
  launch.inputs.emplace("bool0", std::vector{1});
  launch.samplers[0] = {.linear = (choices >> 6 & 1) != 0,
                        .addressing = static_cast<isa::Addressing>(choices >> 7 & 3)};
  launch.outputs["R0"] = DType::uint32;
  bind_spaces(launch, needs, choices >> 2);
  bind_arguments(launch, metadata);
  return launch;
}

}  // namespace vliw5::fuzz
