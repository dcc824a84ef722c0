#include "workloads/sums.hpp"

namespace vliw5::workloads {

Buffer sum_along(Job& job, Buffer texture, Axis axis) {
  constexpr uint32_t fan_in = 16;
  const Kernel kernel = job.kernel("sum.il");
  const bool across = axis == Axis::across;
  while (texture.array().shape()[across ? 1 : 0] > 1) {
    const uint32_t height = texture.array().shape()[0], width = texture.array().shape()[1];
    const uint32_t next_width = across ? divide_up(width, fan_in) : width;
    const uint32_t next_height = across ? height : divide_up(height, fan_in);
    const Input constants = floats(across ? next_width : 0, across ? 0 : next_height, width, height);
    const Buffer sums(Array(DType::int32, {next_height, next_width, channels}));
    job.launch(kernel, {.domain = {next_width, next_height},
                        .inputs = {{"i0", texture}, {"cb0", constants}},
                        .outputs = {{"o0", sums}}});
    texture = sums;
  }
  return texture;
}

}  // namespace vliw5::workloads
