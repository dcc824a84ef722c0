// R700's LDS: four banks of 16-byte entries, where a thread writes only its own area and reads any (R7 2.6.2).
#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

constexpr uint32_t banks = 4, entry_bytes = 16;
constexpr uint8_t transposing = 1, one_dword = 2;  // MUX_CNTL.

constexpr uint32_t byte_offset(uint32_t bank, uint32_t dword_in_bank) {
  return (dword_in_bank / 4 * banks + bank) * entry_bytes + dword_in_bank % 4 * 4;
}

// The manual does not say what lies outside the allocation.
void require_inside(const Transfer& transfer, Lanes& offsets, LaneMask lanes, uint32_t bytes) {
  const uint32_t last = transfer.context.tools.confine(offsets, lanes).most;
  if (uint64_t{last} + bytes > transfer.wavefront.lds_bytes)
    transfer.fault(fmt::format("it uses LDS byte {}, but the group has {} bytes", last, transfer.wavefront.lds_bytes));
}

std::byte* memory_of(const Transfer& transfer) {
  return std::as_writable_bytes(std::span(transfer.wavefront.group->lds)).data();
}

Access& add_access(const Transfer& transfer, const Lanes& offsets) {
  ++transfer.context.work.lds_ops;
  Access& access = transfer.context.add_access(AccessKind::lds, transfer.lanes, entry_bytes);
  access.x = offsets;
  return access;
}

// Tells whoever watches of one dword of each lane's entry, once it has been read or written.
void report(const Transfer& transfer, Touch touch, const Lanes& offsets, uint32_t dword, LaneMask lanes) {
  const Context& context = transfer.context;
  if (!context.launch.checker && !context.after_lds_request) return;
  Lanes dwords;
  context.tools.offset(dwords, offsets, 4 * dword, ~0U);
  if (context.after_lds_request) context.after_lds_request(transfer.wavefront, touch, dwords, lanes);
  if (context.launch.checker)
    context.launch.checker->touch_lds(transfer.wavefront, touch, dwords, 4, lanes, transfer.line);
}

void transpose_quads(const Channels& channels) {
  for (int first = 0; first < lane_count; first += 4)
    for (int i = 0; i < 4; ++i)
      for (int j = 0; j < i; ++j) std::swap((*channels[i])[first + j], (*channels[j])[first + i]);
}

}  // namespace

void owned_lds_write(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  const uint32_t lanes = transfer.context.launch.config.simd.lanes;
  const uint32_t first_thread = fetch.lds_group_relative ? transfer.wavefront.index_in_group * lanes : 0;
  for (uint32_t step = 0; step <= fetch.burst_count; ++step) {
    Lanes offsets;
    for (uint32_t lane = 0; lane < lane_count; ++lane)
      offsets[lane] = byte_offset(
          lane % banks, ((first_thread + lane) / banks * fetch.lds_stride + fetch.lds_index + 4 * step) & ~3U);
    require_inside(transfer, offsets, transfer.lanes, entry_bytes);
    ConstChannels in{};
    for (uint32_t i = 0; i < isa::channels; ++i)
      if (fetch.src_sel[i] <= isa::select_one)
        in[i] = &transfer.read(static_cast<int>(fetch.src_gpr + step), fetch.src_rel, fetch.src_sel[i]);
    if (transfer.context.guard) transfer.context.guard->touch_lds(Use::write, offsets, entry_bytes);
    transfer.context.tools.scatter(memory_of(transfer), offsets, in.data(), transfer.lanes);
    for (uint32_t i = 0; i < isa::channels; ++i)
      if (in[i]) report(transfer, Touch::write, offsets, i, transfer.lanes);
    add_access(transfer, offsets);
  }
}

void owned_lds_read(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  // A copy, since a burst may overwrite the register.
  const auto source = [&](size_t i) -> Lanes { return transfer.read(fetch.src_gpr, fetch.src_rel, fetch.src_sel[i]); };
  const Lanes owner = source(0), dword = source(1);
  const LaneMask asking = fetch.broadcast ? transfer.lanes & -transfer.lanes : transfer.lanes;
  const Transfer receiving{transfer.context, transfer.wavefront, fetch.broadcast ? all_lanes : transfer.lanes,
                           fetch.line};
  const uint32_t bytes = fetch.lds_mux == one_dword ? 4 : entry_bytes;

  for (uint32_t step = 0; step <= fetch.burst_count; ++step) {
    constexpr uint32_t far = 1 << 24;  // Past any LDS, and small enough not to wrap.
    Lanes offsets;
    for (int lane = 0; lane < lane_count; ++lane)
      offsets[lane] =
          byte_offset(owner[lane] % banks, std::min(dword[lane] + fetch.lds_index + 4 * step, far)) & ~(bytes - 1);
    require_inside(transfer, offsets, asking, bytes);  // This gives a broadcast's one offset to every lane.
    const auto wanted = [&](uint32_t dword_of_entry) {
      if (fetch.lds_mux == one_dword || fetch.lds_mux == transposing) return true;
      return std::ranges::count(fetch.dst_sel, dword_of_entry) > 0;
    };
    for (uint32_t i = 0; i < bytes / 4; ++i)
      if (wanted(i)) report(transfer, Touch::read, offsets, i, asking);
    if (transfer.context.guard) transfer.context.guard->touch_lds(Use::read, offsets, bytes);
    if (transfer.context.launch.checker && !fetch.waterfall)
      transfer.context.launch.checker->read_without_waterfall(transfer.wavefront, offsets, asking, fetch.line);

    const Destination destination(receiving, static_cast<int>(fetch.dst_gpr + step), fetch.dst_rel, fetch.dst_sel);
    const Channels& out = destination.components();
    gather_bytes(transfer.context.tools, out, memory_of(transfer), offsets, bytes);
    if (fetch.lds_mux == one_dword) *out[1] = *out[2] = *out[3] = *out[0];
    if (fetch.lds_mux == transposing) transpose_quads(out);
    destination.commit();
    Access& access = add_access(transfer, offsets);
    access.broadcast = fetch.broadcast;
    access.waterfall = fetch.waterfall;
  }
}

}  // namespace vliw5::exec
