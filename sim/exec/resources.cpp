#include "sim/exec/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace vliw5::exec {
namespace {

constexpr uint32_t return_buffer_bytes = 1 << 20;

using ResourceKind = isa::Resource::Kind;

}  // namespace

Resources::Resources(const DecodedKernel& kernel, const Bindings& bindings, const config::Config& config)
    : kernel_(kernel),
      bindings_(bindings),
      gds_dwords_(static_cast<size_t>(config.gds.kib) * 256),
      next_address_(bindings.private_address) {
  require_needs();
  for (const auto& [number, image] : bindings_.textures) {
    textures_.resize(number + 1);
    textures_[number] = &image;
    detail_matters_ |= image.levels() > 1;
  }
  for (const auto& [number, sampler] : bindings_.samplers) {
    samplers_.at(number) = sampler;
    detail_matters_ |= sampler.min_linear.has_value();
  }
  for (const auto* loops : {&kernel.program.metadata.loop_constants, &bindings_.loop_constants})
    for (const auto& [number, constant] : *loops) loop_constants_.at(number) = constant;

  for (const auto& [number, words] : kernel.program.metadata.constant_data) constant_buffers_.at(number) = &own(words);
  for (const auto& [resource, space] : bindings_.spaces) {
    if (resource.kind == ResourceKind::constant_buffer) constant_buffers_.at(resource.number) = &space;
    if (resource.is_uav()) uavs_.at(resource.number) = &space;
  }
  global_ = find(kernel.program.metadata.global_space);
  constant_file_ = find(ResourceKind::constant_file);

  const Geometry& domain = bindings_.geometry;
  const uint32_t width = domain.origin[0] + domain.grid[0], height = domain.origin[1] + domain.grid[1];
  for (int number = 0; number <= pixel_targets; ++number) {
    const auto bound = bindings_.outputs.find(number);
    Image& output = outputs_[number] = bound != bindings_.outputs.end() ? bound->second : Image{{}, width, height};
    // Padded to whole tiles of any size that timing uses.
    if (bound == bindings_.outputs.end() && kernel.needs.outputs.contains(number))
      output.memory.address = reserve((uint64_t{width} + 128) * (height + 128) * output.texel_bytes());
  }
  outputs_.back().channels = 1;
  outputs_.back().memory.address = next_address_;
  return_address_ = reserve(return_buffer_bytes);
}

void Resources::require_needs() const {
  const Needs& needs = kernel_.needs;
  std::vector<std::string> missing;
  for (const int number : needs.textures)
    if (!bindings_.textures.contains(number)) missing.push_back(fmt::format("i{}", number));
  for (const isa::Resource resource : needs.spaces())
    if (!bindings_.spaces.contains(resource)) missing.push_back(resource.name());
  for (const int number : needs.loop_constants)
    if (!bindings_.loop_constants.contains(number)) missing.push_back(fmt::format("loop{}", number));
  if (!missing.empty())
    throw InputError({kernel_.program.source_name},
                     fmt::format("the kernel uses {}, which the launch does not give", fmt::join(missing, ", ")));
}

uint32_t Resources::reserve(uint64_t bytes) {
  constexpr uint64_t page = 4096;
  return std::exchange(next_address_, static_cast<uint32_t>(next_address_ + (bytes + page - 1) / page * page));
}

const Space& Resources::own(std::span<const uint32_t> words) {
  // No instruction writes constants or code.
  const std::span writable(const_cast<uint32_t*>(words.data()), words.size());
  return own_spaces_.emplace_back(Space{{{0, {std::as_writable_bytes(writable), reserve(words.size_bytes())}}}});
}

const Space* Resources::find(isa::Resource resource) {
  if (const auto bound = bindings_.spaces.find(resource); bound != bindings_.spaces.end()) return &bound->second;
  if (resource.kind == ResourceKind::code) return &own(kernel_.program.code);
  if (resource.kind == ResourceKind::return_buffer) return &return_buffer(resource.number, 0);
  if (resource.kind == ResourceKind::constant_buffer) return constant_buffers_[resource.number];
  if (const Image* image = resource.kind == ResourceKind::texture ? texture(resource.number) : nullptr)
    return &own_spaces_.emplace_back(Space{{{0, image->memory}}});
  return nullptr;
}

