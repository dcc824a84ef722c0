#include "sim/exec/lane_tools.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/exec/lane_tools.cpp"
#include <hwy/foreach_target.h>

#include "sim/exec/alu/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace vliw5::exec::HWY_NAMESPACE {
namespace {

LaneMask zero_lanes(const Lanes& in) {
  LaneMask mask = 0;
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    std::array<uint8_t, sizeof(LaneMask)> part{};
    hn::StoreMaskBits(du, load<U>(in, lane) == bits(0), part.data());
    mask |= (LaneMask{part[0]} | LaneMask{part[1]} << 8) << lane;
  }
  return mask;
}

void copy(Lanes& out, const Lanes& in) {
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) store(load<U>(in, lane), out, lane);
}

void blend(Lanes& out, const Lanes& in, LaneMask lanes) {
  if (lanes == all_lanes) return copy(out, in);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width)
    store(hn::IfThenElse(lane_mask(lanes, lane), load<U>(in, lane), load<U>(out, lane)), out, lane);
}

void offset(Lanes& out, const Lanes& in, uint32_t distance, uint32_t mask) {
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width)
    store(hn::And(load<U>(in, lane) + bits(distance), bits(mask)), out, lane);
}

bool offset_within(Lanes& out, const Lanes& in, uint32_t distance, uint32_t mask, uint32_t last) {
  U most = bits(last);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    const U value = hn::And(load<U>(in, lane) + bits(distance), bits(mask));
    most = hn::Max(most, value);
    store(value, out, lane);
  }
  return hn::AllTrue(du, most == bits(last));
}

void scale(Lanes& out, const Lanes& index, uint32_t stride, uint32_t base) {
  const U most = bits(stride ? ~0U / stride : ~0U);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    const U i = load<U>(index, lane);
    store(hn::IfThenElse(hn::Min(i, most) == i, i * bits(stride) + bits(base), bits(~0U)), out, lane);
  }
}

Range confine(Lanes& values, LaneMask lanes) {
  const U inside = bits(values[std::countr_zero(lanes)]);
  if (lanes != all_lanes) {
    for (int lane = 0; lane < lane_count; lane += width)
      store(hn::IfThenElse(lane_mask(lanes, lane), load<U>(values, lane), inside), values, lane);
  }
  U least = inside, most = inside;
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    least = hn::Min(least, load<U>(values, lane));
    most = hn::Max(most, load<U>(values, lane));
  }
  return {hn::GetLane(hn::MinOfLanes(du, least)), hn::GetLane(hn::MaxOfLanes(du, most))};
}

LaneMask limit(Lanes& out, const Lanes& in, uint32_t distance, uint32_t last) {
  Lanes excess;
  U any = bits(0);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    const U wanted = load<U>(in, lane) + bits(distance), allowed = hn::Min(wanted, bits(last));
    store(allowed, out, lane);
    store(wanted - allowed, excess, lane);
    any = hn::Or(any, wanted - allowed);
  }
  return hn::AllTrue(du, any == bits(0)) ? 0 : ~zero_lanes(excess);
}

// A NaN gives texel 0.
HWY_INLINE I clamped(F position, const Axis& axis) {
  const F bounded = hn::Min(hn::IfThenElseZero(position > real(0), position), real(0x1p30F));
  // Highway's ConvertTo would spend four more instructions on overflow.
  using Integers [[gnu::vector_size(sizeof(I))]] = int32_t;
  const I whole{reinterpret_cast<decltype(I::raw)>(__builtin_convertvector(bounded.raw, Integers))};
  return hn::Min(whole, hn::Set(di, static_cast<int32_t>(axis.size - 1)));
}

HWY_INLINE I address(F texel, const Axis& axis) {
  const F size = real(static_cast<float>(axis.size));
  return clamped(axis.wrap ? texel - hn::Floor(texel / size) * size : texel, axis);
}

HWY_INLINE F position(const Lanes& coordinate, int lane, const Axis& axis) {
  return load<F>(coordinate, lane) * real(axis.scale) + real(axis.bias);
}

// A normalised coordinate loses its whole periods before it is scaled, as in OpenCL 1.2, section 8.2.
HWY_INLINE F wrapped_position(const Lanes& coordinate, int lane, const Axis& axis) {
  if (!axis.wrap || axis.scale == 1) return position(coordinate, lane, axis);
  const F given = load<F>(coordinate, lane);
  return (given - hn::Floor(given)) * real(axis.scale) + real(axis.bias);
}

// As bits, a negative number or a NaN is above any size. Adding the bias has turned -0 into +0.
HWY_INLINE U size_bits(const Axis& axis) { return hn::BitCast(du, real(static_cast<float>(axis.size))); }

LaneMask outside(const Lanes& coordinate, Axis axis) {
  if (axis.wrap) return 0;
  const U size = size_bits(axis);
  const auto place = [&](int lane) { return hn::BitCast(du, position(coordinate, lane, axis)); };
  Lanes beyond;
  for (int lane = 0; lane < lane_count; lane += width)
    store(hn::IfThenZeroElse(place(lane) < size, bits(1)), beyond, lane);
  return ~zero_lanes(beyond);
}

