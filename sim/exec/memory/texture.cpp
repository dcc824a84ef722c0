// Texture instructions.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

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

// Of the first texel of a filter, and of the second.
std::array<LaneMask, 2> border_lanes(const Lanes& coordinate, const Axis& axis) {
  std::array<LaneMask, 2> lanes{};
  const auto size = static_cast<float>(axis.size);
  for (int lane = 0; lane < lane_count; ++lane) {
    const float corner = std::bit_cast<float>(coordinate[lane]) * axis.scale + axis.bias - 0.5F;
    if (!(corner >= 0 && corner < size)) lanes[0] |= lane_bit(lane);
    if (!(corner >= -1 && corner < size - 1)) lanes[1] |= lane_bit(lane);
  }
  return lanes;
}

bool gathers(FetchOp op) { return op == FetchOp::FETCH4 || op >= FetchOp::GATHER4; }

// The two texels of a filter along one axis.
struct Pair {
  std::array<Lanes, 2> texel{};
  Lanes weight{};
  std::array<LaneMask, 2> in_border{};
};

class TextureFetch {
 public:
  TextureFetch(const Transfer& transfer, const isa::FetchInstruction& fetch)
      : transfer_(transfer), context_(transfer.context), tools_(context_.tools), fetch_(fetch) {}

  void run() {
    switch (fetch_.op) {
      case FetchOp::SET_GRADIENTS_H:
      case FetchOp::SET_GRADIENTS_V:
      case FetchOp::KEEP_GRADIENTS: set_gradients(transfer_, fetch_); return use_no_memory();
      case FetchOp::SET_CUBEMAP_INDEX: return use_no_memory();
      case FetchOp::SET_TEXTURE_OFFSETS:
        transfer_.wavefront.texture_offsets = {source(0), source(1)};
        return use_no_memory();
      case FetchOp::GET_GRADIENTS_H: return gradients(Neighbour::across);
      case FetchOp::GET_GRADIENTS_V: return gradients(Neighbour::below);
      default: break;
    }
    bind();
    switch (fetch_.op) {
      case FetchOp::GET_TEXTURE_RESINFO: return give_lanes(level_sizes(*image_, wanted_level(0)));
      case FetchOp::GET_NUMBER_OF_SAMPLES: return give({1, 1, 1, 1});
      case FetchOp::GET_COMP_TEX_LOD: return give_lanes(computed_levels(details(), image_->levels()));
      case FetchOp::GET_LERP: return weights();
      default: break;
    }
    if (gathers(fetch_.op)) return gather4();
    if (image_->mipmaps.empty() && !sampler_.min_linear) return read_one_level();
    read_levels();
  }

 private:
  void bind() {
    const auto& index = transfer_.wavefront.cf_index;
    number_ = fetch_.resource + index[fetch_.resource_index_mode % 3];
    image_ = context_.launch.resources.texture(number_);
    if (!image_) transfer_.fault(fmt::format("texture {} is not bound", number_));
    sampler_ = context_.launch.resources.sampler(fetch_.sampler + index[fetch_.sampler_index_mode % 3]);
    has_z_ = image_->depth > 1;
    const auto& kinds = context_.launch.kernel.program.metadata.texture_kinds;
    if (const auto found = kinds.find(number_); found != kinds.end()) {
      has_z_ = found->second != isa::TextureKind::array_1d;
      if (found->second != isa::TextureKind::volume) slice_axis_ = has_z_ ? 2 : 1;
    }
    if (const std::optional<int> channel = reference_channel(fetch_.op)) references_ = source(*channel);
  }

  void read_one_level() const {
    if (fetch_.op == FetchOp::LD) return load();
    sampler_.linear ? filter() : sample_nearest();
  }

  // A listing may leave anything there for a texture of one level.
  Lanes wanted_level(int i) const { return image_->levels() > 1 ? source(i) : Lanes{}; }

  LevelsOfDetail details() const {
    const auto scale = [&](int i) { return is_sampled(i) ? axis(i).scale : 0; };
    return levels_of_detail(transfer_, fetch_, {scale(0), scale(1), scale(2)});
  }

