#pragma once

#include <optional>

#include "isa/fetch.hpp"
#include "sim/exec/step.hpp"

namespace vliw5::exec {

using Channels = std::array<Lanes*, isa::channels>;
using ConstChannels = std::array<const Lanes*, isa::channels>;

// Up to the last channel that is not null.
inline uint32_t span_bytes(const ConstChannels& channels) {
  uint32_t count = isa::channels;
  while (count > 0 && !channels[count - 1]) --count;
  return 4 * count;
}

// The layout of a texel or of a buffer's element.
struct Element {
  ChannelFormat format = ChannelFormat::bits32;
  uint8_t channels = isa::channels;
  enum class Scaled : uint8_t { no, from_unsigned, from_signed } scaled = Scaled::no;  // Integers arrive as floats.
  // Fractions that no image format gives: those of 32 bits, and signed ones without a zero (EG 10.3, SRF_MODE_ALL).
  enum class Fraction : uint8_t { no, from_unsigned, from_signed, without_zero } fraction = Fraction::no;
  uint8_t endian_swap = 0;
  bool integer = false;  // Of bits32: a missing w reads 1, not 1.0.

  uint32_t bytes() const { return Image{.channels = channels, .format = format}.texel_bytes(); }
};

inline Element texel_element(const Image& image) {
  return {.format = image.format, .channels = image.channels, .integer = image.integer};
}

// A vertex fetch or memory read may give a format, or leave it to the resource.
bool states_format(const isa::FetchInstruction& fetch);
// Nothing if it does not, or if the format is a packed one.
std::optional<Element> stated_element(const isa::FetchInstruction& fetch);

// Turns the element's dwords, in the first channels, into register values. Missing channels read 0, 0, 0, 1.
void decode(const Element& element, const Channels& channels);

// Register values as channels of that format.
Lanes encode(ChannelFormat format, const Lanes& values);
// The same as whole texels of a packed format. A null channel is 0.
Lanes pack(ChannelFormat format, const ConstChannels& channels);

}  // namespace vliw5::exec
