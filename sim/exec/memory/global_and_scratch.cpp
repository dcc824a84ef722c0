// The global buffer, which is indexed in dwords, and scratch, a private array of 128-bit elements.
#include <fmt/core.h>

#include <cstring>

#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

Lanes global_offsets(const Transfer& transfer, const MemoryElement& where) {
  const LaneTools& tools = transfer.context.tools;
  Lanes offsets = where.index ? *where.index : Lanes{};
  tools.offset(offsets, offsets, where.array_base + where.burst_step * where.element_dwords, ~0U);
  tools.scale(offsets, offsets, 4, 0);
  return offsets;
}

// Calls visit(the element's four channels, the lanes that use it), and fills in device addresses.
template <class Visit>
void for_each_scratch_element(const Transfer& transfer, const MemoryElement& where, Access& access, Visit visit) {
  Wavefront& wavefront = transfer.wavefront;
  const uint32_t elements = transfer.context.launch.kernel.scratch_vectors;
  // ARRAY_SIZE is the last index, to which the hardware clamps (R7 3.4.2.1). A listing that omits it has no clamp.
  Lanes index = where.index ? *where.index : Lanes{};
  if (where.array_size > 0)
    for_each_lane(transfer.lanes, [&](int lane) {
      if (index[lane] <= where.array_size) return;
      index[lane] = static_cast<int32_t>(index[lane]) < 0 ? 0 : where.array_size;
      transfer.context.count_out_of_range(1);
    });

  const uint32_t slot = wavefront.hardware_id * transfer.context.launch.config.simd.engines +
                        wavefront.group->simd % transfer.context.launch.config.simd.engines;
  for (LaneMask lanes = transfer.lanes; lanes;) {
    const uint32_t first = index[std::countr_zero(lanes)];
    const uint64_t element = uint64_t{first} + where.array_base + where.burst_step;
    if (element >= elements)
      transfer.fault(fmt::format("it uses scratch element {}, but the program has {}", element, elements));
    const uint32_t address =
        transfer.context.launch.resources.scratch_address() +
        (slot * elements + static_cast<uint32_t>(element)) * 16 * transfer.context.launch.config.simd.lanes;
    LaneMask same = 0;
    for_each_lane(lanes, [&](int lane) {
      if (index[lane] != first) return;
      same |= lane_bit(lane);
      access.x[lane] = address + 16 * lane;
    });
    visit(&wavefront.scratch[element * isa::channels], same);
    lanes &= ~same;
  }
}

}  // namespace

void read_memory(const Transfer& transfer, const MemoryElement& where, uint32_t bytes, const Channels& out) {
  Context& context = transfer.context;
  Access& access = context.add_access(AccessKind::uncached_read, transfer.lanes, bytes);
  const uint32_t dwords = (bytes + 3) / 4;
  if (where.scratch)
    return for_each_scratch_element(transfer, where, access, [&](const Lanes* element, LaneMask lanes) {
      for (uint32_t i = 0; i < dwords; ++i) context.tools.blend(*out[i], element[i], lanes);
    });

  const Space& space = context.launch.resources.global();
  const Lanes offsets = global_offsets(transfer, where);
  const LaneMask strayed = read_space(context, space, offsets, bytes, out, access);
  context.count_out_of_range(strayed);
  if (!strayed || context.launch.kernel.program.metadata.global_space.is_uav()) return;  // IL, UAV_RAW_LOAD: 0.
  // Past the end, a read gives the last dword (R6xx register guide, SX_MEMORY_EXPORT_SIZE).
  const auto memory = space.parts.empty() ? std::span<std::byte>() : space.parts.back().memory.bytes;
  if (memory.size() < 4) return;
  const std::byte* last = &memory[memory.size() / 4 * 4 - 4];
  if (context.guard) context.guard->touch_memory(Use::read, last, Lanes{}, 4);
  for_each_lane(strayed, [&](int lane) {
    for (uint32_t i = 0; i < dwords; ++i)
      if (uint64_t{offsets[lane]} + uint64_t{4} * (i + 1) > memory.size()) std::memcpy(&(*out[i])[lane], last, 4);
  });
}

Access& write_memory(const Transfer& transfer, const MemoryElement& where, const ConstChannels& in) {
  Context& context = transfer.context;
  Access& access = context.add_access(AccessKind::buffer_write, transfer.lanes, span_bytes(in));
  if (where.scratch)
    for_each_scratch_element(transfer, where, access, [&](Lanes* element, LaneMask lanes) {
      for (int i = 0; i < isa::channels; ++i)
        if (in[i]) context.tools.blend(element[i], *in[i], lanes);
    });
  else
    context.count_out_of_range(
        write_space(context, context.launch.resources.global(), global_offsets(transfer, where), in, access));
  return access;
}

}  // namespace vliw5::exec
