#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "sim/device.hpp"
#include "studies/validation/programs.hpp"
#include "studies/validation/validate.hpp"

// A probe repeats a published experiment, and returns what its author would have read off.
namespace vliw5::validation {

class Bench {
 public:
  Bench(const config::Config& config, const Programs& programs, const Options& options,
        std::function<void(double)> progress)
      : device_(config), programs_(programs), options_(options), progress_(std::move(progress)) {}

  const config::Config& config() const { return device_.config(); }
  const Programs& programs() const { return programs_; }
  Kernel compile(std::string il) const { return device_.compile(std::move(il)); }
  // From the author's own file, whose path ends so. Throws MissingProgram.
  Kernel load(const std::string& ending, std::string kernel = "", std::string build_options = "") const;

  Result run(const Kernel& kernel, Launch launch);
  // What a GPU timer shows: the kernel's cycles, and the launch's fixed cost.
  double seconds(const Kernel& kernel, Launch launch);

  // The time of a problem of `full` parts, continued in a straight line from runs of `small` parts and twice that.
  double extrapolate(uint32_t small, uint32_t full, const std::function<double(uint32_t)>& seconds_of) const;
  // The same, in proportion to one run. It suits wavefronts that run one after another, whose time has no fixed part.
  double in_proportion(uint32_t small, uint32_t full, const std::function<double(uint32_t)>& seconds_of) const;

 private:
  Device device_;
  const Programs& programs_;
  const Options& options_;
  std::function<void(double)> progress_;
};

using Probe = std::function<double(Bench&, uint32_t argument)>;
using Probes = std::map<std::string, Probe>;

void add_copy_probes(Probes& probes);
void add_clpeak_probes(Probes& probes);
void add_shoc_probes(Probes& probes);
void add_sopt_probes(Probes& probes);
void add_pixel_probes(Probes& probes);
void add_il_applications(Probes& probes);
void add_shoc_applications(Probes& probes);

// Zeros that a launch uses in place.
Buffer zeros(size_t bytes);

std::string repeated(const std::string& text, uint32_t times);

// ".x", ".xy" or ".xyzw".
std::string mask(uint32_t channels);

// It may use its position v0, the output o0, cb0[0] and that many textures.
std::string pixel_shader(int textures, const std::string& body);

// A compute kernel that may use raw UAVs 1 and 2, and the four integers of cb0[0]. It stands for one in
// OpenCL C or HLSL, so it gets the same shapes of code.
std::string compute_kernel(const std::string& group, const std::string& body);

}  // namespace vliw5::validation
