#include "sim/bind/binder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/bind/geometry.hpp"
#include "sim/bind/layouts.hpp"
#include "sim/bind/parse.hpp"
#include "sim/bind/types.hpp"
#include "sim/bind/variables.hpp"
#include "sim/exec/decoded.hpp"
#include "sim/timing/layout.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/hash.hpp"

namespace vliw5::bind {
namespace {

using Kind = Port::Kind;

void add_columns(std::vector<exec::RegisterColumn>& columns, const Port& port, const Array& array, size_t stride) {
  const std::span<uint32_t> words = array.as<uint32_t>();
  for (size_t i = 0; i < port.channels.size(); ++i)
    columns.push_back({static_cast<uint8_t>(port.number), port.channels[i], &words[i % words.size()], stride});
}

void check_rows(std::optional<size_t> rows, size_t threads) {
  if (rows && *rows != threads)
    throw InputError(fmt::format("the array has {} rows, but the launch has {} threads", *rows, threads));
}

exec::Image image_layout(const Slot& slot) {
  const Input& source = *slot.source();
  if (!source.layout) return texture_layout(slot.array, source.raw);
  const exec::Image& image = *source.layout;
  const uint64_t bytes = volume({image.pitch(), image.height, image.depth}) * image.texel_bytes();
  if (image.width == 0 || bytes == 0 || bytes > slot.array.bytes().size())
    throw InputError(fmt::format("its layout takes {} bytes, but the array has {}", bytes, slot.array.bytes().size()));
  return image;
}

Launch port_launch(const isa::Program& program, const Launch& named) {
  if (!program.metadata.variables.empty()) return launch_by_ports(program.metadata, named);
  Launch launch = named;
  launch.outputs.clear();
  for (const auto& [name, output] : named.outputs)
    if (const std::string port = output_port(program, named, name); !launch.outputs.emplace(port, output).second)
      throw InputError(port + " is asked for twice, by its number and by its name");
  return launch;
}

}  // namespace

Binder::Binder(const exec::Kernel& kernel, const Launch& launch, const config::Config& config, AddressSpace& addresses)
    : program_(kernel.program()),
      needs_(kernel.needs()),
      named_launch_(launch),
      launch_(port_launch(program_, launch)),
      config_(config),
      addresses_(addresses),
      slots_(gather_slots(launch_)) {
  bindings_.geometry = launch_geometry(program_.metadata, launch);
  bindings_.samplers = launch.samplers;
  for (const auto& [slot, sampler] : program_.metadata.samplers) set_sampler(slot, sampler);
  bindings_.lds_bytes = program_.metadata.lds_bytes;
  for (const auto& [name, slot] : slots_)
    if (const Input* source = slot.source()) {
      description_.add(name + ".array", source->array.description() + (source->raw ? " raw" : ""));
      if (launch.options.hash_inputs) description_.add(name + ".hash", content_hash(source->array.bytes()));
    }
  settle_types(slots_, kernel);
  for (auto& entry : slots_) in_context(entry.first, [&] { bind(entry.second); });
  space_pointers_out();
  bind_tables(kernel.decoded().code.data.size());
  bind_arguments();
  bind_launch_constants();
  bindings_.private_address = addresses.top();
}

void Binder::bind(Slot& slot) {
  const Kind kind = slot.port.kind;
  const Input* source = slot.source();
  if (!source && kind == Kind::argument) throw InputError("the launch has no such array argument; they count from 0");
  if (!source && kind != Kind::pixel_output && kind != Kind::gpr)
    throw InputError(fmt::format("to be saved it needs an input, which gives its size (--in {}=...)", slot.port.name));
  // An output type that does not fit is refused now, not after the run.
  if (source && slot.output && slot.output->dtype && kind != Kind::gpr) source->array.viewed_as(*slot.output->dtype);

  switch (kind) {
    case Kind::texture: return bind_texture(slot);
    case Kind::pixel_output: return bind_pixel_output(slot);
    case Kind::constants:
    case Kind::memory:
    case Kind::uav: return bind_space(slot);
    case Kind::gpr: return bind_register(slot);
    case Kind::loop:
      slot.prepare(false);
      bindings_.loop_constants[slot.port.number] = loop_constant(slot.array);
      return;
    case Kind::boolean:
      slot.prepare(false);
      bindings_.bool_constants |= uint32_t{bool_constant(slot.array)} << slot.port.number;
      return;
    case Kind::argument: return;
  }
}

exec::Memory Binder::place(Slot& slot, uint64_t device_bytes) {
  const bool remote = slot.source() && slot.source()->remote;
  const bool uploaded = slot.input && !addresses_.holds(slot.input->buffer);
  const bool downloaded = slot.output && !(slot.output->into && slot.output->into->buffer);
  if (!remote) transfer_bytes_ += (uploaded + downloaded) * slot.array.bytes().size();
  if (!slot.owner) slot.owner = std::make_shared<bool>();
  const uint32_t address = addresses_.place(slot.owner, std::max<uint64_t>(device_bytes, slot.array.bytes().size()));
  description_.add(slot.port.name + ".address", int64_t{address});
  // Slot::prepare has padded an array that ends inside a word.
  return {{slot.array.bytes().data(), round_up(slot.array.bytes().size(), isa::word_bytes)}, address, remote};
}

exec::Image Binder::place(Slot& slot, exec::Image image) {
  image.memory = place(slot, timing::Layout(image, config_).bytes());
  return image;
}

void Binder::bind_texture(Slot& slot) {
  if (slot.port.level > 0) {
    const std::string before = name_of_level(fmt::format("i{}", slot.port.number), slot.port.level - 1);
    if (!slots_.contains(before)) throw InputError(fmt::format("the level before it, {}, is not given", before));
    return;  // It is bound with its texture.
  }
  slot.prepare(false);
  bindings_.textures[slot.port.number] = place(slot, image_layout(slot));
  for (uint32_t level = 1; slots_.contains(name_of_level(slot.port.name, level)); ++level)
    in_context(fmt::format("level {}", level), [&] { bind_mipmap(slots_.at(name_of_level(slot.port.name, level))); });
}

// A level has half the texels of the one before along each axis, but for an array's slices.
void Binder::bind_mipmap(Slot& slot) {
  if (!slot.input) throw InputError("to be saved it needs an input");
  slot.prepare(false);
  // Only a texture's first level is watched for writes, so one that the launch could write is read as it was before.
  if (slot.input->buffer) slot.array = slot.array.copy();
  exec::Image& texture = bindings_.textures.at(slot.port.number);
  const exec::Image &before = texture.level(texture.levels() - 1), image = image_layout(slot);
  const auto& kinds = program_.metadata.texture_kinds;
  const auto is_of = [&](isa::TextureKind kind) {
    return kinds.contains(slot.port.number) && kinds.at(slot.port.number) == kind;
  };
  const auto next = [](uint32_t size, bool is_slices) { return is_slices ? size : std::max(size / 2, 1U); };
  const std::array wanted = {next(before.width, false), next(before.height, is_of(isa::TextureKind::array_1d)),
                             next(before.depth, is_of(isa::TextureKind::array_2d))};
  if (wanted == std::array{before.width, before.height, before.depth})
    throw InputError("the level before it is the smallest that there can be");
  if (wanted != std::array{image.width, image.height, image.depth})
    throw InputError(fmt::format("it needs a width, height and depth of {}, but the array is {}",
                                 fmt::join(wanted, ", "), slot.array.description()));
  if (image.format != texture.format || image.channels != texture.channels || image.integer != texture.integer)
    throw InputError("its type or its number of channels differs from the texture's");
  texture.mipmaps.push_back(place(slot, image));
}

void Binder::bind_pixel_output(Slot& slot) {
  if (program_.metadata.stage != isa::Stage::pixel) throw InputError("only a launch with a domain has pixel outputs");
  if (!needs_.outputs.contains(slot.port.number))
    throw InputError(needs_.outputs.empty()
                         ? "the kernel writes no pixel output"
                         : fmt::format("the kernel writes only o{}", fmt::join(needs_.outputs, ", o")));
  if (slot.source())
    slot.prepare(true);
  else
    slot.array = new_pixel_output(slot.output->dtype.value_or(slot.port.default_dtype()), bindings_.geometry);
  const bool is_stated = slot.source() && slot.source()->layout;
  bindings_.outputs[slot.port.number] =
      place(slot, is_stated ? image_layout(slot) : pixel_output_layout(slot.array, bindings_.geometry));
}

void Binder::bind_space(Slot& slot) {
  const Port& port = slot.port;
  const isa::Resource resource(port.name);
  slot.prepare(needs_.spaces_written.contains(resource) || resource.kind == isa::Resource::Kind::gds);
  if (slot.array.size() == 0) throw InputError("the array is empty");
  const bool typed = port.kind == Kind::uav && needs_.typed_uavs.contains(port.number);
  if (typed) bindings_.typed_uavs[port.number] = place(slot, image_layout(slot));
  bindings_.spaces[resource].parts = {{0, typed ? bindings_.typed_uavs[port.number].memory : place(slot, 0)}};
}

void Binder::bind_register(Slot& slot) {
  const Port& port = slot.port;
  const size_t threads = volume(bindings_.geometry.grid);
  if (slot.input) {
    for (const exec::RegisterColumn& column : bindings_.registers_in)
      if (column.gpr == port.number && std::ranges::count(port.channels, column.chan) > 0)
        throw InputError(fmt::format("R{}.{} is given twice", port.number, "xyzw"[column.chan]));
    const Array& values = slot.input->array;
    const std::optional<size_t> rows = register_rows(port, values);
    check_rows(rows, threads);
    add_columns(bindings_.registers_in, port, values, rows ? port.channels.size() : 0);
  }
  if (!slot.output) return;
  const DType dtype = slot.output->dtype.value_or(slot.input ? slot.input->array.dtype() : port.default_dtype());
  slot.array = slot.output->into ? slot.output->into->array : new_register_output(port, dtype, threads);
  if (slot.output->into) {
    check_rows(register_rows(port, slot.array).value_or(1), threads);
    if (slot.array.as<uint32_t>().size() < port.channels.size()) throw InputError("the output array is too small");
  }
  add_columns(bindings_.registers_out, port, slot.array, port.channels.size());
}

void Binder::bind_constants(int buffer, std::vector<uint32_t> words) {
  const auto resource = isa::Resource::constant_buffer(buffer);
  const std::string name = resource.name();
  if (bindings_.spaces.contains(resource))
    throw InputError(name + ": the launch itself fills this buffer for this kernel");
  Slot& slot = slots_[name] = {parse_port(name)};
  slot.array = std::move(words);
  bindings_.spaces[resource].parts = {{0, place(slot, 0)}};
}

std::map<std::string, Array> Binder::outputs() const {
  for (const auto& [name, slot] : slots_) slot.settle();
  const bool is_shader = !program_.metadata.variables.empty();
  std::map<std::string, Array> outputs;
  for (const auto& [name, output] : (is_shader ? launch_ : named_launch_).outputs)
    outputs[name] = slots_.at(parse_port(output_port(program_, named_launch_, name)).name).result();
  return is_shader ? outputs_by_name(program_.metadata, named_launch_, outputs) : outputs;
}

}  // namespace vliw5::bind
