// Texture instructions.
#include <optional>

#include "sim/exec/memory/bound_texture.hpp"
#include "sim/exec/memory/comparison.hpp"
#include "sim/exec/memory/mipmaps.hpp"
#include "sim/exec/memory/space.hpp"
#include "sim/exec/memory/transfers.hpp"

namespace vliw5::exec {
namespace {

using isa::Addressing;
using isa::FetchOp;

struct Texels {
  std::array<Lanes, isa::channels> storage;
  Channels channels{&storage[0], &storage[1], &storage[2], &storage[3]};
};

bool gathers(FetchOp op) { return op == FetchOp::FETCH4 || op >= FetchOp::GATHER4; }

using Register = std::array<Lanes, isa::channels>;

Destination destination(const Transfer& transfer, const isa::FetchInstruction& fetch, int filled) {
  return {transfer, fetch.dst_gpr, fetch.dst_rel, fetch.dst_sel, filled};
}

void write_result(const Transfer& transfer, const isa::FetchInstruction& fetch, const Register& values) {
  const Destination out = destination(transfer, fetch, isa::channels);
  for (int i = 0; i < isa::channels; ++i) *out.components()[i] = values[i];
  out.commit();
}

void use_no_memory(const Transfer& transfer) { transfer.context.add_access(AccessKind::none, transfer.lanes, 0); }

void give(const Transfer& transfer, const isa::FetchInstruction& fetch, const Register& values) {
  write_result(transfer, fetch, values);
  use_no_memory(transfer);
}

// An instruction that needs a texture.
class TextureFetch {
 public:
  TextureFetch(const Transfer& transfer, const isa::FetchInstruction& fetch)
      : transfer_(transfer),
        context_(transfer.context),
        tools_(context_.tools),
        fetch_(fetch),
        texture_(transfer, fetch) {
    if (const std::optional<int> channel = reference_channel(fetch.op)) references_ = texture_.source(*channel);
  }

  void run() {
    switch (fetch_.op) {
      case FetchOp::GET_TEXTURE_RESINFO: return give(transfer_, fetch_, level_sizes(*texture_.image, wanted_level(0)));
      case FetchOp::GET_NUMBER_OF_SAMPLES: return give_ones();
      case FetchOp::GET_COMP_TEX_LOD:
        return give(transfer_, fetch_, computed_levels(details(), texture_.image->levels()));
      case FetchOp::GET_LERP:
        return give(transfer_, fetch_, {texture_.pair(0).weight, texture_.pair(1).weight, texture_.pair(2).weight});
      default: break;
    }
    if (gathers(fetch_.op)) return gather4();
    if (texture_.image->mipmaps.empty() && !texture_.sampler.min_linear) return read_one_level();
    read_levels();
  }

 private:
  void read_one_level() const {
    if (fetch_.op == FetchOp::LD) return load();
    texture_.sampler.linear ? filter() : sample_nearest();
  }

  // A listing may leave anything there for a texture of one level.
  Lanes wanted_level(int i) const { return texture_.image->levels() > 1 ? texture_.source(i) : Lanes{}; }

  LevelsOfDetail details() const {
    const auto scale = [&](int i) { return texture_.is_sampled(i) ? texture_.axis(i).scale : 0; };
    return levels_of_detail(transfer_, fetch_, {scale(0), scale(1), scale(2)});
  }

  // Each level and filter that some lane needs is an access of its own.
  void read_levels() const {
    const std::vector<LevelRead> reads =
        fetch_.op == FetchOp::LD
            ? loaded_levels(transfer_.lanes, wanted_level(3), texture_.image->levels())
            : sampled_levels(transfer_.lanes, details(), texture_.image->levels(), texture_.sampler);
    const size_t room = context_.access_count + reads.size() + context_.launch.kernel.most_accesses;
    if (context_.accesses.size() < room) context_.accesses.resize(room);
    Register result{};
    LaneMask served = 0;
    for (const LevelRead& read : reads) {
      const Transfer some{context_, transfer_.wavefront, read.lanes, transfer_.line};
      Register texels;
      TextureFetch part(some, fetch_);
      part.texture_.image = &texture_.image->level(read.level);
      part.texture_.sampler.linear = read.linear;
      part.into_ = &texels;
      part.read_one_level();
      for (int i = 0; i < isa::channels; ++i) {
        Lanes mixed = result[i];
        tools_.interpolate(mixed, texels[i], read.weight);
        tools_.blend(result[i], texels[i], read.lanes);
        tools_.blend(result[i], mixed, read.blending);
      }
      served |= read.lanes;
    }
    context_.count_out_of_range(transfer_.lanes & ~served);
    if (reads.empty()) use_no_memory(transfer_);
    write_result(transfer_, fetch_, result);
  }

