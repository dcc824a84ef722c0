// The writable surfaces of Evergreen and Cayman. What strays outside one is dropped, and returns 0.
#include <fmt/core.h>

#include <algorithm>

#include "sim/exec/memory/atomics.hpp"
#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

using isa::RatOp;

constexpr uint32_t most_return_slots = 1 << 24;

Atomic atomic_of(RatOp op) {
  using enum Atomic;
  // By RAT_INST, which adds 32 for the form that returns.
  constexpr std::array by_number = {
      read,    read,     exchange, exchange_flushed, compare_int, compare_float, compare_flushed, add,   sub, rsub,
      min_int, min_uint, max_int,  max_uint,         bit_and,     bit_or,        bit_xor,         mskor, inc, dec};
  return by_number[static_cast<size_t>(op) % 32];
}

Lanes negated(Lanes values) {
  for (uint32_t& value : values) value = 0 - value;
  return values;
}

class RatOperation {
 public:
  RatOperation(const Transfer& transfer, const isa::CfInstruction& cf, int burst_step)
      : transfer_(transfer),
        context_(transfer.context),
        cf_(cf),
        out_(cf.out),
        step_(burst_step),
        rat_(out_.rat_id + transfer.wavefront.cf_index[out_.rat_index_mode % 3]),
        space_(context_.launch.resources.uav(rat_)),
        image_(context_.launch.resources.typed_uav(rat_)),
        declared_typed_(context_.launch.resources.declared_typed_uav(rat_) != nullptr) {}

  void run() const {
    if (out_.rat_op == RatOp::NOP) return;
    if (!space_) transfer_.fault(fmt::format("uav{} is not bound", rat_));
    perform().acknowledged = out_.type >= 2 || out_.mark;
  }

 private:
  Access& perform() const {
    switch (out_.rat_op) {
      case RatOp::STORE_TYPED: return image_ ? store_typed() : store_raw();
      case RatOp::STORE_RAW:
      case RatOp::STORE_RAW_FDENORM:
      case RatOp::STORE_DWORD: return store_raw();
      case RatOp::STORE_SHORT: return store_narrow(2);
      case RatOp::STORE_BYTE: return store_narrow(1);
      case RatOp::NOP_RTN: return declared_typed_ ? load_typed() : update();
      default: return update();
    }
  }

  const Lanes& data(uint8_t channel) const { return transfer_.read(out_.gpr + step_, out_.gpr_rel, channel); }
  const Lanes& index(uint8_t channel) const {
    return transfer_.read(out_.index_gpr, 0, out_.type & 1 ? channel : isa::select_zero);
  }

  Lanes dword_offsets() const {
    // A cacheless burst has its stride in the low byte of ARRAY_SIZE (EG 10.1).
    const bool has_stride = cf_.op == isa::CfOp::MEM_RAT_CACHELESS && out_.array_size != 0;
    const uint32_t stride = has_stride ? (out_.array_size - 1) % 256 + 1 : out_.elem_size + 1;
    Lanes offsets;
    context_.tools.scale(offsets, index(0), 4, 4 * step_ * stride);
    return offsets;
  }

  // Gives the byte offsets of the texels, and leaves the lanes that are inside in `access`.
  Lanes texel_offsets(Access& access) const {
    // With no declaration, the image has as few dimensions as its shape allows.
    const ConstChannels coordinates{&index(0),
                                    declared_typed_ || image_->height * image_->depth > 1 ? &index(1) : nullptr,
                                    declared_typed_ || image_->depth > 1 ? &index(2) : nullptr};
    access.lanes = locate_texels(transfer_, *image_, coordinates, {step_}, access.x, access.y);
    Lanes offsets;
    context_.tools.texel_offsets(offsets, access.x, access.y, image_->pitch(), image_->texel_bytes());
    return offsets;
  }

  Access& store_raw() const {
    ConstChannels in = masked_channels(transfer_, out_, out_.gpr + step_);
    std::array<Lanes, isa::channels> flushed;
    for (int i = 0; out_.rat_op == RatOp::STORE_RAW_FDENORM && i < isa::channels; ++i) {
      if (!in[i]) continue;
      std::ranges::transform(*in[i], flushed[i].begin(), flush_denormal);
      in[i] = &flushed[i];
    }
    const bool fast = cf_.op == isa::CfOp::MEM_RAT_CACHELESS;
    Access& access = context_.add_access(fast ? AccessKind::buffer_write : AccessKind::complete_write, transfer_.lanes,
                                         span_bytes(in));
    context_.count_out_of_range(write_space(context_, *space_, dword_offsets(), in, access));
    return access;
  }

  // The index counts bytes (docs/conformance.md).
  Access& store_narrow(uint32_t bytes) const {
    Access& access = context_.add_access(AccessKind::complete_write, transfer_.lanes, bytes);
    Lanes offsets;
    context_.tools.offset(offsets, index(0), 0, 0 - bytes);
    const Lanes& values = data(0);
    const LaneMask strayed = for_each_part(context_, Use::write, *space_, offsets, access.lanes, bytes, access.x,
                                           [&](std::byte* memory, const Lanes& local, LaneMask inside) {
                                             scatter_narrow(memory, local, values, inside, bytes);
                                           });
    context_.count_out_of_range(strayed);
    access.lanes &= ~strayed;
    return access;
  }

