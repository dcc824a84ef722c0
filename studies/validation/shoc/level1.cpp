#include <fmt/core.h>

#include <cmath>
#include <random>

#include "studies/validation/shoc/benchmark.hpp"

namespace vliw5::validation {
namespace shoc {
namespace {

constexpr uint32_t mib = 1 << 20;
// The launch that reduction, scan and sort share.
constexpr uint32_t scan_groups = 64, scan_group = 256, scan_threads = scan_groups * scan_group, scan_mib = 64;

double gemm(const Benchmark& b, const char* name) {
  const Kernel kernel = b.load("level1/gemm/gemmN.cl", name, "-cl-mad-enable");
  const uint32_t order = 16 * 1024 / b.bytes, groups_in_row = order / 64;
  const Input size = scalar(static_cast<int>(order));
  const auto matrix = [&] { return b.reals(size_t{order} * order); };
  Launch launch{.group = {16, 4},
                .arguments = {matrix(), size, matrix(), size, matrix(), size, size, b.real(1), b.real(-1)}};
  return 2e-9 * order * order * order / b.bench.extrapolate(320 / groups_in_row, order / 16, [&](uint32_t rows) {
    launch.grid = {order / 4, 4 * rows};
    return b.bench.seconds(kernel, launch);
  });
}

double fft(const Benchmark& b, const char* name) {
  constexpr uint32_t points = 512, stages = 9, group = 64;
  const Kernel kernel = b.load("level1/fft/fft.cl", name, "-cl-mad-enable -cl-fast-relaxed-math");
  const uint32_t transforms = 256 * mib / (points * 2 * b.bytes);
  return 5e-9 * points * stages * transforms / b.bench.extrapolate(960, transforms, [&](uint32_t count) {
    return b.seconds(kernel, count * group, group, {b.reals(size_t{count} * points * 2)});
  });
}

double reduction(const Benchmark& b) {
  const Kernel kernel = b.load("level1/reduction/reduction.cl", "reduce");
  return 1e-9 * scan_mib * mib / b.bench.extrapolate(8, scan_mib, [&](uint32_t size) {
    const uint32_t count = size * mib / b.bytes;
    return b.seconds(kernel, scan_threads, scan_group,
                     {b.reals(count), b.reals(scan_groups), b.local(scan_group), scalar(count)});
  });
}

// It runs whole, since the distance between its groups' regions decides how they meet in DRAM's banks.
double scan(const Benchmark& b) {
  const auto load = [&](const char* name) { return b.load("level1/scan/scan.cl", name); };
  const Kernel reduce = load("reduce"), top = load("top_scan"), bottom = load("bottom_scan");
  const uint32_t count = scan_mib * mib / b.bytes;
  const Buffer in = b.reals(count), sums = b.reals(scan_groups), out = b.reals(count);
  const Input n = scalar(static_cast<int>(count));
  double seconds = b.seconds(reduce, scan_threads, scan_group, {in, sums, n, b.local(scan_group)});
  seconds += b.seconds(top, scan_group, scan_group, {sums, scalar<int>(scan_groups), b.local(2 * scan_group)});
  seconds += b.seconds(bottom, scan_threads, scan_group, {in, sums, out, n, b.local(2 * scan_group)});
  return 1e-9 * scan_mib * mib / seconds;
}

double sort(const Benchmark& b) {
  constexpr uint32_t digit_bits = 4, digits = 1 << digit_bits, keys_at_once = 4 * scan_threads;
  const auto load = [&](const char* name) { return b.load("level1/sort/sort.cl", name); };
  const Kernel reduce = load("reduce"), top = load("top_scan"), bottom = load("bottom_scan");
  return 1e-9 * scan_mib * mib / b.bench.extrapolate(1, scan_mib * mib / b.bytes / keys_at_once, [&](uint32_t size) {
    std::vector<uint32_t> keys(size_t{size} * keys_at_once);
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = i % digits;
    Buffer in(keys), out(keys);
    const Buffer sums = zeros(size_t{4} * digits * scan_groups);
    const Input n = scalar(static_cast<int>(keys.size()));
    double seconds = 0;
    for (int shift = 0; shift < 32; shift += digit_bits) {
      seconds += b.seconds(reduce, scan_threads, scan_group, {in, sums, n, b.local(scan_group), scalar(shift)});
      seconds += b.seconds(top, scan_group, scan_group, {sums, scalar<int>(scan_groups), b.local(2 * scan_group)});
      seconds +=
          b.seconds(bottom, scan_threads, scan_group, {in, sums, out, n, b.local(2 * scan_group), scalar(shift)});
      std::swap(in, out);
    }
    return seconds;
  });
}

double stencil(const Benchmark& b) {
  constexpr uint32_t side = 4096, strip_rows = 8, strip_columns = 256, alignment = 16, flops_of_a_point = 11;
  const Kernel kernel = b.load("level1/stencil2d/stencil2d.cl", "StencilKernel",
                               fmt::format("-DLROWS={} -DLCOLS={}", strip_rows, strip_columns));
  const auto grid = [&] { return b.reals(size_t{side + 2} * (side + alignment)); };
  Launch launch{.group = {1, strip_columns},
                .arguments = {grid(), grid(), scalar<int>(alignment), b.real(0.25), b.real(0.15), b.real(0.05),
                              b.local((strip_rows + 2) * (strip_columns + 2))}};
  return 1e-9 * flops_of_a_point * side * side / b.bench.extrapolate(64, side / strip_rows, [&](uint32_t strips) {
    launch.grid = {strips, side};
    return b.bench.seconds(kernel, launch);
  });
}

// SHOC's atoms are numbered at random, and all 128 nearest lie within the cutoff. So any atom is as likely a neighbour
// as another, and every pair interacts.
double lennard_jones(const Benchmark& b) {
  constexpr uint32_t atoms = 73728, neighbours = 128, group = 128;
  const Kernel kernel = b.load("level1/md/md.cl", "compute_lj_force");
  std::mt19937 random(1);
  std::vector<double> places(size_t{4} * atoms);
  for (double& coordinate : places) coordinate = std::ldexp(static_cast<double>(random()), -31);
  std::vector<int> lists(size_t{atoms} * neighbours);
  for (int& atom : lists) atom = static_cast<int>(random() % atoms);
  const Buffer forces = b.reals(places.size()), positions = b.reals(places), neighbour_lists(std::move(lists));

  const double bytes = (3.0 * b.bytes + sizeof(int)) * atoms * neighbours + 3.0 * b.bytes * atoms;
  return 1e-9 * bytes / b.bench.extrapolate(8, neighbours, [&](uint32_t count) {
    return b.seconds(kernel, atoms, group,
                     {forces, positions, scalar(static_cast<int>(count)), neighbour_lists, b.real(16), b.real(1.5),
                      b.real(2), scalar<int>(atoms)});
  });
}

// A probe whose argument is the size of a real.
template <class Function, class... Arguments>
Probe by_precision(Function function, Arguments... arguments) {
  return [=](Bench& bench, uint32_t bytes) { return function(Benchmark(bench, bytes), arguments...); };
}

}  // namespace
}  // namespace shoc

void add_shoc_applications(Probes& probes) {
  using namespace shoc;
  probes["shoc-gemm"] = by_precision(gemm, "sgemmNN");
  probes["shoc-gemm-transposed"] = by_precision(gemm, "sgemmNT");
  probes["shoc-fft"] = by_precision(fft, "fft1D_512");
  probes["shoc-inverse-fft"] = by_precision(fft, "ifft1D_512");
  probes["shoc-reduction"] = by_precision(reduction);
  probes["shoc-scan"] = by_precision(scan);
  probes["shoc-sort"] = by_precision(sort);
  probes["shoc-stencil"] = by_precision(stencil);
  probes["shoc-md"] = by_precision(lennard_jones);
  probes["shoc-csr-scalar"] = by_precision(sparse_product, SparseKernel::csr_scalar);
  probes["shoc-csr-vector"] = by_precision(sparse_product, SparseKernel::csr_vector);
  probes["shoc-ellpackr"] = by_precision(sparse_product, SparseKernel::ellpackr);
  probes["shoc-s3d"] = by_precision(s3d);
}

}  // namespace vliw5::validation