  // Has `fill` write the texel's channels in the order of memory, and passes them on in the resource's.
  template <class Fill>
  void deliver(const Fill& fill) const {
    if (texture_.image->channel_map == isa::plain_channel_map && !into_) {
      const Destination out = destination(transfer_, fetch_, texture_.image->channels);
      fill(out.components());
      return out.commit();
    }
    Texels stored;
    fill(stored.channels);
    Register mapped;
    for (int i = 0; i < isa::channels; ++i) mapped[i] = stored.storage[texture_.image->channel_map[i]];
    if (into_)
      *into_ = mapped;
    else
      write_result(transfer_, fetch_, mapped);
  }

  Access& add_access() const {
    Access& access = context_.add_access(AccessKind::sample, transfer_.lanes, texture_.image->texel_bytes());
    access.image = texture_.image;
    return access;
  }

  Lanes row_of(Lanes y, const Lanes& z) const {
    tools_.texel_offsets(y, y, z, texture_.image->height, 1);
    return y;
  }

  void read(const Lanes& x, const Lanes& y, const Channels& out, LaneMask in_border = 0) const {
    Lanes offsets;
    tools_.texel_offsets(offsets, x, y, texture_.image->pitch(), texture_.image->texel_bytes());
    gather_bytes(tools_, out, texture_.image->memory.bytes.data(), offsets, texture_.image->texel_bytes());
    if (texture_.image->format != ChannelFormat::bits32 || texture_.image->channels < isa::channels)
      decode(texel_element(*texture_.image), out);
    for (int i = 0; in_border && i < texture_.image->channels; ++i) tools_.blend(*out[i], Lanes{}, in_border);
    if (references_) compare(*out[0], *references_, texture_.sampler.comparison, texture_.image->format);
  }

  void count_samples(LaneMask outside) const {
    const LaneMask lanes = transfer_.lanes & transfer_.wavefront.covered;
    const LaneMask clamped = texture_.sampler.addressing == Addressing::clamp ? lanes & outside : 0;
    context_.work.samples += std::popcount(lanes);
    context_.work.clamped_samples += std::popcount(clamped);
    if (clamped && context_.launch.checker)
      context_.launch.checker->clamp(transfer_.wavefront, texture_.number, *texture_.image, clamped, transfer_.line);
  }

  void sample_nearest() const {
    Access& access = add_access();
    LaneMask outside = texture_.nearest(access.x, 0);
    if (texture_.image->height > 1 || texture_.is_sampled(1))
      outside |= texture_.nearest(access.y, 1);
    else
      access.y.fill(0);
    if (texture_.image->depth > 1 || texture_.is_sampled(2)) {
      Lanes z;
      outside |= texture_.nearest(z, 2);
      access.y = row_of(access.y, z);
    }
    count_samples(outside);
    const LaneMask in_border = texture_.sampler.addressing == Addressing::border ? outside : 0;
    deliver([&](const Channels& out) { read(access.x, access.y, out, in_border); });
  }

  // Outside the image it gives zeros (IL, LOAD).
  void load() const {
    Access& access = add_access();
    const ConstChannels coordinates{&texture_.source(0), &texture_.source(1),
                                    texture_.has_z ? &texture_.source(2) : nullptr};
    const auto& half = fetch_.offset_half_texels;
    access.lanes = locate_texels(transfer_, *texture_.image, coordinates, {half[0] >> 1, half[1] >> 1, half[2] >> 1},
                                 access.x, access.y);
    deliver([&](const Channels& out) {
      read(access.x, access.y, out);
      for (Lanes* component : out)
        if (component && access.lanes != transfer_.lanes) tools_.blend(*component, Lanes{}, ~access.lanes);
    });
  }

  void add_filtered_access(const Lanes& x, const Lanes& y) const {
    LaneMask outside = 0;
    for (int i = 0; i < 3; ++i)
      if (texture_.is_sampled(i)) outside |= tools_.outside(texture_.source(i), texture_.axis(i));
    count_samples(outside);
    Access& access = add_access();
    access.filtered = true;
    access.x = x;
    access.y = y;
  }

