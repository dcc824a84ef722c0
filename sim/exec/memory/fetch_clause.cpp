// Runs a fetch clause, and its vertex fetches and memory reads.
#include <fmt/core.h>

#include "sim/exec/alu/float_mode.hpp"
#include "sim/exec/control_flow.hpp"
#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

void memory_fetch(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  const Element element =
      stated_element(fetch).value_or(Element{.channels = static_cast<uint8_t>(fetch.elem_size + 1)});
  // A copy, because a burst may overwrite the register.
  const Lanes index = fetch.indexed ? transfer.read(fetch.src_gpr, fetch.src_rel, fetch.src_sel[0]) : Lanes{};
  for (uint32_t step = 0; step <= fetch.burst_count; ++step) {
    const MemoryElement where{fetch.op == isa::FetchOp::MEM_RD_SCRATCH,
                              fetch.indexed ? &index : nullptr,
                              fetch.array_base,
                              fetch.array_size,
                              step,
                              fetch.elem_size + 1U};
    const Destination destination(transfer, static_cast<int>(fetch.dst_gpr + step), fetch.dst_rel, fetch.dst_sel,
                                  isa::channels, true);
    read_memory(transfer, where, element.bytes(), destination.components());
    decode(element, destination.components());
    destination.commit();
  }
}

}  // namespace

void vertex_fetch(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  Context& context = transfer.context;
  const int number = fetch.resource + transfer.wavefront.cf_index[fetch.resource_index_mode % 3];
  const BufferView& view = context.launch.resources.fetch_buffer(transfer.wavefront.next.cf_address, fetch, number);
  if (!view.space) transfer.fault(fmt::format("fetch buffer {} is not bound", number));
  const Element element = view.element;
  const Destination destination(transfer, fetch.dst_gpr, fetch.dst_rel, fetch.dst_sel, element.channels);

  if (fetch.op == isa::FetchOp::GET_BUFFER_RESINFO) {
    const size_t bytes =
        view.space->parts.empty() ? 0 : view.space->parts.back().offset + view.space->parts.back().memory.bytes.size();
    for (Lanes* component : destination.components())
      if (component) component->fill(view.typed ? view.typed->width : bytes / std::max(view.stride_bytes, 1U));
    context.add_access(AccessKind::none, transfer.lanes, 0);
  } else {
    Lanes offsets;
    context.tools.scale(offsets, transfer.read(fetch.src_gpr, fetch.src_rel, fetch.src_sel[0]),
                        fetch.no_stride ? 0 : view.stride_bytes, fetch.offset_bytes);
    Access& access = context.add_access(view.cached ? AccessKind::buffer_read : AccessKind::uncached_read,
                                        transfer.lanes, element.bytes());
    context.count_out_of_range(
        read_space(context, *view.space, offsets, element.bytes(), destination.components(), access));
    decode(element, destination.components());
  }
  destination.commit();
}

void run_fetch_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf) {
  const UsualFloatScope scope(context.in_usual_mode);
  ++context.work.fetch_clauses;
  context.work.fetches += cf.fetches.size();
  for (const isa::FetchInstruction& fetch : cf.fetches) {
    const bool by_quads = fetch.whole_quad && !context.launch.demand.compute;
    const LaneMask neighbours = by_quads ? whole_quads(wavefront.running & wavefront.valid) : 0;
    const Transfer transfer{context, wavefront, wavefront.running | neighbours, fetch.line};
    switch (info(fetch.op).format) {
      case isa::FetchFormat::texture: texture_fetch(transfer, fetch); break;
      case isa::FetchFormat::vertex: vertex_fetch(transfer, fetch); break;
      case isa::FetchFormat::memory: memory_fetch(transfer, fetch); break;
      case isa::FetchFormat::lds_write: owned_lds_write(transfer, fetch); break;
      case isa::FetchFormat::lds_read: owned_lds_read(transfer, fetch); break;
      case isa::FetchFormat::gds: gds_operation(transfer, fetch); break;
      case isa::FetchFormat::tessellation: break;  // Refused at load.
    }
  }
}

}  // namespace vliw5::exec