  Access& store_typed() const {
    Access& access = context_.add_access(AccessKind::complete_write, transfer_.lanes, image_->texel_bytes());
    access.image = image_;
    Lanes offsets = texel_offsets(access);
    if (context_.guard && access.lanes) {
      context_.tools.confine(offsets, access.lanes);
      context_.guard->touch_memory(Use::write, image_->memory.bytes.data(), offsets, image_->texel_bytes());
    }
    ConstChannels in{};
    for (uint8_t i = 0; i < image_->channels; ++i)
      if (const uint8_t source = isa::source_of_channel(image_->channel_map, i); out_.comp_mask >> source & 1)
        in[i] = &data(source);
    announce_write(context_, image_->memory, offsets, access.lanes, image_->texel_bytes());
    store_texels(context_.tools, *image_, offsets, in, access.lanes);
    return access;
  }

  // The element goes to the return buffer as it lies in memory, and the fetch from there converts it.
  Access& load_typed() const {
    Access& access = context_.add_access(AccessKind::atomic, transfer_.lanes, image_->texel_bytes());
    const Lanes offsets = texel_offsets(access);
    std::array<Lanes, isa::channels> element{};
    gather_bytes(context_.tools, {&element[0], &element[1], &element[2], &element[3]}, image_->memory.bytes.data(),
                 offsets, image_->texel_bytes());
    for (Lanes& dword : element) context_.tools.blend(dword, Lanes{}, ~access.lanes);
    context_.tools.offset(access.x, offsets, image_->memory.address, ~0U);
    access.returns = true;
    give_back(element);
    return access;
  }

  // The operand is in x, the return slot in y, and the mask in w (EG 10.1).
  Access& update() const {
    const Atomic atomic = atomic_of(out_.rat_op);
    const bool compares = atomic >= Atomic::compare_int && atomic <= Atomic::compare_flushed;
    const auto comparand = static_cast<uint8_t>(context_.launch.config.features().comparand_channel);
    const Lanes& operand = data(atomic == Atomic::read ? isa::select_zero : 0);
    const Lanes& first = compares ? data(comparand) : atomic == Atomic::mskor ? data(3) : operand;
    // Compilers store bytes and shorts with MSKOR.
    Access& access = context_.add_access(out_.rat_op == RatOp::MSKOR ? AccessKind::complete_write : AccessKind::atomic,
                                         transfer_.lanes, 4);
    const bool by_texel = declared_typed_ || (image_ && image_->height * image_->depth > 1 &&
                                              context_.launch.kernel.needs.typed_uavs.contains(rat_));
    if (by_texel && image_->format != ChannelFormat::bits32)
      transfer_.fault(fmt::format("an atomic needs channels of 32 bits, and those of uav{} are narrower", rat_));
    const Lanes offsets = by_texel ? texel_offsets(access) : dword_offsets();

    Lanes old{};
    const bool shared = context_.guard != nullptr && adds(atomic);  // No guarded launch has an atomic that returns.
    const auto apply = [&](std::byte* memory, const Lanes& local, LaneMask inside) {
      if (shared)
        context_.guard->add(memory, local, inside, atomic == Atomic::add ? operand : negated(operand));
      else
        apply_atomic(atomic, memory, local, inside, first, operand, old);
    };
    const LaneMask strayed =
        for_each_part(context_, shared ? Use::add : Use::write, *space_, offsets, access.lanes, 4, access.x, apply);
    context_.count_out_of_range(strayed);
    access.lanes &= ~strayed;
    access.returns = isa::returns_value(out_.rat_op);
    if (access.returns) give_back({&old, 1});
    return access;
  }

  void give_back(std::span<const Lanes> old) const {
    Lanes slots = data(1);
    const uint32_t last = context_.tools.confine(slots, transfer_.lanes).most;
    if (last >= most_return_slots)
      transfer_.fault(fmt::format("an atomic names return slot {}; there are {}", last, most_return_slots));
    const Space& buffer = context_.launch.resources.return_buffer(rat_, last + 1);
    const uint32_t slot_bytes = context_.launch.resources.return_slot_bytes(rat_);
    ConstChannels dwords{};
    for (size_t i = 0; i < std::min<size_t>(old.size(), slot_bytes / 4); ++i) dwords[i] = &old[i];
    context_.tools.scale(slots, slots, slot_bytes, 0);
    context_.tools.scatter(buffer.parts.front().memory.bytes.data(), slots, dwords.data(), transfer_.lanes);
  }

  const Transfer& transfer_;
  Context& context_;
  const isa::CfInstruction& cf_;
  const isa::Export& out_;
  const int step_, rat_;
  const Space* space_;
  const Image* image_;
  const bool declared_typed_;
};

}  // namespace

void rat_operation(const Transfer& transfer, const isa::CfInstruction& cf, int burst_step) {
  RatOperation(transfer, cf, burst_step).run();
}

}  // namespace vliw5::exec