LaneMask nearest_texel(Lanes& out, const Lanes& coordinate, Axis axis) {
  if (axis.wrap) {
    for (int lane = 0; lane < lane_count; lane += width)
      store(address(hn::Floor(wrapped_position(coordinate, lane, axis)), axis), out, lane);
    return 0;
  }
  U furthest = bits(0);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    const F place = position(coordinate, lane, axis);
    furthest = hn::Max(furthest, hn::BitCast(du, place));
    store(clamped(place, axis), out, lane);
  }
  return hn::AllTrue(du, furthest < size_bits(axis)) ? 0 : outside(coordinate, axis);
}

void texel_pair(Lanes& first, Lanes& second, Lanes& weight, const Lanes& coordinate, Axis axis) {
  for (int lane = 0; lane < lane_count; lane += width) {
    const F corner = wrapped_position(coordinate, lane, axis) - real(0.5), texel = hn::Floor(corner);
    store(address(texel, axis), first, lane);
    store(address(texel + real(1), axis), second, lane);
    store(hn::IfThenElseZero(hn::IsFinite(corner), corner - texel), weight, lane);
  }
}

// A texel's centre gives that texel's bits, whatever its neighbour holds.
void interpolate(Lanes& first, const Lanes& second, const Lanes& weight) {
  for (int lane = 0; lane < lane_count; lane += width) {
    const F a = load<F>(first, lane), b = load<F>(second, lane), w = load<F>(weight, lane);
    const F mixed = default_nan_if_nan(a * (real(1) - w) + b * w);
    store(hn::IfThenElse(hn::Or(w == real(0), a == b), a, mixed), first, lane);
  }
}

void texel_offsets(Lanes& out, const Lanes& x, const Lanes& y, uint32_t row_texels, uint32_t texel_bytes) {
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width)
    store((load<U>(y, lane) * bits(row_texels) + load<U>(x, lane)) * bits(texel_bytes), out, lane);
}

bool same_pattern(Lanes& pattern, const Lanes& values, uint32_t base) {
  U changed = bits(0);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width) {
    const U value = load<U>(values, lane) - bits(base);
    changed = hn::Or(changed, hn::Xor(value, load<U>(pattern, lane)));
    store(value, pattern, lane);
  }
  return hn::AllTrue(du, changed == bits(0));
}

// Within each 128-bit block.
HWY_INLINE std::array<U, 4> transpose(U a, U b, U c, U d) {
  const U ac_low = hn::InterleaveLower(du, a, c), bd_low = hn::InterleaveLower(du, b, d);
  const U ac_high = hn::InterleaveUpper(du, a, c), bd_high = hn::InterleaveUpper(du, b, d);
  return {hn::InterleaveLower(du, ac_low, bd_low), hn::InterleaveUpper(du, ac_low, bd_low),
          hn::InterleaveLower(du, ac_high, bd_high), hn::InterleaveUpper(du, ac_high, bd_high)};
}

// A block from every fourth lane's offset. Whole loads and a transpose beat the host's gather instructions.
template <int dwords, class Tag>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const std::byte* memory, const uint32_t* offsets) {
  if constexpr (hn::MaxLanes(Tag()) > 4) {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks<dwords>(half, memory, offsets + hn::MaxLanes(half)),
                       load_blocks<dwords>(half, memory, offsets));
  } else {
    const hn::Full128<uint8_t> block;
    const hn::FixedTag<uint8_t, 4 * dwords> element;
    const auto bytes = hn::LoadU(element, reinterpret_cast<const uint8_t*>(memory + *offsets));
    return hn::BitCast(tag, hn::Vec<decltype(block)>{bytes.raw});
  }
}

template <int dwords>
void gather_rows(Lanes* const* channels, const std::byte* memory, const Lanes& offsets) {
  std::array<Lanes*, dwords> out;
  std::copy_n(channels, dwords, out.begin());
  for (int lane = 0; lane < lane_count; lane += width) {
    const auto row = [&](int i) HWY_ATTR { return load_blocks<dwords>(du, memory, offsets.data() + lane + i); };
    const std::array<U, 4> columns = transpose(row(0), row(1), row(2), row(3));
    HWY_UNROLL(4)
    for (int i = 0; i < dwords; ++i) store(columns[i], *out[i], lane);
  }
}

// Whether the lanes of each vector lie `stride` bytes apart, as in most scalar code.
template <uint32_t stride>
HWY_INLINE bool in_runs(const Lanes& offsets) {
  if (offsets[width - 1] - offsets[0] != stride * (width - 1)) return false;
  const U steps = hn::Iota(du, 0) * bits(stride);
  U strays = bits(0);
  HWY_UNROLL(8)
  for (int lane = 0; lane < lane_count; lane += width)
    strays = hn::Or(strays, hn::Xor(load<U>(offsets, lane) - steps, bits(offsets[lane])));
  return hn::AllTrue(du, strays == bits(0));
}