  // Each level and filter that some lane needs is an access of its own.
  void read_levels() const {
    const std::vector<LevelRead> reads = fetch_.op == FetchOp::LD
                                             ? loaded_levels(transfer_.lanes, wanted_level(3), image_->levels())
                                             : sampled_levels(transfer_.lanes, details(), image_->levels(), sampler_);
    const size_t room = context_.access_count + reads.size() + context_.launch.kernel.most_accesses;
    if (context_.accesses.size() < room) context_.accesses.resize(room);
    std::array<Lanes, isa::channels> result{};
    LaneMask served = 0;
    for (const LevelRead& read : reads) {
      const Transfer some{context_, transfer_.wavefront, read.lanes, transfer_.line};
      std::array<Lanes, isa::channels> texels;
      TextureFetch part(some, fetch_);
      part.bind();
      part.image_ = &image_->level(read.level);
      part.sampler_.linear = read.linear;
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
    if (reads.empty()) use_no_memory();
    write_result(result);
  }

  const Lanes& source(int i) const { return transfer_.read(fetch_.src_gpr, fetch_.src_rel, fetch_.src_sel[i]); }
  uint32_t size(int i) const { return std::array{image_->width, image_->height, image_->depth}[i]; }
  Destination destination(int filled) const {
    return {transfer_, fetch_.dst_gpr, fetch_.dst_rel, fetch_.dst_sel, filled};
  }
  void use_no_memory() const { context_.add_access(AccessKind::none, transfer_.lanes, 0); }

  Axis axis(int i) const {
    return {fetch_.normalized[i] ? static_cast<float>(size(i)) : 1,
            static_cast<float>(fetch_.offset_half_texels[i]) / 2, size(i), sampler_.addressing == Addressing::wrap};
  }

  // A listing may leave anything in the y of a texture with one row.
  bool is_sampled(int i) const {
    if (image_->sampled_axes > 0) return i < image_->sampled_axes;
    return i != slice_axis_ && i < (has_z_ ? 3 : image_->height > 1 ? 2 : 1);
  }
  bool has_border(int i) const { return sampler_.addressing == Addressing::border && is_sampled(i); }

  // Reflects the coordinates into the image, where clamping does the rest. It uses up the axis's bias.
  void mirror(Lanes& coordinate, Axis& along) const {
    if (sampler_.addressing != Addressing::mirror) return;
    const float shift = std::exchange(along.bias, 0) / along.scale;
    const float period = 2 * static_cast<float>(along.size) / along.scale;
    for (uint32_t& bits : coordinate)
      bits = std::bit_cast<uint32_t>(std::abs(std::remainder(std::bit_cast<float>(bits) + shift, period)));
  }

  // Has `fill` write the texel's channels in the order of memory, and passes them on in the resource's.
  template <class Fill>
  void deliver(Fill fill) const {
    if (image_->channel_map == isa::plain_channel_map && !into_) {
      const Destination out = destination(image_->channels);
      fill(out.components());
      return out.commit();
    }
    Texels stored;
    fill(stored.channels);
    std::array<Lanes, isa::channels> mapped;
    for (int i = 0; i < isa::channels; ++i) mapped[i] = stored.storage[image_->channel_map[i]];
    if (into_)
      *into_ = mapped;
    else
      write_result(mapped);
  }

  Access& add_access() const {
    Access& access = context_.add_access(AccessKind::sample, transfer_.lanes, image_->texel_bytes());
    access.image = image_;
    return access;
  }

  Lanes row_of(Lanes y, const Lanes& z) const {
    tools_.texel_offsets(y, y, z, image_->height, 1);
    return y;
  }

  void read(const Lanes& x, const Lanes& y, const Channels& out, LaneMask in_border = 0) const {
    Lanes offsets;
    tools_.texel_offsets(offsets, x, y, image_->pitch(), image_->texel_bytes());
    gather_bytes(tools_, out, image_->memory.bytes.data(), offsets, image_->texel_bytes());
    if (image_->format != ChannelFormat::bits32 || image_->channels < isa::channels)
      decode(texel_element(*image_), out);
    for (int i = 0; in_border && i < image_->channels; ++i) tools_.blend(*out[i], Lanes{}, in_border);
    if (references_) compare(*out[0], *references_, sampler_.comparison, image_->format);
  }

  // Rounded to the nearest even and clamped, whatever the sampler says (IL, SAMPLE).
  Lanes slices() const {
    Lanes slice = source(slice_axis_);
    const auto last = static_cast<float>(size(slice_axis_) - 1);
    for (uint32_t& bits : slice) {
      const auto coordinate = std::bit_cast<float>(bits);
      bits = coordinate > 0 ? static_cast<uint32_t>(std::rint(std::min(coordinate, last))) : 0;
    }
    return slice;
  }

  // Gives the lanes that lay outside the image.
  LaneMask nearest(Lanes& out, int i) const {
    if (i == slice_axis_) {
      out = slices();
      return 0;
    }
    if (sampler_.addressing != Addressing::mirror) {
      const LaneMask outside = tools_.nearest_texel(out, source(i), axis(i));
      return outside != 0 && is_sampled(i) ? outside : 0;
    }
    Lanes mirrored = source(i);
    Axis along = axis(i);
    mirror(mirrored, along);
    tools_.nearest_texel(out, mirrored, along);
    return 0;
  }

  void count_samples(LaneMask outside) const {
    const LaneMask lanes = transfer_.lanes & transfer_.wavefront.covered;
    const LaneMask clamped = sampler_.addressing == Addressing::clamp ? lanes & outside : 0;
    context_.work.samples += std::popcount(lanes);
    context_.work.clamped_samples += std::popcount(clamped);
    if (clamped && context_.launch.checker)
      context_.launch.checker->clamp(transfer_.wavefront, number_, *image_, clamped, transfer_.line);
  }

  void sample_nearest() const {
    Access& access = add_access();
    LaneMask outside = nearest(access.x, 0);
    if (image_->height > 1 || is_sampled(1))
      outside |= nearest(access.y, 1);
    else
      access.y.fill(0);
    if (image_->depth > 1 || is_sampled(2)) {
      Lanes z;
      outside |= nearest(z, 2);
      access.y = row_of(access.y, z);
    }
    count_samples(outside);
    const LaneMask in_border = sampler_.addressing == Addressing::border ? outside : 0;
    deliver([&](const Channels& out) { read(access.x, access.y, out, in_border); });
  }

  // Outside the image it gives zeros (IL, LOAD).
  void load() const {
    Access& access = add_access();
    const ConstChannels coordinates{&source(0), &source(1), has_z_ ? &source(2) : nullptr};
    const auto& half = fetch_.offset_half_texels;
    access.lanes =
        locate_texels(transfer_, *image_, coordinates, {half[0] >> 1, half[1] >> 1, half[2] >> 1}, access.x, access.y);
    deliver([&](const Channels& out) {
      read(access.x, access.y, out);
      for (Lanes* component : out)
        if (component && access.lanes != transfer_.lanes) tools_.blend(*component, Lanes{}, ~access.lanes);
    });
  }

  Pair pair(int i) const {
    Pair result;
    if (size(i) == 1 && !has_border(i)) return result;
    if (i == slice_axis_) {
      result.texel.fill(slices());
      return result;
    }
    Lanes coordinate = source(i);
    Axis along = axis(i);
    if (const auto& offsets = transfer_.wavefront.texture_offsets;
        fetch_.op == FetchOp::GATHER4_O || fetch_.op == FetchOp::GATHER4_C_O) {
      along.bias = 0;
      for (int lane = 0; !offsets.empty() && lane < lane_count; ++lane) {
        const auto offset = static_cast<float>(static_cast<int32_t>(offsets[i][lane]));
        coordinate[lane] = std::bit_cast<uint32_t>(std::bit_cast<float>(coordinate[lane]) + offset / along.scale);
      }
    }
    mirror(coordinate, along);
    tools_.texel_pair(result.texel[0], result.texel[1], result.weight, coordinate, along);
    if (has_border(i)) result.in_border = border_lanes(coordinate, along);
    return result;
  }

  void add_filtered_access(const Lanes& x, const Lanes& y) const {
    LaneMask outside = 0;
    for (int i = 0; i < 3; ++i)
      if (is_sampled(i)) outside |= tools_.outside(source(i), axis(i));
    count_samples(outside);
    Access& access = add_access();
    access.filtered = true;
    access.x = x;
    access.y = y;
  }

  // Fills `out` from the texels at 0 and 1 along an axis.
  template <class Read>
  void mix(const Pair& along, const Channels& out, Read read_side) const {
    Texels second;
    read_side(0, out);
    if (tools_.zero_lanes(along.weight) == all_lanes) return;
    read_side(1, second.channels);
    for (int i = 0; i < image_->channels; ++i) tools_.interpolate(*out[i], second.storage[i], along.weight);
  }

  void filter() const {
    const Pair x = pair(0), y = pair(1), z = pair(2);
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
    const Pair x = pair(0), y = pair(1);
    const Lanes z = slice_axis_ == 2 ? slices() : Lanes{};
    add_filtered_access(x.texel[0], row_of(y.texel[0], z));
    const Destination out = destination(isa::channels);
    for (int corner = 0; corner < 4; ++corner) {
      Texels texels;
      read(x.texel[corner == 1 || corner == 2], row_of(y.texel[corner < 2], z), texels.channels,
           x.in_border[corner == 1 || corner == 2] | y.in_border[corner < 2]);
      *out.components()[corner] = texels.storage[fetch_.op == FetchOp::FETCH4 || references_ ? 0 : fetch_.inst_mod];
    }
    out.commit();
  }

  void write_result(const std::array<Lanes, isa::channels>& values) const {
    const Destination out = destination(isa::channels);
    for (int i = 0; i < isa::channels; ++i) *out.components()[i] = values[i];
    out.commit();
  }

  void give_lanes(const std::array<Lanes, isa::channels>& values) const {
    write_result(values);
    use_no_memory();
  }

  void give(const std::array<uint32_t, isa::channels>& words) const {
    std::array<Lanes, isa::channels> values;
    for (int i = 0; i < isa::channels; ++i) values[i].fill(words[i]);
    give_lanes(values);
  }

  void weights() const { give_lanes({pair(0).weight, pair(1).weight, pair(2).weight}); }

  void gradients(Neighbour neighbour) const {
    const auto of = [&](int i) { return gradient(source(i), neighbour, fetch_.inst_mod != 0); };
    give_lanes({of(0), of(1), of(2), of(3)});
  }

  const Transfer& transfer_;
  Context& context_;
  const LaneTools& tools_;
  const isa::FetchInstruction& fetch_;
  int number_ = 0;
  const Image* image_ = nullptr;
  Sampler sampler_;
  bool has_z_ = false;
  int slice_axis_ = -1;                               // Of an array.
  std::optional<Lanes> references_;                   // Of a comparison. A copy, since the result may land on them.
  std::array<Lanes, isa::channels>* into_ = nullptr;  // Takes the result in place of the register.
};

}  // namespace

void texture_fetch(const Transfer& transfer, const isa::FetchInstruction& fetch) {
  TextureFetch(transfer, fetch).run();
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
