#include <algorithm>
#include <array>

#include "workloads/sums.hpp"
#include "workloads/toolkit.hpp"

namespace vliw5::workloads::histogram_family {
namespace {

constexpr uint32_t bins = 256;

Array count_by_global_atomics(Job& job, const Input& bytes) {
  const uint32_t rows = bytes.array.shape()[0];
  const Array counts(DType::int32, {bins});
  job.launch_last(job.kernel("histogram-global.il"),
                  {.grid = {rows * row_texels}, .inputs = {{"i0", bytes}}, .outputs = {{"uav0", counts}}});
  return counts;
}

Array count_by_lds_atomics(Job& job, const Input& bytes) {
  constexpr uint32_t rows_per_group = 16;
  const uint32_t rows = bytes.array.shape()[0], groups = divide_up(rows, rows_per_group);
  const Array counts(DType::int32, {bins});
  job.launch_last(job.kernel("histogram-atomic.il"), {.grid = {groups * row_texels},
                                                      .inputs = {{"i0", bytes}, {"cb0", integers(rows, groups)}},
                                                      .outputs = {{"uav0", counts}}});
  return counts;
}

Array count_by_gather(Job& job, const Input& bytes) {
  const uint32_t rows = bytes.array.shape()[0];
  const Buffer by_row(Array(DType::int32, {rows, bins / channels, channels}));
  job.launch(job.kernel("histogram-gather.il"),
             {.domain = {bins / channels, rows}, .inputs = {{"i0", bytes}}, .outputs = {{"o0", by_row}}});
  return sum_along(job, by_row, Axis::down).array().viewed_as(DType::int32, {bins});
}

Array count_by_scatter(Job& job, const Input& bytes) {
  const uint32_t rows = bytes.array.shape()[0], height = std::min(rows, 8U);
  const Buffer by_pixel(Array(DType::int32, {size_t{height} * row_texels, bins / channels, channels}));
  job.launch(job.kernel("histogram-scatter.il"),
             {.domain = {row_texels, height}, .inputs = {{"i0", bytes}, {"cb0", floats(rows)}, {"g", by_pixel}}});
  return sum_along(job, by_pixel, Axis::down).array().viewed_as(DType::int32, {bins});
}

Array count_by_chip(Job& job, const Input& bytes) {
  return banked_lds.present(job.chip()) ? count_by_lds_atomics(job, bytes) : count_by_gather(job, bytes);
}

template <Array (*count)(Job&, const Input&)>
void histogram(Job& job) {
  Input bytes = random_integers(job, DType::uint8, {divide_up(job.size(), row_texels * channels), row_texels, channels},
                                0, bins - 1);
  bytes.raw = true;
  const Array counts = count(job, bytes);

  std::array<int, bins> wanted{};
  for (const uint8_t byte : bytes.array.as<uint8_t>()) ++wanted[byte];
  for (size_t bin = 0; bin < bins; ++bin) job.expect("bin", bin, counts.number_at(bin), wanted[bin]);
  job.keep("bytes", bytes.array);
  job.keep("counts", counts);
}

Workload counting(std::string_view name, std::string_view shows, std::vector<const Feature*> needs, void (*run)(Job&)) {
  return {name, shows, "the number of bytes, rounded up to 1024", 1 << 20, 1 << 28, std::move(needs), run};
}

const Registration registrations[] = {
    counting("histogram", "256 bins: as histogram-lds on Evergreen, and as histogram-gather before it", {},
             histogram<count_by_chip>),
    counting("histogram-gather", "The owner of each bin reads all the data", {}, histogram<count_by_gather>),
    counting("histogram-scatter", "Each thread has its own bins in memory", {&global_buffer},
             histogram<count_by_scatter>),
    counting("histogram-lds", "Each group has its own bins in the LDS, with atomics", {&banked_lds},
             histogram<count_by_lds_atomics>),
    counting("histogram-global", "All threads share the bins in memory, with atomics", {&global_atomics},
             histogram<count_by_global_atomics>),
};

}  // namespace
}  // namespace vliw5::workloads::histogram_family
