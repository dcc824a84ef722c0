// The experiments of clpeak, in groups of 256. Its launches are large; their exact size is not recorded.
#include <fmt/core.h>

#include <algorithm>

#include "studies/validation/probe.hpp"

namespace vliw5::validation {
namespace {

constexpr uint32_t clpeak_group = 256;

struct Type {
  const char *multiply_add, *add, *from_integer;
  uint32_t words;
};

// Two values feed each other, 2048 scalar multiply-adds in all. Each vector lane has registers of its own.
std::string chain_kernel(const Type& type, uint32_t width) {
  const std::string m = mask(type.words);
  std::string start, there, back, sum;
  for (uint32_t lane = 0; lane < width; ++lane) {
    const std::string a = fmt::format("r{}{}", 100 + lane, m), b = fmt::format("r{}{}", 200 + lane, m);
    start += fmt::format("mov {}, cb1[{}]{}\n{} {}, vTidInGrpFlat.x\n", a, lane, m, type.from_integer, b);
    there += fmt::format("{0} {1}, {2}, {1}, {2}\n", type.multiply_add, a, b);
    back += fmt::format("{0} {1}, {2}, {1}, {2}\n", type.multiply_add, b, a);
    if (lane > 0) sum += fmt::format("{0} r200{1}, r200{1}, {2}\n", type.add, m, b);
  }
  const std::string store = fmt::format(
      "dcl_literal l1, {}, 0, 0, 0\nishl r0.x, vAbsTidFlat.x, l1.x\nuav_raw_store_id(1) mem{}, r0.x, r200\n",
      type.words + 1, m);
  return compute_kernel(std::to_string(clpeak_group),
                        "dcl_cb cb1[16]\n" + start + repeated(there + back, 1024 / width) + sum + store);
}

double chain_rate(Bench& bench, const Type& type, uint32_t width) {
  constexpr uint32_t groups_per_simd = 2048;
  const Kernel kernel = bench.compile(chain_kernel(type, width));
  const uint32_t threads = clpeak_group * bench.config().simd.count;
  const double seconds = bench.extrapolate(6, groups_per_simd, [&](uint32_t n) {
    return bench.seconds(kernel,
                         {.grid = {n * threads},
                          .inputs = {{"cb1", std::vector<uint32_t>(64)}, {"uav1", zeros(size_t{8} * n * threads)}}});
  });
  return 2 * 2048e-9 * groups_per_simd * threads / seconds;
}

// Each item sums 16 elements a group's width apart. An element wider than a register takes several fetches in a row.
std::string read_kernel(uint32_t floats) {
  const uint32_t element = 4 * floats;
  const std::string m = mask(std::min(floats, 4U));
  std::string start = fmt::format(
      "dcl_literal l0, {}, {}, {}, 2\nimul r0.x, vThreadGrpIdFlat.x, l0.x\nimad r0.x, vTidInGrpFlat.x, l0.y, r0.x\n",
      16 * clpeak_group * element, element, clpeak_group * element);
  std::string step, sum;
  for (uint32_t part = 0; 4 * part < floats; ++part) {
    start += fmt::format("dcl_literal l{0}, {1}, 0, 0, 0\nmov r{0}, r0.0000\n", 10 + part, 16 * part);
    step +=
        fmt::format("iadd r0.y, r0.x, l{0}.x\nuav_raw_load_id(1) r1{1}, r0.y\nadd r{0}{1}, r{0}, r1\n", 10 + part, m);
    if (part > 0) sum += fmt::format("add r10, r10, r{}\n", 10 + part);
  }
  sum += "add r10.xy, r10.xy, r10.zw\nadd r10.x, r10.x, r10.y\n";
  const std::string store = "ishl r0.x, vAbsTidFlat.x, l0.w\nuav_raw_store_id(2) mem.x, r0.x, r10\n";
  return compute_kernel(std::to_string(clpeak_group),
                        start + repeated(step + "iadd r0.x, r0.x, l0.z\n", 16) + sum + store);
}

double read_rate(Bench& bench, uint32_t floats) {
  constexpr uint32_t mib = 1 << 20, buffer_mib = 128;
  const Kernel kernel = bench.compile(read_kernel(floats));
  const uint32_t small_mib = 4 * std::max(floats, 2U);  // Enough groups to fill the chip twice.
  return 1e-9 * buffer_mib * mib / bench.extrapolate(small_mib, buffer_mib, [&](uint32_t n) {
    const uint32_t threads = n * mib / (4 * floats) / 16;
    return bench.seconds(kernel, {.grid = {threads},
                                  .inputs = {{"uav1", zeros(size_t{n} * mib)}, {"uav2", zeros(size_t{4} * threads)}}});
  });
}

}  // namespace

void add_clpeak_probes(Probes& probes) {
  probes["clpeak-float"] = [](Bench& b, uint32_t width) { return chain_rate(b, {"mad", "add", "itof", 1}, width); };
  probes["clpeak-double"] = [](Bench& b, uint32_t width) { return chain_rate(b, {"dmad", "dadd", "itod", 2}, width); };
  probes["clpeak-int"] = [](Bench& b, uint32_t width) { return chain_rate(b, {"imad", "iadd", "mov", 1}, width); };
  probes["clpeak-read"] = read_rate;
}

}  // namespace vliw5::validation
