// Pointer arguments. A kernel may reach any buffer through any UAV, so each UAV holds them all. They lie far apart
// there, whatever their device addresses, so that an access past the end of one cannot land in the next.
#include <fmt/format.h>

#include <algorithm>

#include "isa/launch_constants.hpp"
#include "sim/bind/binder.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"

namespace vliw5::bind {
namespace {

constexpr uint64_t pointer_limit = uint64_t{1} << 32;
constexpr uint64_t max_own_bytes = uint64_t{1} << 30;

exec::Memory part_of(const exec::Memory& whole, uint32_t offset, uint32_t bytes) {
  const size_t in_words = round_up<size_t>(bytes, isa::word_bytes);
  if (offset % isa::word_bytes != 0 || offset + in_words > whole.bytes.size())
    throw InputError("its range does not start at a word, or goes past the end of its array");
  return {whole.bytes.subspan(offset, in_words), whole.address + offset, whole.remote};
}

}  // namespace

// Returns the pointer to its start.
uint32_t Binder::add_to_uavs(const exec::Memory& memory, std::optional<uint32_t> fixed_pointer) {
  const auto [entry, is_new] = pointers_.try_emplace({memory.address, memory.bytes.size()});
  if (!is_new) return entry->second;
  const uint64_t pointer = fixed_pointer ? *fixed_pointer : round_up(pointers_end_ + pointer_gap_, page_bytes);
  pointers_end_ = pointer + memory.bytes.size();
  if (pointers_end_ > pointer_limit) throw InputError("the buffers together are past the limit of 4 GiB of pointers");
  for (const isa::Resource space : needs_.spaces())
    if (space.is_uav() && !slots_.contains(space.name()) && !program_.metadata.typed_uavs.contains(space.number))
      bindings_.spaces[space].parts.push_back({static_cast<uint32_t>(pointer), memory});
  return entry->second = pointer;
}

// The gaps share what is left of the pointers' range.
void Binder::space_pointers_out() {
  const isa::Metadata& metadata = program_.metadata;
  uint64_t used = isa::tables_pointer + isa::max_table_bytes + std::span(program_.code).size_bytes();
  used += (metadata.thread_memory_bytes > 0 ? max_own_bytes : 0) + (metadata.group_memory_bytes ? max_own_bytes : 0);
  if (metadata.printing != isa::Printing::none)
    used += metadata.printing == isa::Printing::shared ? isa::printf_buffer_bytes : max_own_bytes;
  for (const Argument& argument : launch_.arguments)
    if (const auto* input = std::get_if<Input>(&argument))
      used += input->pointer_bytes.value_or(input->array.bytes().size()) + page_bytes;
  constexpr size_t other_gaps = 4;  // Before each kind of the kernel's own memory, and at the end.
  pointer_gap_ =
      std::max((pointer_limit - std::min(used, pointer_limit)) / (launch_.arguments.size() + other_gaps), uint64_t{1});
}

// LLVM's tables follow the code, and a pointer to one is its offset there. LLVM reads through the code's fetch buffer
// only where it can tell which table is meant, and otherwise through that of global memory.
void Binder::bind_tables(size_t words_after_code) {
  std::span words(program_.metadata.tables);
  uint32_t pointer = isa::tables_pointer;
  if (program_.metadata.convention == isa::Convention::llvm) {
    words = std::span(program_.code).last(words_after_code);
    pointer = std::span(program_.code).size_bytes() - words.size_bytes();
  }
  // A kernel may have UAVs but no buffer, as when all its pointers are null.
  if (program_.metadata.convention != isa::Convention::none)
    for (const isa::Resource space : needs_.spaces())
      if (space.is_uav()) bindings_.spaces[space];
  if (words.empty()) return;
  Slot& slot = slots_["tables"] = {Port{.name = "tables"}};
  slot.array = std::vector(words.begin(), words.end());
  add_to_uavs(place(slot, 0), pointer);
}

uint32_t Binder::bind_own_memory(const std::string& name, uint64_t bytes) {
  if (bytes > max_own_bytes)
    throw InputError(fmt::format("this launch needs {} MiB of global memory for its {}, past the limit of {}",
                                 bytes >> 20, name, max_own_bytes >> 20));
  Slot& slot = slots_[name] = {Port{.name = name.substr(0, name.find(' '))}};
  slot.array = Array(DType::uint32, Shape{bytes / isa::word_bytes});
  return add_to_uavs(place(slot, 0));
}

uint32_t Binder::bind_pointer(const isa::Argument& argument, Slot& slot) {
  const bool global = argument.kind == isa::Argument::Kind::global;
  const isa::Convention convention = program_.metadata.convention;
  const uint32_t inside = slot.input->pointer_offset;
  if (inside > slot.input->array.bytes().size()) throw InputError("it points past the end of its array");
  slot.prepare(global && std::ranges::any_of(needs_.spaces_written, &isa::Resource::is_uav));
  const exec::Memory memory = place(slot, 0);
  const auto own_buffer = isa::Resource::constant_buffer(argument.target);
  if (!global && convention != isa::Convention::llvm && convention != isa::Convention::own) {
    auto& parts = bindings_.spaces[own_buffer].parts;
    const auto offset = static_cast<uint32_t>(
        parts.empty() ? 0 : round_up(parts.back().offset + parts.back().memory.bytes.size(), isa::register_bytes));
    parts.push_back({offset, memory});
    return offset + inside;
  }
  if (!global && convention == isa::Convention::own && argument.target != 0)
    bindings_.spaces[own_buffer].parts = {{0, {memory.bytes.subspan(inside), memory.address + inside}}};

  // Of a buffer that is passed twice, the kernel works on the first argument's copy.
  const auto [first, is_new] = pointer_arrays_.try_emplace(memory.address, memory);
  if (!is_new) slot.write_back.reset();
  if (const auto bytes = slot.input->pointer_bytes) return add_to_uavs(part_of(first->second, inside, *bytes));
  const uint32_t pointer = add_to_uavs(first->second);
  return memory.bytes.empty() ? 0 : pointer + inside;
}

}  // namespace vliw5::bind
