#include <cmath>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::dots_family {
namespace {

template <DType dtype>
void dots(Job& job) {
  constexpr uint32_t planes = 16;
  const uint32_t rows = divide_up(job.size(), row_texels);
  const Shape shape = {size_t{planes} * rows, row_texels, channels};
  const Array a = random_reals(job, dtype, shape), b = random_reals(job, dtype, shape);
  const Array products(DType::float32, {rows, row_texels});
  job.launch_last(job.kernel("dots.il"), {.domain = {row_texels, rows},
                                          .inputs = {{"i0", a}, {"i1", b}, {"cb0", floats(rows, planes * rows)}},
                                          .outputs = {{"o0", products}}});

  // A term passes through a multiply, the adds of its channel and those across the channels.
  const double share = (planes + channels) * roundoff(job.chip(), DType::float32);
  const Array wide_a = as_floats(a), wide_b = as_floats(b);
  for (size_t pixel = 0; pixel < products.size(); ++pixel) {
    double sum = 0, magnitude = 0;
    for (size_t term = 0; term < size_t{planes} * channels; ++term) {
      const size_t at = (term / channels * products.size() + pixel) * channels + term % channels;
      const double product = double{wide_a.as<float>()[at]} * wide_b.as<float>()[at];
      sum += product;
      magnitude += std::abs(product);
    }
    job.expect("product", pixel, products.as<float>()[pixel], sum, share * magnitude);
  }
  job.keep("a", a);
  job.keep("b", b);
  job.keep("products", products);
}

Workload dot_products(std::string_view name, std::string_view shows, void (*run)(Job&)) {
  return {name, shows, "the number of products, rounded up to 256", 1 << 15, 1 << 22, {}, run};
}

const Registration registrations[] = {
    dot_products("dots", "Dot products of 64 floats: no reuse, so memory sets the rate", dots<DType::float32>),
    dot_products("dots-f16", "The same from float16 storage", dots<DType::float16>),
};

}  // namespace
}  // namespace vliw5::workloads::dots_family