void gather_dwords(Lanes& out, const std::byte* memory, const Lanes& offsets) {
  const auto dword = [&](int lane) {
    uint32_t value = 0;
    std::memcpy(&value, memory + offsets[lane], sizeof value);
    return value;
  };
  if (in_runs<4>(offsets)) {
    HWY_UNROLL(8)
    for (int lane = 0; lane < lane_count; lane += width) std::memcpy(&out[lane], memory + offsets[lane], sizeof(U));
  } else if (in_runs<0>(offsets)) {
    HWY_UNROLL(8)
    for (int lane = 0; lane < lane_count; lane += width) store(bits(dword(lane)), out, lane);
  } else {
    HWY_UNROLL(64)
    for (int lane = 0; lane < lane_count; ++lane) out[lane] = dword(lane);
  }
}

void gather(Lanes* const* out, const std::byte* memory, const Lanes& offsets, int dwords) {
  if (dwords == 4) return gather_rows<4>(out, memory, offsets);
  if (dwords >= 2) gather_rows<2>(out, memory, offsets);
  if (dwords % 2 == 1) gather_dwords(*out[dwords - 1], memory + sizeof(uint32_t) * (dwords - 1), offsets);
}

template <size_t bytes>
HWY_INLINE void scatter_rows(std::byte* memory, const Lanes& offsets, const uint32_t* rows, LaneMask lanes) {
  if (lanes == all_lanes && in_runs<bytes>(offsets)) {
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < lane_count; lane += width)
      std::memcpy(memory + offsets[lane], rows + lane * bytes / 4, bytes * width);
    return;
  }
  if (lanes == all_lanes) {
    HWY_UNROLL(8)
    for (size_t lane = 0; lane < lane_count; ++lane)
      std::memcpy(memory + offsets[lane], rows + lane * bytes / 4, bytes);
    return;
  }
  for (; lanes; lanes &= lanes - 1) {
    const size_t lane = std::countr_zero(lanes);
    std::memcpy(memory + offsets[lane], rows + lane * bytes / 4, bytes);
  }
}

void scatter(std::byte* memory, const Lanes& offsets, const Lanes* const* in, LaneMask lanes) {
  if (!in[0] || !in[1] || !in[2] || !in[3]) {
    for (size_t i = 0; i < isa::channels; ++i)
      if (in[i]) scatter_rows<4>(memory + 4 * i, offsets, in[i]->data(), lanes);
    return;
  }
  alignas(64) std::array<uint32_t, size_t{4} * lane_count> rows;
  for (int lane = 0; lane < lane_count; lane += width)
    hn::StoreInterleaved4(load<U>(*in[0], lane), load<U>(*in[1], lane), load<U>(*in[2], lane), load<U>(*in[3], lane),
                          du, rows.data() + std::ptrdiff_t{4} * lane);
  scatter_rows<16>(memory, offsets, rows.data(), lanes);
}

// Adding a power of two whose last place is the float16's makes the host round, and leaves the count of those places.
void round_to_halves(Lanes& out, const Lanes& floats, uint32_t most_positive, uint32_t most_negative) {
  const U least_normal = bits(113 << 23), too_large = bits(143 << 23), infinity = bits(255 << 23);
  for (int lane = 0; lane < lane_count; lane += width) {
    const U value = load<U>(floats, lane), sign = hn::And(value, bits(sign_bit)), size = hn::Xor(value, sign);
    const U bounded = hn::Min(size, too_large), exponent = hn::And(hn::Max(bounded, least_normal), infinity);
    const U power = hn::Or(exponent + bits(13 << 23), sign);
    const U sum = hn::BitCast(du, hn::BitCast(df, power) + hn::BitCast(df, hn::Or(bounded, sign)));
    const U rounded = sum - power + hn::ShiftRight<13>(exponent - least_normal);
    const U finite = hn::Min(rounded, hn::IfThenElse(sign == bits(0), bits(most_positive), bits(most_negative)));
    const U special = hn::IfThenElse(size == infinity, bits(0x7C00), bits(0x7E00));
    store(hn::Or(hn::ShiftRight<16>(sign), hn::IfThenElse(size < infinity, finite, special)), out, lane);
  }
}

const LaneTools* tools() {
  static constexpr LaneTools table{zero_lanes,    copy,        blend,          offset,        offset_within,
                                   scale,         confine,     limit,          nearest_texel, outside,
                                   texel_pair,    interpolate, texel_offsets,  same_pattern,  gather,
                                   gather_dwords, scatter,     round_to_halves};
  return &table;
}

}  // namespace
}  // namespace vliw5::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vliw5::exec {
HWY_EXPORT(tools);
const LaneTools& lane_tools() { return *HWY_DYNAMIC_DISPATCH(tools)(); }
}  // namespace vliw5::exec
#endif
