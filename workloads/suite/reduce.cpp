#include <algorithm>
#include <numeric>

#include "workloads/sums.hpp"

namespace vliw5::workloads::reduce_family {
namespace {

// Each group leaves one texel; a second launch of one group adds those up.
Buffer sum_in_groups(Job& job, Buffer values) {
  constexpr uint32_t rows_per_group = 16;
  const Kernel kernel = job.kernel("sum-lds.il");
  for (uint32_t groups = 0; groups != 1;) {
    const uint32_t rows = values.array().shape()[0];
    groups = std::min(divide_up(rows, rows_per_group), row_texels);
    const Buffer sums(Array(DType::int32, {1, row_texels, channels}));
    job.launch(kernel, {.grid = {groups * row_texels},
                        .inputs = {{"i0", values}, {"cb0", integers(rows, groups)}, {"g", sums}}});
    values = sums;
  }
  return values;
}

void reduce(Job& job) {
  const Array values(DType::int32, {divide_up(job.size(), row_texels * channels), row_texels, channels});
  uint32_t wanted = 0;
  for (uint32_t& value : values.as<uint32_t>().first(job.size())) wanted += value = job.random_integer(0, UINT32_MAX);

  const Buffer sums = lds.present(job.chip())
                          ? sum_in_groups(job, Buffer(values))
                          : sum_along(job, sum_along(job, Buffer(values), Axis::down), Axis::across);
  const std::span<const uint32_t> last = sums.array().as<uint32_t>().first(channels);
  const uint32_t got = std::accumulate(last.begin(), last.end(), uint32_t{0});
  job.expect("sum", 0, got, wanted);
  job.keep("values", values);
  job.keep("sum", std::vector{static_cast<int32_t>(got)});
}

const Registration registration({"reduce",
                                 "A sum of 32-bit integers: a tree in LDS or, without one, a chain of pixel launches",
                                 "the number of integers",
                                 1 << 22,
                                 1 << 28,
                                 {},
                                 reduce});

}  // namespace
}  // namespace vliw5::workloads::reduce_family
