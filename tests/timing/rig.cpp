#include "tests/timing/rig.hpp"

#include <fmt/core.h>

#include <random>
#include <utility>

#include "assembler/assembler.hpp"
#include "frontend_il/compiler.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "support/errors.hpp"

namespace vliw5::timing {

config::Config chip(const std::string& name, const std::vector<std::string>& settings) {
  return config::with_settings(config::built_in_chip(name), settings);
}

std::string repeat(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

Rig::Rig(config::Config chip, const std::string& source)
    : config(std::move(chip)),
      kernel_(il::is_il(source) ? il::compile(source, config.target()) : assembler::assemble(source, config.target()),
              config) {
  constexpr uint32_t side = 256;
  bindings.textures[0] = {allocate(side * side * 16), side, side, 1, 4};
  bindings.textures[1] = {allocate(side * side * 4), side, side, 1, 1};
  for (const char* name : {"cb0", "g", "fc0", "uav1", "uav2"}) bindings.spaces[name].parts = {{0, allocate(1 << 20)}};
  // Ids in a row of groups do not depend on the launch constants, so those stay zero.
  if (const auto number = kernel_.program().metadata.launch_buffer) {
    bindings.spaces[isa::Resource::constant_buffer(*number)].parts = {{0, allocate(1024)}};
  }
  bindings.private_address = next_address_;
  wavefronts(1);
}

exec::Memory Rig::allocate(size_t bytes) {
  const uint32_t address = std::exchange(next_address_, next_address_ + (2 << 20));
  return {std::as_writable_bytes(std::span(storage_.emplace_back(bytes / 4))), address};
}

Rig& Rig::wavefronts(uint32_t count) {
  const isa::Metadata& metadata = kernel_.program().metadata;
  if (metadata.stage == isa::Stage::compute) {
    bindings.geometry = {{64 * count, 1, 1}, metadata.group.value_or(std::array{64U, 1U, 1U})};
  } else {
    bindings.geometry.grid = {8 * count, 8, 1};
  }
  return *this;
}

RunResult Rig::try_run(const SimulationOptions& options, const exec::Options& stepping) {
  exec::Executor launch = executor(stepping);
  RunResult result = simulate(launch, config, options);
  work = launch.work();
  return result;
}

events::Counters Rig::run(const SimulationOptions& options) {
  const RunResult result = try_run(options);
  if (result.failure) std::rethrow_exception(result.failure);
  return result.counters;
}

std::vector<Recorder::Step> Recorder::steps_of(events::StepKind kind) const {
  std::vector<Step> chosen = steps;
  std::erase_if(chosen, [&](const Step& step) { return step.kind != kind; });
  return chosen;
}

std::string failure_message(const RunResult& result) {
  try {
    if (result.failure) std::rethrow_exception(result.failure);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

uint64_t sum_of_causes(const events::Counters& counters) {
  uint64_t sum = 0;
  for (const events::CounterInfo& counter : events::counter_table()) {
    if (counter.key.starts_with("simd_cycles.")) sum += counter.get(counters);
  }
  return sum;
}

// r0.x is the thread's number and r5 its sum. No address depends on memory, so every order makes the same requests.
std::string random_kernel(uint32_t seed, const config::Config& config) {
  std::mt19937 random(seed);
  const bool rats = config.features().rats;
  std::vector<std::string> kinds = {
      "iand r2.x, r1.x, l0.y\nushr r2.y, r1.x, l0.z\nutof r2.xy, r2.xy\nsample_resource(0)_sampler(0) r3, r2.xy\n",
      "iand r2.x, r1.x, l0.y\nushr r2.y, r1.x, l0.z\nutof r2.xy, r2.xy\nsample_resource(1)_sampler(1) r3, r2.xy\n",
      "mov r3, g[r1.x]\n", "mov g[r1.x], r5\n", repeat("mad r3, r5, r5, cb0[1]\nmov r5, r3\n", 6)};
  if (rats) {
    kinds.insert(kinds.end(),
                 {"ishl r1.x, r1.x, l0.w\nuav_raw_store_id(1) mem.x, r1.x, r5\n",
                  "ishl r1.x, r1.x, l0.w\nuav_read_add_id(2) r3.x, r1.x, l0.w\n",
                  "iand r1.x, r1.x, l0.y\nishl r1.x, r1.x, l0.w\nlds_store_id(1) r1.x, r5.x\nfence_threads_lds\n"});
  }
  std::string text =
      rats ? "il_cs_2_0\ndcl_num_thread_per_group 128\ndcl_raw_uav_id(1)\ndcl_raw_uav_id(2)\ndcl_lds_id(1) 1024\n"
           : "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\ndcl_output_generic o0\n";
  for (int i = 0; i < 2; ++i)
    text += fmt::format("dcl_resource_id({})_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n", i);
  text += "dcl_cb cb0[2]\ndcl_literal l0, 0xFFFF, 255, 8, 2\n";
  text += rats ? "mov r0.x, vAbsTidFlat.x\n" : "ftoi r0.xy, v0.xy\nimad r0.x, r0.x, l0.z, r0.y\n";
  text += "mov r3, cb0[0]\nmov r5, cb0[0]\n";
  for (int i = 1; i <= 8; ++i) {
    constexpr uint32_t strides[] = {0, 1, 1, 1, 3, 16, 256, 40503};
    const uint32_t stride = strides[random() % 8], offset = random() % 4 * 300;
    text += fmt::format("dcl_literal l{0}, {1}, {2}, 0, 0\nimad r1.x, r0.x, l{0}.x, l{0}.y\niand r1.x, r1.x, l0.x\n", i,
                        stride, offset);
    text += kinds[i <= 2 ? i - 1 : random() % kinds.size()] + "add r5, r5, r3\n";
  }
  return text + (rats ? "mov g[r0.x], r5\nend\n" : "mov o0, r5\nend\n");
}

}  // namespace vliw5::timing
