// Runs the CF instructions that move registers to or from memory.
#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

void export_pixels(const Transfer& transfer, const isa::Export& out, int step) {
  Context& context = transfer.context;
  const Image& image = context.launch.resources.output(out.array_base + step);
  ConstChannels in{};
  for (int i = 0; i < image.channels; ++i)
    if (out.sel[i] <= isa::select_one) in[i] = &transfer.read(out.gpr + step, out.gpr_rel, out.sel[i]);
  // Only a pixel launch has anywhere to put them.
  if (span_bytes(in) == 0 || context.launch.kernel.program.metadata.stage != isa::Stage::pixel) return;

  Access& access = context.add_access(AccessKind::pixel_write, transfer.lanes, image.texel_bytes());
  access.image = &image;
  access.x = transfer.wavefront.positions.along(0);
  access.y = transfer.wavefront.positions.along(1);
  if (image.memory.bytes.empty()) return;
  const Geometry& domain = context.launch.resources.bindings().geometry;
  if (domain.origin[0] + domain.grid[0] > image.width || domain.origin[1] + domain.grid[1] > image.height) {
    const Lanes x = access.x, y = access.y;
    access.lanes = locate_texels(transfer, image, {&x, &y}, {}, access.x, access.y);
  }
  Lanes offsets;
  context.tools.texel_offsets(offsets, access.x, access.y, image.pitch(), image.texel_bytes());
  if (context.guard && access.lanes) {
    const Range written = context.tools.confine(offsets, access.lanes);
    context.guard->touch_pixels(image.memory.bytes.data(), written, image.texel_bytes());
  }
  announce_write(context, image.memory, offsets, access.lanes, image.texel_bytes());
  store_texels(context.tools, image, offsets, in, access.lanes);
}

void move_memory(const Transfer& transfer, const isa::CfInstruction& cf, const Lanes* index, int step) {
  const isa::Export& out = cf.out;
  const MemoryElement where{cf.op == isa::CfOp::MEM_SCRATCH,
                            index,
                            out.array_base,
                            out.array_size,
                            static_cast<uint32_t>(step),
                            out.elem_size + 1U};
  // Types 2 and 3 read on R6xx, and ask for an acknowledgement on later chips.
  if (out.type < 2 || !transfer.context.launch.config.features().cf_memory_reads) {
    write_memory(transfer, where, masked_channels(transfer, out, out.gpr + step)).acknowledged =
        out.type >= 2 || out.mark;
    return;
  }
  isa::Swizzle selects = isa::identity_swizzle;
  for (int i = 0; i < isa::channels; ++i)
    if (!(out.comp_mask >> i & 1)) selects[i] = isa::select_none;
  const Destination destination(transfer, out.gpr + step, out.gpr_rel, selects, isa::channels, true);
  read_memory(transfer, where, 4 * std::bit_width(unsigned{out.comp_mask}), destination.components());
  destination.commit();
}

}  // namespace

ConstChannels masked_channels(const Transfer& transfer, const isa::Export& out, int gpr) {
  ConstChannels channels{};
  for (uint8_t i = 0; i < isa::channels; ++i)
    if (out.comp_mask >> i & 1) channels[i] = &transfer.read(gpr, out.gpr_rel, i);
  return channels;
}

void run_export(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf) {
  const isa::Export& out = cf.out;
  const isa::CfFormat format = info(cf.op).format;
  // A killed pixel exports no colour, but only VALID_PIXEL_MODE stops its memory writes (EG 10.1). A lane that runs
  // just for its quad keeps its scratch, and changes nothing that others see.
  const LaneMask present = format == isa::CfFormat::swizzled_export ? wavefront.valid : wavefront.covered;
  const bool is_private = cf.op == isa::CfOp::MEM_SCRATCH || (context.launch.config.features().cf_memory_reads &&
                                                              format == isa::CfFormat::memory && out.type >= 2);
  const Transfer transfer{context, wavefront,
                          is_private ? wavefront.running : wavefront.running & wavefront.active & present, cf.line};
  context.work.exports += out.burst_count + 1;
  if (!transfer.lanes) return;

  std::optional<Lanes> index;  // A copy, because a burst of reads may overwrite the register.
  if (format == isa::CfFormat::memory && (out.type & 1)) index = transfer.read(out.index_gpr, 0, 0);
  for (int step = 0; step <= out.burst_count; ++step) {
    if (format == isa::CfFormat::swizzled_export)
      export_pixels(transfer, out, step);
    else if (format == isa::CfFormat::rat)
      rat_operation(transfer, cf, step);
    else if (out.comp_mask != 0)
      move_memory(transfer, cf, index ? &*index : nullptr, step);
  }
}

}  // namespace vliw5::exec
