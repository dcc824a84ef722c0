#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// OpenCL's images and samplers, as a kernel and its launch agree on them.
namespace vliw5::isa {

constexpr uint32_t max_read_images = 128, max_written_images = 8;  // OpenCL guide 1.4.3.
constexpr uint32_t sampler_slots = 18;
// Two constants: the width, height, depth and channel type; then the three sizes as floats, and the channel order.
constexpr uint32_t image_argument_bytes = 32;

// What lies outside a texture: its edge, itself again, its reflection, or zeros.
enum class Addressing : uint8_t { clamp, wrap, mirror, border };
inline constexpr std::string_view addressing_names[] = {"clamp", "wrap", "mirror", "border"};
inline constexpr std::string_view filter_names[] = {"point", "linear"};
// Of a reference with a texel. Its bits stand for less, equal and greater, as in the chip's sampler.
enum class Comparison : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };
inline constexpr std::string_view comparison_names[] = {"never",   "less",      "equal",         "less_equal",
                                                        "greater", "not_equal", "greater_equal", "always"};

struct Sampler {
  bool linear = false;
  Addressing addressing = Addressing::clamp;
  bool normalized = false;  // Only a sampler argument says so. Otherwise the instruction does.
  // The filter where a pixel covers more than a texel, and that between mipmap levels. Unset, each follows `linear`.
  std::optional<bool> min_linear, mip_linear;
  Comparison comparison = Comparison::less_equal;  // Only the instructions that compare use it.
  bool operator==(const Sampler&) const = default;
};

// The value of a sampler argument, with the bits of AMD's runtime.
constexpr uint32_t normalized_bit = 1;
uint32_t sampler_word(const Sampler& sampler);
std::optional<Sampler> sampler_of_word(uint32_t word);

enum class ImageType : uint8_t { line, buffer, line_array, plane, plane_array, volume };
// By ImageType, in OpenCL C.
inline constexpr std::string_view image_type_names[] = {"image1d_t", "image1d_buffer_t", "image1d_array_t",
                                                        "image2d_t", "image2d_array_t",  "image3d_t"};

constexpr bool is_array(ImageType type) { return type == ImageType::line_array || type == ImageType::plane_array; }
// An array's index is the last.
constexpr unsigned coordinate_count(ImageType type) { return static_cast<unsigned>(type) / 2 + 1; }
constexpr unsigned sampled_axes(ImageType type) { return coordinate_count(type) - is_array(type); }

// With OpenCL's numbers.
enum class ChannelOrder : uint16_t { r = 0x10B0, a, rg, ra, rgb, rgba, bgra, argb, intensity, luminance };

// For each of x, y, z and w, the channel of the texel that it reads. Those that a texel lacks hold 0, 0, 0 and 1.
using ChannelMap = std::array<uint8_t, 4>;
constexpr ChannelMap plain_channel_map{0, 1, 2, 3};
ChannelMap channel_map(ChannelOrder order);
// Which of x, y, z and w a write puts in that channel of the texel.
uint8_t source_of_channel(const ChannelMap& map, size_t channel);

}  // namespace vliw5::isa
