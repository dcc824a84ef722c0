#pragma once

#include <cstdint>
#include <string_view>

#include "sim/launch.hpp"
#include "support/array.hpp"

namespace vliw5::bind {

// One of OpenCL's channel types, and the array that holds it.
struct ChannelType {
  uint32_t number;  // CL_SNORM_INT8 and so on.
  DType dtype;
  bool raw;  // The kernel gets integers.
};

inline constexpr ChannelType channel_types[] = {
    {0x10D0, DType::int8, false},   {0x10D1, DType::int16, false},   {0x10D2, DType::uint8, false},
    {0x10D3, DType::uint16, false}, {0x10D7, DType::int8, true},     {0x10D8, DType::int16, true},
    {0x10D9, DType::int32, true},   {0x10DA, DType::uint8, true},    {0x10DB, DType::uint16, true},
    {0x10DC, DType::uint32, true},  {0x10DD, DType::float16, false}, {0x10DE, DType::float32, false}};

// How an array lies as an image that the source declares, with texels such as "float" or "int32". Throws InputError.
exec::Image declared_image(isa::ImageType type, std::string_view texel_type, const Input& input);

}  // namespace vliw5::bind
