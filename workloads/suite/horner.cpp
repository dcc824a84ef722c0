// A polynomial in four number formats.
#include <array>
#include <cmath>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::horner_family {
namespace {

// The values are the macros of horner.il.
enum class Format : uint8_t { scalar = 1, float4, doubles, double_single };

// Numbers as the kernel sees them: floats or doubles, and for double-singles a second float that holds the rest.
struct Numbers {
  Numbers(Format format, const Shape& shape)
      : high(format == Format::doubles ? DType::float64 : DType::float32, shape),
        low(DType::float32, format == Format::double_single ? shape : Shape{0}) {}

  void set(size_t index, double value) const {
    if (high.dtype() == DType::float64)
      high.as<double>()[index] = value;
    else
      high.as<float>()[index] = static_cast<float>(value);
    if (low.size() > 0) low.as<float>()[index] = static_cast<float>(value - high.number_at(index));
  }
  double at(size_t index) const { return high.number_at(index) + (low.size() > 0 ? low.number_at(index) : 0); }

  Array high, low;
};

Numbers random_numbers(Job& job, Format format, const Shape& shape) {
  const Numbers numbers(format, shape);
  for (size_t i = 0; i < numbers.high.size(); ++i) numbers.set(i, job.random_real(-1, 1));
  return numbers;
}

// A vector for each: a double, or a float and its low part.
Array as_constants(const Numbers& numbers) {
  const size_t count = numbers.high.size();
  const Array constants(DType::float32, {count, channels});
  for (size_t i = 0; i < count; ++i) {
    if (numbers.high.dtype() == DType::float64)
      constants.as<double>()[2 * i] = numbers.at(i);
    else
      constants.as<float>()[channels * i] = numbers.high.as<float>()[i];
    if (numbers.low.size() > 0) constants.as<float>()[channels * i + 1] = numbers.low.as<float>()[i];
  }
  return constants.viewed_as(numbers.high.dtype());
}

// The host works on a row of points at a time, in loops that the compiler makes vector code of.
struct Row {
  std::array<double, row_texels> point{}, value{}, magnitude{};
};

[[gnu::target_clones("avx2", "default")]] void add_term(Row& row, double term) {
  for (size_t i = 0; i < row_texels; ++i) {
    row.magnitude[i] = (row.magnitude[i] + std::abs(row.value[i])) * std::abs(row.point[i]) + std::abs(term);
    row.value[i] = row.value[i] * row.point[i] + term;
  }
}

// The running error bound of Horner's rule: each step may be off by `share` of its product and its coefficient, and
// the host's by two roundings.
void check_polynomial(Job& job, const Numbers& coefficients, const Numbers& points, const Numbers& values,
                      double share) {
  constexpr size_t repeats = 4;
  std::vector<double> terms(repeats * coefficients.high.size());
  for (size_t k = 0; k < terms.size(); ++k) terms[k] = coefficients.at(k % coefficients.high.size());
  const Array x(DType::float64, points.high.shape()), y(DType::float64, x.shape());
  for (size_t first = 0; first < x.size(); first += row_texels) {
    Row row;
    for (size_t i = 0; i < row_texels; ++i) row.point[i] = x.as<double>()[first + i] = points.at(first + i);
    for (const double term : terms) add_term(row, term);
    for (size_t i = 0; i < row_texels; ++i)
      job.expect("value", first + i, y.as<double>()[first + i] = values.at(first + i), row.value[i],
                 (share + 0x1p-52) * row.magnitude[i]);
  }
  job.keep("coefficients", terms);
  job.keep("x", x);
  job.keep("y", y);
}

template <Format format>
void horner(Job& job) {
  constexpr uint32_t terms = 32, per_pixel = format == Format::scalar ? 1 : format == Format::doubles ? 2 : 4;
  constexpr bool pairs = format == Format::double_single;
  const uint32_t rows = divide_up(job.size(), row_texels * channels), width = row_texels * channels / per_pixel;
  const Numbers coefficients = random_numbers(job, format, {terms});
  const Numbers points = random_numbers(job, format, {rows, width, per_pixel}), values(format, points.high.shape());

  Launch launch{.domain = {width, rows},
                .inputs = {{"i0", points.high}, {"cb0", as_constants(coefficients)}},
                .outputs = {{"o0", values.high}}};
  if (pairs) {
    launch.inputs.emplace("i1", points.low);
    launch.outputs.emplace("o1", values.low);
  }
  const std::string step =
      "mcall(" + std::to_string(static_cast<int>(format)) + ") (r0, r1), (r0, r1, r2, r3, cb0[{}])";
  job.launch_last(job.kernel("horner.il", {{"terms", std::to_string(terms)},
                                           {"steps", unrolled(terms, step)},
                                           {"doubles", only_if(format == Format::doubles)},
                                           {"pairs", only_if(pairs)}}),
                  launch);
  // A double-single step rounds six terms of about 2^-23 of the whole, and drops the product of the low parts.
  check_polynomial(job, coefficients, points, values, pairs ? 0x1p-43 : 2 * roundoff(job.chip(), points.high.dtype()));
}

Workload polynomial(std::string_view name, std::string_view shows, void (*run)(Job&),
                    std::vector<const Feature*> needs = {}) {
  return {name, shows, "the number of points, rounded up to 1024", 1 << 18, 1 << 26, std::move(needs), run};
}

const Registration registrations[] = {
    polynomial("horner-scalar", "A polynomial of 128 terms, a float for each thread: one slot of five",
               horner<Format::scalar>),
    polynomial("horner-float4", "The same with four floats for each thread", horner<Format::float4>),
    polynomial("horner-double", "The same in the chip's own doubles", horner<Format::doubles>, {&doubles}),
    polynomial("horner-double-single", "The same in pairs of floats, as before doubles", horner<Format::double_single>),
};

}  // namespace
}  // namespace vliw5::workloads::horner_family
