#include "drivers/common/repeats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/bind/parse.hpp"
#include "sim/config/registry.hpp"
#include "support/hash.hpp"

namespace vliw5::drivers {
namespace {

// Images may view one buffer in several formats.
std::string describe(const exec::Image& layout) {
  return fmt::format(" {}x{}x{}+{} {} {} {} {}", layout.width, layout.height, layout.depth, layout.row_padding,
                     layout.channels, fmt::underlying(layout.format), layout.integer, layout.linear);
}

std::string describe(const Input& input) {
  const std::string place = input.buffer ? fmt::format("{}+{}:{}", fmt::ptr(input.array.bytes().data()),
                                                       input.pointer_offset, input.pointer_bytes.value_or(0))
                                         : content_hash(input.array.bytes());
  return fmt::format(" {} {} {} {} {}{}", place, input.array.description(), input.raw, input.remote,
                     fmt::underlying(input.channel_order.value_or(isa::ChannelOrder{})),
                     input.layout ? describe(*input.layout) : "");
}

// All but the buffers' contents.
std::string describe(const Kernel& kernel, const Launch& launch) {
  std::string text =
      fmt::format("{} {} {} {} {}", fmt::ptr(&kernel.program()), fmt::join(launch.domain, "x"),
                  fmt::join(launch.grid, "x"), fmt::join(launch.group, "x"), fmt::join(launch.global_offset, "x"));
  text += fmt::format(" {}", fmt::join(launch.domain_origin, "x"));
  for (const Argument& argument : launch.arguments) {
    const auto* input = std::get_if<Input>(&argument);
    text += input ? describe(*input) : fmt::format(" local:{}", std::get<LocalMemory>(argument).bytes);
  }
  for (const auto& [name, input] : launch.inputs) text += " in:" + name + describe(input);
  for (const auto& [name, output] : launch.outputs)
    text += " out:" + name + (output.into ? describe(*output.into) : "");
  for (const auto& [number, sampler] : launch.samplers)
    text += fmt::format(" s{}:{}", number, bind::sampler_text(sampler));
  return text;
}

void for_each_buffer(const Launch& launch, auto visit) {
  const auto visit_resident = [&](const Input* input) {
    if (input && input->buffer) visit(input->array.bytes());
  };
  for (const Argument& argument : launch.arguments) visit_resident(std::get_if<Input>(&argument));
  for (const auto& [name, input] : launch.inputs) visit_resident(&input);
  for (const auto& [name, output] : launch.outputs) visit_resident(output.into ? &*output.into : nullptr);
}

// Otherwise it writes memory that is not watched.
bool writes_only_buffers(const Launch& launch) {
  return std::ranges::all_of(launch.outputs,
                             [](const auto& named) { return named.second.into && named.second.into->buffer; }) &&
         std::ranges::all_of(launch.inputs,
                             [](const auto& named) { return named.second.buffer || !named.second.in_place; });
}

std::string hash_of_buffers(const Launch& launch) {
  std::string hashes;
  for_each_buffer(launch, [&](std::span<const std::byte> bytes) { hashes += content_hash(bytes); });
  return hashes;
}

// Hashing is to cost a few per cent of the simulation at most. That is judged by the work and not by the host's clock,
// so that a program skips the same launches every time.
bool worth_watching(const Launch& launch, const Result& result) {
  constexpr uint64_t bundles_an_access = 16, bytes_a_bundle = 8, least_bundles = 20000;
  size_t bytes = 0;
  for_each_buffer(launch, [&](std::span<const std::byte> buffer) { bytes += buffer.size(); });
  const events::Work& work = result.work;
  return work.bundles + bundles_an_access * (work.fetches + work.exports) > least_bundles + bytes / bytes_a_bundle;
}

}  // namespace

Result Repeats::run(Device& device, const Kernel& kernel, const Launch& launch) {
  if (stale_.exchange(false)) last_.reset();
  const bool repeats = last_ && last_->launch == describe(kernel, launch) && last_->contents == hash_of_buffers(launch);
  if (repeats && last_->changed_nothing) return last_->result;

  const std::optional<Last> before = std::exchange(last_, std::nullopt);
  Result result = device.run(kernel, launch);
  const bool prints = kernel.program().metadata.printing != isa::Printing::none;
  if (prints || !worth_watching(launch, result) || !writes_only_buffers(launch)) return result;
  if (config::keeps_state(device.config())) return result;
  last_ = {describe(kernel, launch), hash_of_buffers(launch), result};
  last_->changed_nothing = repeats && last_->contents == before->contents;
  last_->result.host_seconds = 0;
  return result;
}

}  // namespace vliw5::drivers