[[gnu::noinline]] BufferView Resources::view_of(const isa::FetchInstruction& fetch, int number) {
  const isa::FetchBuffer buffer = exec::fetch_buffer(kernel_.program.metadata, fetch, number);
  BufferView view{find(buffer.source), buffer.stride_bytes, {.channels = buffer.element_dwords}, buffer.cached};
  if (buffer.source.kind == ResourceKind::return_buffer) {
    const int rat = buffer.source.number;
    view.typed = declared_typed_uav(rat);
    if (view.typed) view.stride_bytes = return_slot_bytes(rat);
  }
  if (buffer.source.is_uav() && fetch.op == isa::FetchOp::GET_BUFFER_RESINFO)
    view.typed = declared_typed_uav(buffer.source.number);
  if (view.typed) view.element = texel_element(*view.typed);
  view.element = stated_element(fetch).value_or(view.element);
  return view;
}

const BufferView& Resources::fetch_buffer(uint32_t clause, const isa::FetchInstruction& fetch, int number) {
  if (number != fetch.resource) return indexed_view_ = view_of(fetch, number);
  const std::vector<isa::FetchInstruction>& fetches = kernel_.code.cf[clause].fetches;
  if (views_[clause].empty()) views_[clause].resize(fetches.size());
  std::optional<BufferView>& view = views_[clause][&fetch - fetches.data()];
  if (!view) view = view_of(fetch, number);
  return *view;
}

const Image* Resources::typed_uav(int number) const {
  const auto found = bindings_.typed_uavs.find(number);
  return found != bindings_.typed_uavs.end() ? &found->second : nullptr;
}

const Image* Resources::declared_typed_uav(int number) const {
  return kernel_.program.metadata.typed_uavs.contains(number) ? typed_uav(number) : nullptr;
}

uint32_t Resources::return_slot_bytes(int rat) const {
  const Image* image = declared_typed_uav(rat);
  return image ? round_up(image->texel_bytes(), isa::word_bytes) : isa::word_bytes;
}

Memory Resources::constants(int buffer) const {
  const Space* space = buffer == Constant::constant_file        ? constant_file_
                       : buffer < std::ssize(constant_buffers_) ? constant_buffers_[buffer]
                                                                : nullptr;
  return space && !space->parts.empty() ? space->parts.front().memory : Memory{};
}

const Space& Resources::return_buffer(int rat, size_t slots) {
  ReturnBuffer& buffer = return_buffers_[rat];
  const size_t words = slots * return_slot_bytes(rat) / isa::word_bytes;
  if (words > buffer.words.size() || buffer.space.parts.empty()) {
    buffer.words.resize(std::bit_ceil(words));
    buffer.space.parts = {{0, {std::as_writable_bytes(std::span(buffer.words)), return_address_}}};
  }
  return buffer.space;
}

std::span<uint32_t> Resources::gds() {
  if (gds_.size() != gds_dwords_) {
    gds_.resize(gds_dwords_);
    if (const Space* bound = find(ResourceKind::gds)) {
      const auto bytes = bound->parts.front().memory.bytes;
      std::copy_n(bytes.begin(), std::min(bytes.size(), 4 * gds_.size()),
                  std::as_writable_bytes(std::span(gds_)).begin());
    }
  }
  return gds_;
}

void Resources::save_gds() const {
  const auto bound = bindings_.spaces.find(ResourceKind::gds);
  if (bound == bindings_.spaces.end()) return;
  const auto bytes = bound->second.parts.front().memory.bytes;
  std::copy_n(std::as_bytes(std::span(gds_)).begin(), std::min(bytes.size(), 4 * gds_.size()), bytes.begin());
}

}  // namespace vliw5::exec
