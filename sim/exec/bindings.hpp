#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "isa/program.hpp"

namespace vliw5::exec {

// Host memory that stands for device memory. The caller keeps it alive, and aligned to 4 bytes.
struct Memory {
  std::span<std::byte> bytes;  // Under 2 GiB. Never written unless the program writes this resource.
  uint32_t address = 0;        // On the device; only timing looks at it.
  bool remote = false;         // It lies in the host's memory, beyond the host link.
};

// A byte-addressed space: one buffer at offset 0, or the buffers that pointer arguments point into.
struct Space {
  struct Part {
    uint32_t offset = 0;
    Memory memory;
  };
  std::vector<Part> parts;  // By offset, without overlap.
};

enum class ChannelFormat : uint8_t {
  bits32,
  float16,
  unorm8,
  snorm8,
  uint8,
  sint8,
  unorm16,
  snorm16,
  uint16,
  sint16,
  // These pack three channels into 16 or 32 bits, with x in the highest field.
  unorm565,
  unorm555,
  unorm101010,
};

constexpr bool is_packed(ChannelFormat format) { return format >= ChannelFormat::unorm565; }

// A texture, a pixel output or a typed UAV, in row order on the host. Timing lays it out in tiles, unless it is linear.
struct Image {
  Memory memory;
  uint32_t width = 0, height = 1, depth = 1;
  uint8_t channels = 4;
  ChannelFormat format = ChannelFormat::bits32;
  bool integer = false;  // Of bits32: a missing w reads 1, not 1.0.
  isa::ChannelMap channel_map = isa::plain_channel_map;
  uint8_t sampled_axes = 0;  // Those that a border lies along. With 0, the shape tells.
  uint32_t row_padding = 0;  // Unused texels after each row.
  bool linear = false;
  std::vector<Image> mipmaps;  // Of a texture: its levels from 1 on.

  uint32_t levels() const { return static_cast<uint32_t>(mipmaps.size()) + 1; }
  const Image& level(uint32_t number) const { return number == 0 ? *this : mipmaps[number - 1]; }
  uint32_t pitch() const { return width + row_padding; }
  uint32_t texel_bytes() const {
    if (is_packed(format)) return format == ChannelFormat::unorm101010 ? 4 : 2;
    const bool narrow = format >= ChannelFormat::unorm8 && format <= ChannelFormat::sint8;
    return channels * (format == ChannelFormat::bits32 ? 4U : narrow ? 1U : 2U);
  }
};

using isa::Sampler;

// One channel of one register, for every thread, x fastest: thread n has words[n * stride].
struct RegisterColumn {
  uint8_t gpr = 0, chan = 0;
  uint32_t* words = nullptr;
  size_t stride = 1;  // 0 gives every thread the same value.
};

struct Geometry {
  std::array<uint32_t, 3> grid{1, 1, 1};   // In threads: the domain of a pixel launch, or (rows, 1, 1) of a bare one.
  std::array<uint32_t, 3> group{1, 1, 1};  // Compute only. Threads past the grid in the last groups stay inactive.
  std::array<uint32_t, 2> origin{};        // Pixel only: the domain's first pixel.
};

// Everything that one launch reads and writes.
struct Bindings {
  Geometry geometry;
  std::map<int, Image> textures;  // iN.
  std::map<int, Sampler> samplers;
  std::map<int, Image> outputs;           // oN. Exports to an unbound one are timed and dropped.
  std::map<isa::Resource, Space> spaces;  // Append counter N is dword N of the GDS.
  std::map<int, Image> typed_uavs;        // The shape of "uavN" for typed access, where it has one.
  std::map<int, isa::LoopConstant> loop_constants;
  uint32_t bool_constants = 0;
  std::vector<RegisterColumn> registers_in, registers_out;
  uint32_t lds_bytes = 0;        // For each group, local arguments included.
  uint32_t private_address = 0;  // Device memory from here up is free for scratch, return buffers and unbound outputs.

  template <class Visit>
  void for_each_image(Visit visit) const {
    for (const auto* images : {&textures, &outputs, &typed_uavs})
      for (const auto& [number, image] : *images)
        for (uint32_t level = 0; level < image.levels(); ++level) visit(image.level(level));
  }
};

}  // namespace vliw5::exec
