#include <array>
#include <complex>
#include <numbers>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::fft_family {
namespace {

constexpr uint32_t points = 256, radix = 4;

using Complex = std::complex<double>;

// Cooley and Tukey's recursion, on every stride-th point of `in`.
void transform(const Complex* in, size_t stride, Complex* out) {
  static const auto roots = [] {
    std::array<Complex, points / 2> all;
    for (size_t k = 0; k < all.size(); ++k) all[k] = std::polar(1.0, -2 * std::numbers::pi * k / points);
    return all;
  }();
  if (stride == points) {
    *out = *in;
    return;
  }
  const size_t half = points / stride / 2;
  transform(in, 2 * stride, out);
  transform(in + stride, 2 * stride, out + half);
  for (size_t k = 0; k < half; ++k) {
    const Complex even = out[k], odd = out[k + half] * roots[k * stride];
    out[k] = even + odd;
    out[k + half] = even - odd;
  }
}

// A row holds two transforms, as (re, re, im, im).
Complex point(const Array& rows, size_t signal, size_t index) {
  const std::span<const float> texel = rows.as<float>().subspan((signal / 2 * points + index) * channels);
  return {texel[signal % 2], texel[signal % 2 + 2]};
}

// A twiddle factor is good to about 2^-20, and an input meets up to three in each of four passes.
void check(Job& job, const Array& signals, const Array& spectra) {
  for (size_t signal = 0; signal < 2 * signals.shape()[0]; ++signal) {
    std::array<Complex, points> in, out;
    double magnitude = 0;
    for (size_t i = 0; i < points; ++i) {
      in[i] = point(signals, signal, i);
      magnitude += std::sqrt(std::norm(in[i]));
    }
    transform(in.data(), 1, out.data());
    for (size_t i = 0; i < points; ++i) {
      const Complex got = point(spectra, signal, i);
      job.expect("the real part of point", signal * points + i, got.real(), out[i].real(), 0x1p-16 * magnitude);
      job.expect("the imaginary part of point", signal * points + i, got.imag(), out[i].imag(), 0x1p-16 * magnitude);
    }
  }
  job.keep("signals", signals);
  job.keep("spectra", spectra);
}

Array random_signals(Job& job) {
  return random_reals(job, DType::float32, {divide_up(job.size(), 2), points, channels});
}

void fft(Job& job) {
  const Array signals = random_signals(job);
  const Kernel kernel = job.kernel("fft.il");
  Input latest = signals;
  for (uint32_t length = 1; length < points; length *= radix) {
    const Buffer next(Array(DType::float32, signals.shape()));
    const double made = length * radix;
    job.launch(kernel, {.domain = {points, static_cast<uint32_t>(signals.shape()[0])},
                        .inputs = {{"i0", latest}, {"cb0", floats(length, made, 1.0 / length, 1 / made)}},
                        .outputs = {{"o0", next}}});
    latest = next;
  }
  check(job, signals, latest.array);
}

void fft_lds(Job& job) {
  const Array signals = random_signals(job), spectra(DType::float32, signals.shape());
  job.launch_last(job.kernel("fft-lds.il"), {.grid = {static_cast<uint32_t>(signals.shape()[0]) * (points / radix)},
                                             .inputs = {{"i0", signals}},
                                             .outputs = {{"g", spectra}}});
  check(job, signals, spectra);
}

constexpr std::string_view counts = "the number of transforms, rounded up to 2";

const Registration registrations[] = {
    {{"fft", "256-point complex FFTs, as four pixel launches through memory", counts, 2048, 1 << 18, {}, fft}},
    {{"fft-lds", "The same in one launch, with exchanges through the LDS", counts, 2048, 1 << 18, {&lds}, fft_lds}},
};

}  // namespace
}  // namespace vliw5::workloads::fft_family
