#include "workloads/matrix_product.hpp"

#include <cmath>

namespace vliw5::workloads {
namespace {

Array random_operand(Job& job, DType dtype, size_t order) {
  constexpr int largest_float = 31;  // 31 x 31 x 16384 terms stay below 2^24.
  const Array matrix(dtype, {order, order});
  for (size_t row = 0; row < job.size(); ++row)
    for (size_t at = row * order; at < row * order + job.size(); ++at) {
      if (dtype == DType::float64)
        matrix.as<double>()[at] = job.random_real(-1, 1);
      else
        matrix.as<float>()[at] = static_cast<float>(job.random_integer(-largest_float, largest_float));
    }
  return matrix;
}

// Freivalds' check, which takes n^2 steps: C r = A'(B r) for a random r. Each element of C may be off by `roundoff`
// times the sum of its terms' magnitudes.
template <class T>
void check_rows(Job& job, const Array& a, const Array& b, const Array& c, double roundoff) {
  const size_t order = a.shape()[0];
  std::vector<double> weights(order), bound(order);
  for (double& weight : weights) weight = static_cast<double>(job.random_integer(1, 1 << 12));
  const auto weighted_row = [&](const Array& matrix, size_t row) {
    std::pair<long double, double> sum_and_magnitude;
    for (size_t j = 0; j < order; ++j) {
      const long double term = static_cast<long double>(matrix.as<T>()[row * order + j]) * weights[j];
      sum_and_magnitude.first += term;
      sum_and_magnitude.second += std::abs(static_cast<double>(term));
    }
    return sum_and_magnitude;
  };
  std::vector<long double> wanted(order);
  for (size_t k = 0; k < order; ++k) {
    const auto [sum, magnitude] = weighted_row(b, k);
    for (size_t i = 0; i < order; ++i) {
      wanted[i] += a.as<T>()[k * order + i] * sum;
      bound[i] += std::abs(a.as<T>()[k * order + i]) * magnitude;
    }
  }
  for (size_t i = 0; i < order; ++i)
    job.expect("the weighted sum of C's row", i, static_cast<double>(weighted_row(c, i).first),
               static_cast<double>(wanted[i]), roundoff * bound[i]);
}

}  // namespace

MatrixProduct::MatrixProduct(Job& job, DType dtype, uint32_t block)
    : job_(job),
      order_(round_up(job.size(), block)),
      a_(random_operand(job, dtype, order_)),
      b_(random_operand(job, dtype, order_)) {}

uint32_t MatrixProduct::texels() const { return order_ * item_bytes(a_.dtype()) / sizeof(Texel); }

Array MatrixProduct::run_in_pixel_blocks(const Kernel& kernel, uint32_t rows) const {
  constexpr uint32_t block_texels = 8;
  const Array c(a_.dtype(), a_.shape());
  const Launch launch{.domain = {texels() / (block_texels / rows), order_ / rows},
                      .inputs = {{"i0", a_texture()}, {"i1", b_texture()}, {"cb0", floats(order_)}},
                      .outputs = pixel_outputs(block_texels)};
  join_blocks(job_.launch_last(kernel, launch), rows, c);
  return c;
}

void MatrixProduct::check(const Array& c) const {
  // A product loses up to a unit of its last kept bit, and each add up to half a unit of the 53rd.
  if (c.dtype() == DType::float64)
    check_rows<double>(job_, a_, b_, c, roundoff(job_.chip(), DType::float64) + order_ * 0x1p-53);
  else
    check_rows<float>(job_, a_, b_, c, 0);
  job_.keep("a", a_);
  job_.keep("b", b_);
  job_.keep("c", c);
}

}  // namespace vliw5::workloads
