#include <algorithm>
#include <array>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::mandelbrot_family {
namespace {

// The host works on a run of points at a time, in loops that the compiler makes vector code of.
constexpr size_t run_points = 32;
using Run = std::array<float, run_points>;

// Every operation rounds once on every chip, so the host's floats must give the same counts.
[[gnu::target_clones("avx2", "default")]] std::array<int, run_points> escape_counts(const Run& real, float imaginary,
                                                                                    int most) {
  Run x = real, y;
  y.fill(imaginary);
  std::array<int, run_points> counts{};
  for (int step = 0, inside = 1; step < most && inside > 0; ++step) {
    inside = 0;
    for (size_t i = 0; i < run_points; ++i) {
      const int stays = static_cast<int>(counts[i] == step) & static_cast<int>(x[i] * x[i] + y[i] * y[i] < 4);
      counts[i] += stays;
      inside += stays;
      const float next_x = x[i] * x[i] - y[i] * y[i] + real[i];
      y[i] = 2 * (x[i] * y[i]) + imaginary;
      x[i] = next_x;
    }
  }
  return counts;
}

void mandelbrot(Job& job) {
  constexpr int most_iterations = 256;
  constexpr double extent = 2.5, jitter = 0.01;
  const uint32_t side = round_up(job.size(), channels);
  const auto left = static_cast<float>(-2 + job.random_real(-jitter, jitter));
  const auto top = static_cast<float>(-extent / 2 + job.random_real(-jitter, jitter));
  const auto spacing = static_cast<float>(extent / side);
  const Array counts(DType::float32, {side, side});
  job.launch_last(job.kernel("mandelbrot.il"),
                  {.domain = {side / channels, side},
                   .inputs = {{"cb0", floats(left, top, spacing, most_iterations)}},
                   .outputs = {{"o0", counts.viewed_as(DType::float32, {side, side / channels, channels})}}});
  const auto along = [&](size_t index, float start) { return static_cast<float>(index) * spacing + start; };
  for (size_t first = 0; first < side; first += run_points) {
    Run real;
    for (size_t i = 0; i < run_points; ++i) real[i] = along(first + i, left);
    for (size_t row = 0; row < side; ++row) {
      const auto wanted = escape_counts(real, along(row, top), most_iterations);
      for (size_t i = 0, at = row * side + first; i < std::min(run_points, side - first); ++i, ++at)
        job.expect("the count of point", at, counts.as<float>()[at], wanted[i]);
    }
  }
  job.keep("counts", counts);
}

const Registration registration({"mandelbrot",
                                 "Divergence: a wavefront loops until its last point escapes",
                                 "the side of the image, rounded up to 4",
                                 768,
                                 16384,
                                 {},
                                 mandelbrot});

}  // namespace
}  // namespace vliw5::workloads::mandelbrot_family
