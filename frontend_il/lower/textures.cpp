// IL 7.6: samples, loads and derivatives.
#include <algorithm>

#include "frontend_il/lower/context.hpp"

namespace vliw5::il {
namespace {

using enum isa::AluOp;
using isa::FetchOp;

// The machine's offsets have five bits.
bool fits_offset_field(int half_texels) { return half_texels >= -16 && half_texels <= 15; }

const Resource& resource(const Context& context, const Instruction& instruction) {
  return context.declared(context.module.declared.resources, instruction.id, instruction.place, "resource ",
                          "dcl_resource_id");
}

isa::TextureKind kind_of(const Resource& texture) {
  using enum isa::TextureKind;
  return !texture.layered ? volume : texture.dimensions == 2 ? array_1d : array_2d;
}

// `w` is a level, a bias or a reference, as the op takes it.
Vector read_texels(Context& context, const Instruction& instruction, FetchOp op, const Vector& address, Scalar w = {}) {
  const Resource& texture = resource(context, instruction);
  const bool normalized = op != FetchOp::LD && instruction.normalized.value_or(texture.normalized);
  isa::FetchInstruction words{.op = op, .resource = static_cast<uint8_t>(instruction.id)};
  words.sampler = op == FetchOp::LD ? 0 : static_cast<uint8_t>(instruction.sampler);
  words.inst_mod = instruction.component;
  words.normalized.fill(normalized);
  if (texture.layered || texture.dimensions == 3)
    context.function.metadata.texture_kinds[words.resource] = kind_of(texture);
  Vector coordinates{{{}, {}, {}, w}};
  for (size_t axis = 0; axis < texture.dimensions; ++axis) {
    coordinates[axis] = address[axis];
    const int8_t offset = instruction.offset_half_texels[axis];
    if (texture.layered && axis + 1 == texture.dimensions)
      words.normalized[axis] = false;
    else if (fits_offset_field(offset))
      words.offset_half_texels[axis] = offset;
    else if (normalized)
      context.module.fail(instruction.place, "with normalised coordinates, a texel offset is -8 to 7.5");
    else if (op == FetchOp::LD)
      coordinates[axis] = context.build(ADD_INT, {address[axis], ir::literal(static_cast<uint32_t>(offset >> 1))});
    else
      coordinates[axis] = context.build(ADD, {address[axis], ir::real(0.5F * offset)});
  }
  // It reads the gradients that were last set, so it keeps its place among those who set them.
  return context.build.fetch({.fetch = words}, op == FetchOp::SAMPLE_G ? ir::space::pixels : ir::space::none, false,
                             coordinates);
}

Vector sample_with_gradients(Context& context, const Instruction& instruction, const Sources& sources) {
  for (const size_t i : {1, 2}) {
    Vector slopes;
    std::copy_n(sources[i].begin(), resource(context, instruction).dimensions, slopes.begin());
    const FetchOp op = i == 1 ? FetchOp::SET_GRADIENTS_H : FetchOp::SET_GRADIENTS_V;
    context.build.fetch({.fetch = {.op = op, .resource = static_cast<uint8_t>(instruction.id)}}, ir::space::pixels,
                        true, slopes, 0);
  }
  return read_texels(context, instruction, FetchOp::SAMPLE_G, sources[0]);
}

Vector level_of_detail(Context& context, const Instruction& instruction, const Vector& address) {
  const Vector levels = read_texels(context, instruction, FetchOp::GET_COMP_TEX_LOD, address);
  return {levels[1], levels[0], ir::literal(0), ir::literal(0)};
}

Vector gather(Context& context, const Instruction& instruction, const Vector& address) {
  const bool gathers = isa::available(FetchOp::GATHER4, context.target);
  context.require(gathers || instruction.component == 0, instruction.place, "_compselect", "GATHER4", "hd5870");
  return read_texels(context, instruction, gathers ? FetchOp::GATHER4 : FetchOp::FETCH4, address);
}

Vector texture_size(Context& context, const Instruction& instruction, Scalar level) {
  const isa::FetchInstruction words{.op = FetchOp::GET_TEXTURE_RESINFO,
                                    .resource = static_cast<uint8_t>(instruction.id)};
  Vector size = context.build.fetch({.fetch = words}, ir::space::none, false, {level});
  const Scalar exists = level.is_literal(0) ? ir::literal(1) : context.build(SETGT_UINT, {size[3], level});
  const Resource& texture = resource(context, instruction);
  for (size_t c = 0; c < size.size(); ++c) {
    if (c < 3)
      size[c] = c < texture.dimensions ? context.build.select(exists, size[c], ir::literal(0)) : ir::literal(0);
    if (!instruction.has(option::uint)) size[c] = context.build(UINT_TO_FLT, {size[c]});
  }
  return size;
}

// It depends on which neighbours run, so it stays where it is.
Vector gradient(Context& context, FetchOp op, const Vector& of, bool fine = false) {
  const bool has_fine = context.target.features().texture_modifiers;  // Older chips ignore it (IL, DSX).
  return context.build.fetch({.fetch = {.op = op, .inst_mod = fine && has_fine}}, ir::space::pixels, false, of);
}

Vector filter_width(Context& context, const Vector& of) {
  const Vector across = gradient(context, FetchOp::GET_GRADIENTS_H, of);
  Vector width = gradient(context, FetchOp::GET_GRADIENTS_V, of);
  for (size_t c = 0; c < width.size(); ++c)
    width[c] = context.build(ADD, {across[c].magnitude(), width[c].magnitude()});
  return width;
}

Vector result_of(Context& context, const Instruction& instruction, const Sources& sources) {
  using enum Opcode;
  const Vector& address = sources[0];
  switch (instruction.op) {
    case sample: return read_texels(context, instruction, FetchOp::SAMPLE, address);
    case sample_l: return read_texels(context, instruction, FetchOp::SAMPLE_L, address, sources[1][0]);
    case sample_b: return read_texels(context, instruction, FetchOp::SAMPLE_LB, address, sources[1][0]);
    case sample_g: return sample_with_gradients(context, instruction, sources);
    case sample_c: return read_texels(context, instruction, FetchOp::SAMPLE_C, address, sources[1][0]);
    case sample_c_lz: return read_texels(context, instruction, FetchOp::SAMPLE_C_LZ, address, sources[1][0]);
    case lod: return level_of_detail(context, instruction, address);
    case fetch4c: return read_texels(context, instruction, FetchOp::GATHER4_C, address, sources[1][0]);
    case load: return read_texels(context, instruction, FetchOp::LD, address, address[3]);
    case fetch4: return gather(context, instruction, address);
    case resinfo: return texture_size(context, instruction, address[0]);
    case dsx: return gradient(context, FetchOp::GET_GRADIENTS_H, address, instruction.has(option::fine));
    case dsy: return gradient(context, FetchOp::GET_GRADIENTS_V, address, instruction.has(option::fine));
    case fwidth: return filter_width(context, address);
    default: return {};
  }
}

}  // namespace

bool lower_texture(Context& context, const Instruction& instruction, const Sources& sources) {
  const Vector result = result_of(context, instruction, sources);
  if (result[0].exists()) context.write_result(instruction, result);
  return result[0].exists();
}

}  // namespace vliw5::il
