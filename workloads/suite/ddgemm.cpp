#include "workloads/toolkit.hpp"

namespace vliw5::workloads::ddgemm_family {
namespace {

using Quad = __float128;  // 113 bits hold a double-double.

constexpr uint32_t block = 2;

const Feature fused_muladd{"a fused 64-bit multiply-add", [](const config::Config& chip) {
                             return chip.fp64.muladd == config::Fp64Muladd::fused &&
                                    chip.fp64.multiplier == config::Fp64Multiplier::exact;
                           }};

Array random_operand(Job& job, size_t order) {
  const Array matrix(DType::float64, {order, order, 2});
  for (size_t at = 0; at < order * order; ++at) {
    const double high = matrix.as<double>()[2 * at] = job.random_real(-1, 1);
    matrix.as<double>()[2 * at + 1] = high * job.random_real(-0x1p-54, 0x1p-54);
  }
  return matrix;
}

Quad element(const Array& matrix, size_t row, size_t column) {
  const std::span<const double> parts = matrix.as<double>().subspan(2 * (row * matrix.shape()[1] + column));
  return Quad{parts[0]} + parts[1];
}

// Freivalds' check, C r = A'(B r). A product and each of the sums lose a few units of the 106th bit of terms below 1.
void check(Job& job, const Array& a, const Array& b, const Array& c) {
  const size_t order = a.shape()[0];
  std::vector<double> weights(order);
  for (double& weight : weights) weight = job.random_real(0.5, 1);
  const auto weighted_row = [&](const Array& matrix, size_t row) {
    Quad sum = 0;
    for (size_t column = 0; column < order; ++column) sum += element(matrix, row, column) * weights[column];
    return sum;
  };
  std::vector<Quad> wanted(order);
  for (size_t k = 0; k < order; ++k) {
    const Quad sum = weighted_row(b, k);
    for (size_t i = 0; i < order; ++i) wanted[i] += element(a, k, i) * sum;
  }
  const auto n = static_cast<double>(order);
  for (size_t i = 0; i < order; ++i)
    job.expect("the error in the weighted sum of C's row", i, static_cast<double>(weighted_row(c, i) - wanted[i]), 0,
               (n + 8) * 0x1p-104 * n * n);
}

template <bool fused>
void ddgemm(Job& job) {
  const uint32_t order = round_up(job.size(), block), blocks = order / block;
  const Array a = random_operand(job, order), b = random_operand(job, order), c(DType::float64, a.shape());
  const auto outputs = job.launch_last(job.kernel("ddgemm.il", {{"fused", only_if(fused)}, {"split", only_if(!fused)}}),
                                       {.domain = {blocks, blocks},
                                        .inputs = {{"i0", a}, {"i1", b}, {"cb0", floats(order)}},
                                        .outputs = pixel_outputs(block * block)});
  join_blocks(outputs, block, c);
  check(job, a, b, c);
  job.keep("a", a);
  job.keep("b", b);
  job.keep("c", c);
}

constexpr std::string_view counts = "the matrix order, rounded up to 2";

const Registration registrations[] = {
    {{"ddgemm", "C = A'B in double-doubles, with Dekker's split", counts, 192, 4096, {&doubles}, ddgemm<false>}},
    {{"ddgemm-fma", "The same with a fused multiply-add", counts, 192, 4096, {&doubles, &fused_muladd}, ddgemm<true>}},
};

}  // namespace
}  // namespace vliw5::workloads::ddgemm_family