  // Fills `out` from the texels at 0 and 1 along an axis.
  template <class Read>
  void mix(const TexelPair& along, const Channels& out, Read read_side) const {
    Texels second;
    read_side(0, out);
    if (tools_.zero_lanes(along.weight) == all_lanes) return;
    read_side(1, second.channels);
    for (int i = 0; i < texture_.image->channels; ++i) tools_.interpolate(*out[i], second.storage[i], along.weight);
  }

  void filter() const {
    const TexelPair x = texture_.pair(0), y = texture_.pair(1), z = texture_.pair(2);
    add_filtered_access(x.texel[0], row_of(y.texel[0], z.texel[0]));
    const auto read_row = [&](int j, int k, const Channels& row) {
      mix(x, row, [&](int i, const Channels& texel) {
        read(x.texel[i], row_of(y.texel[j], z.texel[k]), texel, x.in_border[i] | y.in_border[j] | z.in_border[k]);
      });
    };
    deliver([&](const Channels& out) {
      mix(z, out, [&](int k, const Channels& slice) {
        mix(y, slice, [&](int j, const Channels& row) { read_row(j, k, row); });
      });
    });
  }

  // One channel of the filter's four texels, anticlockwise from the lower left.
  void gather4() const {
    const TexelPair x = texture_.pair(0), y = texture_.pair(1);
    const Lanes z = texture_.slice_axis == 2 ? texture_.slices() : Lanes{};
    add_filtered_access(x.texel[0], row_of(y.texel[0], z));
    const Destination out = destination(transfer_, fetch_, isa::channels);
    for (int corner = 0; corner < 4; ++corner) {
      Texels texels;
      read(x.texel[corner == 1 || corner == 2], row_of(y.texel[corner < 2], z), texels.channels,
           x.in_border[corner == 1 || corner == 2] | y.in_border[corner < 2]);
      *out.components()[corner] = texels.storage[fetch_.op == FetchOp::FETCH4 || references_ ? 0 : fetch_.inst_mod];
    }
    out.commit();
  }

  void give_ones() const {
    Register ones;
    for (Lanes& channel : ones) channel.fill(1);
    give(transfer_, fetch_, ones);
  }

  const Transfer& transfer_;
  Context& context_;
  const LaneTools& tools_;
  const isa::FetchInstruction& fetch_;
  BoundTexture texture_;
  std::optional<Lanes> references_;  // Of a comparison. A copy, since the result may land on them.
  Register* into_ = nullptr;         // Takes the result in place of the register.
};

}  // namespace

void texture_fetch(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  const auto source = [&](int i) -> const Lanes& {
    return transfer.read(fetch.src_gpr, fetch.src_rel, fetch.src_sel[i]);
  };
  const auto give_gradients = [&](Neighbour neighbour) {
    const auto of = [&](int i) { return gradient(source(i), neighbour, fetch.inst_mod != 0); };
    give(transfer, fetch, {of(0), of(1), of(2), of(3)});
  };
  switch (fetch.op) {
    case FetchOp::SET_GRADIENTS_H:
    case FetchOp::SET_GRADIENTS_V:
    case FetchOp::KEEP_GRADIENTS: set_gradients(transfer, fetch); return use_no_memory(transfer);
    case FetchOp::SET_CUBEMAP_INDEX: return use_no_memory(transfer);
    case FetchOp::SET_TEXTURE_OFFSETS:
      transfer.wavefront.texture_offsets = {source(0), source(1)};
      return use_no_memory(transfer);
    case FetchOp::GET_GRADIENTS_H: return give_gradients(Neighbour::across);
    case FetchOp::GET_GRADIENTS_V: return give_gradients(Neighbour::below);
    default: return TextureFetch(transfer, fetch).run();
  }
}

LaneMask locate_texels(const Transfer& transfer, const Image& image, const ConstChannels& coordinates,
                       const std::array<int, 3>& offsets, Lanes& x, Lanes& y) {
  const LaneTools& tools = transfer.context.tools;
  LaneMask inside = transfer.lanes;
  const auto place = [&](Lanes& out, size_t axis, uint32_t size) {
    if (!coordinates[axis]) return out.fill(0);
    inside &= ~tools.limit(out, *coordinates[axis], offsets[axis], size - 1);
  };
  place(x, 0, image.width);
  place(y, 1, image.height);
  if (coordinates[2]) {
    Lanes z;
    place(z, 2, image.depth);
    tools.texel_offsets(y, y, z, image.height, 1);
  }
  transfer.context.count_out_of_range(transfer.lanes & ~inside);
  return inside;
}

}  // namespace vliw5::exec
