// Image and sampler arguments.
#include "sim/bind/images.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sim/bind/binder.hpp"
#include "sim/bind/layouts.hpp"
#include "support/errors.hpp"

namespace vliw5::bind {
namespace {

// The caller's format, or else the one that suits the kernel's reads and writes.
const ChannelType& channel_type(std::string_view texel_type, const Input& input) {
  const DType dtype = input.array.dtype();
  const bool is_stated = input.raw || input.channel_order;
  const bool takes_floats = !is_stated && texel_type.starts_with("float");
  const bool takes_integers = !is_stated && !takes_floats && !texel_type.empty();
  const bool is_narrow_integer = dtype_kind(dtype) != 'f' && item_bytes(dtype) < isa::word_bytes;
  const ChannelType* type = std::ranges::find_if(channel_types, [&](const ChannelType& candidate) {
    return candidate.dtype == dtype && (!is_narrow_integer || candidate.raw == (input.raw || takes_integers));
  });
  if (type != std::end(channel_types) && !(type->raw ? takes_floats : takes_integers)) return *type;
  throw InputError(fmt::format("the array holds {}; expected {}", dtype_name(dtype),
                               takes_floats     ? "float32, float16, or integers of 8 or 16 bits to be normalised"
                               : takes_integers ? "integers of 8, 16 or 32 bits"
                                                : "float32, float16, or integers of 8, 16 or 32 bits"));
}

// As (D, H, W, C). An array's layers lie along the axis after those that are sampled.
Shape full_shape(const Array& array, isa::ImageType type) {
  constexpr std::string_view axes[] = {"W", "W", "N, W", "H, W", "N, H, W", "D, H, W"};  // By isa::ImageType.
  Shape shape = array.shape();
  if (shape.size() == isa::coordinate_count(type)) shape.push_back(1);
  if (shape.size() != isa::coordinate_count(type) + 1 || shape.back() > isa::channels || array.size() == 0)
    throw InputError(fmt::format("the array is {0}; an {1} is ({2}), or ({2}, C) with at most 4 channels",
                                 array.description(), isa::image_type_names[static_cast<size_t>(type)],
                                 axes[static_cast<size_t>(type)]));
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  return shape;
}

}  // namespace

exec::Image declared_image(isa::ImageType type, std::string_view texel_type, const Input& input) {
  const bool raw = channel_type(texel_type, input).raw;
  exec::Image image = texture_layout(input.array.viewed_as(input.array.dtype(), full_shape(input.array, type)), raw);
  image.sampled_axes = isa::sampled_axes(type);
  return image;
}

std::vector<uint32_t> Binder::bind_image(const isa::Argument& argument, Slot& slot) {
  using enum isa::ChannelOrder;
  const bool written = argument.kind == isa::Argument::Kind::write_image;
  const ChannelType& type = channel_type(argument.type, *slot.input);
  slot.prepare(written);
  exec::Image image = declared_image(argument.image_type, argument.type, *slot.input);
  const isa::ChannelOrder order = slot.input->channel_order.value_or(std::array{r, rg, rgb, rgba}[image.channels - 1]);
  image.channel_map = isa::channel_map(order);
  image = place(slot, image);
  if (!(written ? bindings_.typed_uavs : bindings_.textures).emplace(argument.target, image).second)
    throw InputError(fmt::format("{}{} is given twice", written ? "uav" : "i", argument.target));
  if (written) bindings_.spaces[isa::Resource::uav(argument.target)].parts = {{0, image.memory}};
  const auto as_float = [](uint32_t size) { return std::bit_cast<uint32_t>(static_cast<float>(size)); };
  return {image.width,           image.height,           image.depth,           type.number,
          as_float(image.width), as_float(image.height), as_float(image.depth), static_cast<uint32_t>(order)};
}

uint32_t Binder::bind_sampler(const isa::Argument& argument, const Array& value) {
  const bool is_word = value.dtype() == DType::uint32 && value.size() == 1;
  const std::optional<isa::Sampler> sampler =
      is_word ? isa::sampler_of_word(value.to_vector<uint32_t>()[0]) : std::nullopt;
  if (!sampler) throw InputError("give a sampler by its mode, such as linear,wrap,normalized");
  set_sampler(argument.target, *sampler);
  return isa::sampler_word(*sampler);
}

void Binder::set_sampler(int slot, const isa::Sampler& sampler) {
  if (!bindings_.samplers.emplace(slot, sampler).second)
    throw InputError(fmt::format("sampler s{} is the kernel's own, and cannot be given by name", slot));
}

}  // namespace vliw5::bind
