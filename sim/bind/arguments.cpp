// Kernel arguments and launch constants, laid out as AMD's OpenCL runtime does. llvm.cpp has Mesa's additions.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sim/bind/binder.hpp"
#include "sim/bind/parse.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace vliw5::bind {
namespace {

using ArgumentKind = isa::Argument::Kind;

constexpr size_t max_constant_buffer_bytes = size_t{isa::constants_per_buffer} * isa::register_bytes;
constexpr size_t launch_constants = 15;

// Enough for any type that fits in the array: OpenCL aligns a type to its size, and long16 is the largest.
uint64_t local_alignment(uint64_t bytes) {
  return std::clamp<uint64_t>(std::bit_floor(bytes), isa::register_bytes, 128);
}

void store(std::vector<uint32_t>& buffer, uint64_t offset, std::span<const std::byte> bytes) {
  const uint64_t end = round_up(offset + bytes.size(), isa::register_bytes);
  if (end > max_constant_buffer_bytes) throw InputError("it lies past the end of its constant buffer");
  buffer.resize(std::max(buffer.size(), end / sizeof(uint32_t)));
  std::ranges::copy(bytes, &std::as_writable_bytes(std::span(buffer))[offset]);
}

void check_value(const isa::Argument& argument, const Array& value) {
  const std::optional<DType> declared = declared_dtype(argument);
  const bool wrong_kind = declared && (dtype_kind(*declared) == 'f') != (dtype_kind(value.dtype()) == 'f');
  if (wrong_kind || value.bytes().size() != argument.size_bytes)
    throw InputError(fmt::format("the kernel takes {} bytes{}{}, not {}", argument.size_bytes, declared ? " of " : "",
                                 declared ? dtype_name(*declared) : "", value.description()));
}

// A pointer is the buffer's device address in every UAV, as the kernel may reach any buffer through any of them.
// Returns whether the buffer is new there.
bool add_part(exec::Space& space, const exec::Space::Part& part) {
  const auto next = std::ranges::lower_bound(space.parts, part.offset, {}, &exec::Space::Part::offset);
  const bool fresh = next == space.parts.end() || next->offset != part.offset;
  if (fresh) space.parts.insert(next, part);
  return fresh;
}

bool is_uav(const std::string& space) { return space.starts_with("uav"); }

}  // namespace

void Binder::bind_arguments() {
  const std::vector<isa::Argument>& declared = program_.metadata.arguments;
  check_argument_count(program_, launch_.arguments.size());
  std::map<int, std::vector<uint32_t>> buffers;
  for (size_t i = 0; i < declared.size(); ++i) {
    const isa::Argument& argument = declared[i];
    const auto* local = std::get_if<LocalMemory>(&launch_.arguments[i]);
    std::vector<uint32_t>& buffer = buffers[argument.constant_buffer];
    in_context(argument_name(program_, i), [&] {
      if ((argument.kind == ArgumentKind::local) != (local != nullptr))
        throw InputError(local ? "this is not a __local argument" : "give a __local argument's size, as local:BYTES");
      uint32_t pointer = 0;
      if (local) {
        pointer = bind_local(*local);
        description_.add(fmt::format("arg{}.local_bytes", i), int64_t{local->bytes});
      } else if (Slot& slot = slots_.at(fmt::format("arg{}", i)); argument.kind == ArgumentKind::value) {
        slot.prepare(false);
        check_value(argument, slot.array);
        return store(buffer, argument.offset_bytes, slot.array.bytes());
      } else {
        pointer = bind_pointer(argument, slot);
      }
      store(buffer, argument.offset_bytes, std::as_bytes(std::span(&pointer, 1)));
    });
  }
  if (program_.metadata.convention == isa::Convention::llvm) add_llvm_constants(buffers[0]);
  for (auto& [number, words] : buffers) bind_constants(number, std::move(words));
}

uint32_t Binder::bind_local(const LocalMemory& local) {
  const uint32_t start = round_up(bindings_.lds_bytes, local_alignment(local.bytes));
  const uint64_t end = uint64_t{start} + local.bytes;
  if (end > uint64_t{1024} * config_.lds.kib)
    throw InputError(
        fmt::format("a group would need {} bytes of LDS, but {} has {} KiB", end, config_.name, config_.lds.kib));
  bindings_.lds_bytes = end;
  return start;
}

uint32_t Binder::bind_pointer(const isa::Argument& argument, Slot& slot) {
  const bool global = argument.kind == ArgumentKind::global;
  const uint32_t inside = slot.input->pointer_offset;
  if (inside > slot.input->array.bytes().size()) throw InputError("it points past the end of its array");
  slot.prepare(global && std::ranges::any_of(needs_.spaces_written, is_uav));
  const exec::Memory memory = place(slot, 0);
  if (!global && program_.metadata.convention != isa::Convention::llvm) {
    auto& parts = bindings_.spaces[fmt::format("cb{}", argument.target)].parts;
    const auto offset = static_cast<uint32_t>(
        parts.empty() ? 0 : round_up(parts.back().offset + parts.back().memory.bytes.size(), isa::register_bytes));
    parts.push_back({offset, memory});
    return offset + inside;
  }
  const uint32_t start = pointer_base_ + memory.address;
  bool fresh = false;
  for (const auto* spaces : {&needs_.spaces_read, &needs_.spaces_written})
    for (const std::string& space : *spaces)
      if (is_uav(space) && !slots_.contains(space)) fresh |= add_part(bindings_.spaces[space], {start, memory});
  // Of a buffer that is passed twice, the kernel works on the first argument's copy.
  if (!fresh) slot.write_back.reset();
  return memory.bytes.empty() ? 0 : start + inside;
}

void Binder::bind_launch_constants() {
  if (!program_.metadata.launch_buffer) return;
  const auto& [grid, group] = bindings_.geometry;
  std::vector<uint32_t> words(launch_constants * isa::channels);
  const auto constant = [&words](size_t index) { return &words[index * isa::channels]; };
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    constant(0)[axis] = grid[axis];
    constant(1)[axis] = group[axis];
    constant(2)[axis] = divide_up(grid[axis], group[axis]);
    constant(6)[axis] = launch_.global_offset[axis];
  }
  constant(0)[3] = std::max(launch_.grid.size(), launch_.domain.size());
  std::ranges::transform(std::array{0.0F, 0.5F, 1.0F, 2.0F}, constant(5),
                         [](float value) { return std::bit_cast<uint32_t>(value); });
  bind_constants(*program_.metadata.launch_buffer, std::move(words));
}

}  // namespace vliw5::bind
