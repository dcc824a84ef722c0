#include "studies/validation/probe.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vliw5::validation {

Kernel Bench::load(const std::string& ending, std::string kernel, std::string build_options) const {
  Source source = read_source(programs_.find(ending));
  source.kernel = std::move(kernel);
  source.build_options = std::move(build_options);
  return device_.load(std::move(source));
}

Result Bench::run(const Kernel& kernel, Launch launch) {
  launch.options.progress = progress_;
  launch.options.hash_inputs = false;
  Result result = device_.run(kernel, launch);
  if (options_.on_launch) options_.on_launch(result);
  return result;
}

double Bench::seconds(const Kernel& kernel, Launch launch) {
  const auto cycles = static_cast<double>(run(kernel, std::move(launch)).counters->cycles);
  return (cycles / config().clock.engine_mhz + config().launch.overhead_us) / 1e6;
}

double Bench::extrapolate(uint32_t small, uint32_t full, const std::function<double(uint32_t)>& seconds_of) const {
  const uint32_t parts = small * options_.scale;
  if (3 * parts >= full) return seconds_of(full);
  const double once = seconds_of(parts), twice = seconds_of(2 * parts);
  return twice + (twice - once) * (full - 2 * parts) / parts;
}

double Bench::in_proportion(uint32_t small, uint32_t full, const std::function<double(uint32_t)>& seconds_of) const {
  const uint32_t parts = std::min(small * options_.scale, full);
  return seconds_of(parts) * full / parts;
}

Buffer zeros(size_t bytes) { return Buffer(Array(DType::uint32, {bytes / sizeof(uint32_t)})); }

std::string repeated(const std::string& text, uint32_t times) {
  std::string result;
  for (uint32_t i = 0; i < times; ++i) result += text;
  return result;
}

std::string mask(uint32_t channels) { return std::string(".xyzw", channels + 1); }

std::string pixel_shader(int textures, const std::string& body) {
  std::string text =
      "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\ndcl_output_generic o0\ndcl_cb cb0[1]\n";
  for (int i = 0; i < textures; ++i) {
    text += fmt::format("dcl_resource_id({})_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n", i);
  }
  return text + body + "end\n";
}

std::string compute_kernel(const std::string& group, const std::string& body) {
  return fmt::format(
      "il_cs_2_0\n;vliw5:CodeShapes = amd\ndcl_num_thread_per_group {}\ndcl_raw_uav_id(1)\ndcl_raw_uav_id(2)\ndcl_cb "
      "cb0[1]\n{}end\n",
      group, body);
}

}  // namespace vliw5::validation
