#include "sim/exec/memory/element.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/exec/alu/half.hpp"
#include "sim/exec/alu/micro_op.hpp"

namespace vliw5::exec {
namespace {

using enum ChannelFormat;

struct DataFormat {
  uint8_t number, bits, channels;
  bool floating;
};

// EG 10.3, DATA_FORMAT.
constexpr DataFormat data_formats[] = {{1, 8, 1, false},   {7, 8, 2, false},   {44, 8, 3, false},  {26, 8, 4, false},
                                       {5, 16, 1, false},  {15, 16, 2, false}, {45, 16, 3, false}, {31, 16, 4, false},
                                       {6, 16, 1, true},   {16, 16, 2, true},  {46, 16, 3, true},  {32, 16, 4, true},
                                       {13, 32, 1, false}, {29, 32, 2, false}, {47, 32, 3, false}, {34, 32, 4, false},
                                       {14, 32, 1, true},  {30, 32, 2, true},  {48, 32, 3, true},  {35, 32, 4, true}};

template <class Convert>
void map(Lanes& lanes, Convert convert) {
  for (uint32_t& value : lanes) value = std::bit_cast<uint32_t>(convert(value));
}

template <class Narrow>
float normalised(uint32_t value) {
  return std::max(static_cast<float>(static_cast<Narrow>(value)) / std::numeric_limits<Narrow>::max(), -1.0F);
}

template <class Narrow>
uint32_t quantised(uint32_t value) {
  const auto number = std::bit_cast<float>(value);
  const float bounded = std::isnan(number) ? 0 : std::clamp(number, std::is_signed_v<Narrow> ? -1.0F : 0.0F, 1.0F);
  return static_cast<uint32_t>(std::lround(bounded * std::numeric_limits<Narrow>::max()));
}

template <class Narrow>
uint32_t saturated(uint32_t value) {
  using Wide = std::conditional_t<std::is_signed_v<Narrow>, int32_t, uint32_t>;
  return std::clamp<Wide>(value, std::numeric_limits<Narrow>::min(), std::numeric_limits<Narrow>::max());
}

// The value is in the low bits, under whatever else its dword held.
void widen(ChannelFormat format, Lanes& lanes) {
  switch (format) {
    case bits32:
    case unorm565:
    case unorm555:
    case unorm101010: return;
    case float16: return map(lanes, [](uint32_t value) { return half_to_float(value & 0xFFFF); });
    case unorm8: return map(lanes, [](uint32_t value) { return normalised<uint8_t>(value); });
    case snorm8: return map(lanes, [](uint32_t value) { return normalised<int8_t>(value); });
    case unorm16: return map(lanes, [](uint32_t value) { return normalised<uint16_t>(value); });
    case snorm16: return map(lanes, [](uint32_t value) { return normalised<int16_t>(value); });
    case uint8: return map(lanes, [](uint32_t value) { return value & 0xFF; });
    case sint8: return map(lanes, [](uint32_t value) { return static_cast<int32_t>(value << 24) >> 24; });
    case uint16: return map(lanes, [](uint32_t value) { return value & 0xFFFF; });
    case sint16: return map(lanes, [](uint32_t value) { return static_cast<int32_t>(value << 16) >> 16; });
  }
}

// The lanes hold integers of that many bits, extended to 32.
void to_fractions(Element::Fraction kind, uint32_t bits, Lanes& lanes) {
  const double steps = std::ldexp(1.0, static_cast<int>(bits)) - 1;
  map(lanes, [&](uint32_t value) {
    const double number = static_cast<int32_t>(value);
    return static_cast<float>(kind == Element::Fraction::from_unsigned ? value / steps
                              : kind == Element::Fraction::from_signed ? std::max(2 * number / (steps - 1), -1.0)
                                                                       : (2 * number + 1) / steps);
  });
}

constexpr int packed_channels = 3;

struct PackedField {
  uint32_t shift, most;
};

PackedField packed_field(ChannelFormat format, int channel) {
  if (format == unorm565) return std::array<PackedField, packed_channels>{{{11, 31}, {5, 63}, {0, 31}}}[channel];
  const uint32_t bits = format == unorm555 ? 5 : 10;
  return {(packed_channels - 1 - channel) * bits, (1U << bits) - 1};
}

void unpack(ChannelFormat format, const Channels& channels) {
  const Lanes texels = *channels[0];
  for (int channel = 0; channel < packed_channels; ++channel) {
    const PackedField field = packed_field(format, channel);
    map(*channels[channel] = texels, [&](uint32_t texel) {
      return static_cast<float>(texel >> field.shift & field.most) / static_cast<float>(field.most);
    });
  }
  if (channels.back()) channels.back()->fill(float_one);
}

void swap_bytes(uint8_t mode, Lanes& lanes) {
  if (mode == 1) map(lanes, [](uint32_t value) { return std::rotl(__builtin_bswap32(value), 16); });
  if (mode == 2) map(lanes, [](uint32_t value) { return __builtin_bswap32(value); });
}

bool gives_integers(const Element& element) {
  constexpr std::array raw = {uint8, sint8, uint16, sint16};
  return element.scaled == Element::Scaled::no && element.fraction == Element::Fraction::no &&
         (element.integer || std::ranges::count(raw, element.format) > 0);
}

}  // namespace

bool states_format(const isa::FetchInstruction& fetch) { return fetch.data_format != 0 && !fetch.use_const_fields; }

std::optional<Element> stated_element(const isa::FetchInstruction& fetch) {
  const auto* found = std::ranges::find(data_formats, fetch.data_format, &DataFormat::number);
  if (!states_format(fetch) || found == std::end(data_formats)) return std::nullopt;
  Element element{.channels = found->channels, .endian_swap = fetch.endian_swap};
  if (found->floating) {
    element.format = found->bits == 16 ? float16 : bits32;
    return element;
  }
  constexpr uint8_t normalised_format = 0, scaled_format = 2;
  // AMD's listings name no format on a memory read, which leaves NUM_FORMAT at NORM, and expect the bits.
  const bool plain_read = found->bits == 32 && info(fetch.op).format == isa::FetchFormat::memory;
  const bool normalise = fetch.num_format == normalised_format && !plain_read;
  if (normalise && fetch.format_signed && fetch.srf_mode)
    element.fraction = Element::Fraction::without_zero;
  else if (normalise && found->bits == 32)
    element.fraction = fetch.format_signed ? Element::Fraction::from_signed : Element::Fraction::from_unsigned;
  const bool by_format = normalise && element.fraction == Element::Fraction::no;
  const std::array by_kind =
      found->bits == 8 ? std::array{unorm8, snorm8, uint8, sint8} : std::array{unorm16, snorm16, uint16, sint16};
  if (found->bits < 32) element.format = by_kind[(by_format ? 0 : 2) + fetch.format_signed];
  element.integer = found->bits == 32;
  if (fetch.num_format == scaled_format)
    element.scaled = fetch.format_signed ? Element::Scaled::from_signed : Element::Scaled::from_unsigned;
  return element;
}

namespace {

[[gnu::noinline]] void convert(const Element& element, const Channels& channels) {
  const uint32_t bits = 8 * element.bytes() / element.channels;
  for (uint32_t dword = 0; element.endian_swap && 32 * dword < bits * element.channels; ++dword)
    swap_bytes(element.endian_swap, *channels[dword]);
  // From the last channel down, since each comes from a dword no later than itself.
  for (uint32_t channel = element.channels; channel-- > 0;) {
    Lanes& lanes = *channels[channel];
    if (bits < 32) {
      Lanes packed = *channels[channel * bits / 32];
      map(packed, [shift = channel * bits % 32](uint32_t dword) { return dword >> shift; });
      widen(element.format, packed);
      lanes = packed;
    }
    if (element.fraction != Element::Fraction::no) to_fractions(element.fraction, bits, lanes);
    if (element.scaled == Element::Scaled::from_unsigned)
      map(lanes, [](uint32_t value) { return static_cast<float>(value); });
    if (element.scaled == Element::Scaled::from_signed)
      map(lanes, [](uint32_t value) { return static_cast<float>(static_cast<int32_t>(value)); });
  }
}

}  // namespace

void decode(const Element& element, const Channels& channels) {
  if (is_packed(element.format)) return unpack(element.format, channels);
  const bool is_raw = element.format == ChannelFormat::bits32 && element.endian_swap == 0 &&
                      element.fraction == Element::Fraction::no && element.scaled == Element::Scaled::no;
  if (!is_raw) convert(element, channels);
  for (int channel = element.channels; channel < isa::channels; ++channel)
    if (channels[channel]) channels[channel]->fill(channel < 3 ? 0 : gives_integers(element) ? 1 : float_one);
}

Lanes encode(ChannelFormat format, const Lanes& values) {
  Lanes lanes = values;
  switch (format) {
    case float16: return to_halves(lanes, isa::Rounding::nearest_even);
    case unorm8: map(lanes, quantised<uint8_t>); break;
    case snorm8: map(lanes, quantised<int8_t>); break;
    case unorm16: map(lanes, quantised<uint16_t>); break;
    case snorm16: map(lanes, quantised<int16_t>); break;
    case uint8: map(lanes, saturated<uint8_t>); break;
    case sint8: map(lanes, saturated<int8_t>); break;
    case uint16: map(lanes, saturated<uint16_t>); break;
    case sint16: map(lanes, saturated<int16_t>); break;
    case bits32:
    case unorm565:
    case unorm555:
    case unorm101010: break;
  }
  return lanes;
}

Lanes pack(ChannelFormat format, const ConstChannels& channels) {
  Lanes texels{};
  for (int channel = 0; channel < packed_channels; ++channel) {
    if (!channels[channel]) continue;
    const auto [shift, most] = packed_field(format, channel);
    for (size_t lane = 0; lane < texels.size(); ++lane) {
      const auto number = std::bit_cast<float>((*channels[channel])[lane]);
      const float bounded = number > 0 ? std::min(number, 1.0F) : 0;
      texels[lane] |= static_cast<uint32_t>(std::lround(bounded * static_cast<float>(most))) << shift;
    }
  }
  return texels;
}

}  // namespace vliw5::exec
