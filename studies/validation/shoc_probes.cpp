// SHOC's DeviceMemory: five groups of 256 for each SIMD, each item making 16 accesses in each round of a loop.
// It reports the best group size; groups of 32 fill half a wavefront, and 128 lies between the two tried here.
#include <fmt/core.h>

#include <algorithm>

#include "studies/validation/probe.hpp"

namespace vliw5::validation {
namespace {

constexpr uint32_t accesses = 16, global_words = 16 << 20, local_words = 2048;

struct Sweep {
  bool local = false, write = false, strided = false;
  uint32_t rounds = 0, small_rounds = 0;

  std::string access(uint32_t offset) const {
    const char* operation =
        local ? (write ? "lds_store_id(1) r1.x, vAbsTidFlat.x" : "lds_load_id(1) r2.x, r1.x")
              : (write ? "uav_raw_store_id(1) mem.x, r1.x, vAbsTidFlat.x" : "uav_raw_load_id(1) r2.x, r1.x");
    return fmt::format(
        "dcl_literal l{0}, {1}, 0, 0, 0\niadd r1.x, r0.x, l{0}.x\niand r1.x, r1.x, l0.x\nishl r1.x, r1.x, "
        "l0.y\n{2}\n{3}",
        10 + offset, offset, operation, write ? "" : "add r3.x, r3.x, r2.x\n");
  }

  std::string il(uint32_t group, uint32_t threads) const {
    const uint32_t stride = local || strided ? 1 : threads;
    std::string text = fmt::format("dcl_literal l0, {}, 2, {}, 1\ndcl_literal l1, {}, 0, 0, 0\n",
                                   (local ? local_words : global_words) - 1, accesses * stride, strided ? 10 : 0);
    if (local) text += fmt::format("dcl_lds_id(1) {}\n", 4 * local_words);
    text +=
        fmt::format("ishl r0.x, {}.x, l1.x\nmov r0.y, l1.y\nmov r3.x, l1.y\n", local ? "vTidInGrpFlat" : "vAbsTidFlat");
    text += "whileloop\nige r0.z, r0.y, cb0[0].x\nbreak_logicalnz r0.z\n";
    for (uint32_t i = 0; i < accesses; ++i) text += access(i * stride);
    text += "iadd r0.x, r0.x, l0.z\niand r0.x, r0.x, l0.x\niadd r0.y, r0.y, l0.w\nendloop\n";
    if (local && write) text += "fence_threads_lds\nishl r1.x, vTidInGrpFlat.x, l0.y\nlds_load_id(1) r3.x, r1.x\n";
    text += "ishl r1.x, vAbsTidFlat.x, l0.y\nuav_raw_store_id(2) mem.x, r1.x, r3.x\n";
    return compute_kernel(std::to_string(group), text);
  }

  double operator()(Bench& bench, uint32_t /*argument*/) const {
    const uint32_t threads = bench.config().simd.count * 5 * 256;
    const Buffer data = zeros(local ? 4 : size_t{4} * global_words);
    double best = 0;
    for (const uint32_t group : {64U, 256U}) {
      const Kernel kernel = bench.compile(il(group, threads));
      const auto seconds_of = [&](uint32_t n) {
        Launch launch{.grid = {threads},
                      .inputs = {{"cb0", std::vector<uint32_t>{n, 0, 0, 0}}, {"uav2", zeros(size_t{4} * threads)}}};
        if (!local) launch.inputs.emplace("uav1", data);
        return bench.seconds(kernel, launch);
      };
      const double seconds = strided ? bench.in_proportion(small_rounds, rounds, seconds_of)
                                     : bench.extrapolate(small_rounds, rounds, seconds_of);
      best = std::max(best, 4e-9 * accesses * rounds * threads / seconds);
    }
    return best;
  }
};

}  // namespace

void add_shoc_probes(Probes& probes) {
  probes["shoc-read"] = Sweep{.rounds = 1024, .small_rounds = 8};
  probes["shoc-write"] = Sweep{.write = true, .rounds = 1024, .small_rounds = 8};
  probes["shoc-strided-read"] = Sweep{.strided = true, .rounds = 512, .small_rounds = 64};
  probes["shoc-strided-write"] = Sweep{.write = true, .strided = true, .rounds = 512, .small_rounds = 32};
  probes["shoc-local-read"] = Sweep{.local = true, .rounds = 3000, .small_rounds = 16};
  probes["shoc-local-write"] = Sweep{.local = true, .write = true, .rounds = 3000, .small_rounds = 16};
}

}  // namespace vliw5::validation
