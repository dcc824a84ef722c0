#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "isa/target.hpp"
#include "sim/opencl_c/process.hpp"

namespace vliw5::opencl_c {

using Words = std::vector<std::string>;

constexpr std::chrono::seconds stage_limit{300};

// The programs and the library, as the environment names them.
struct Toolchain {
  explicit Toolchain(isa::Target chip);

  std::string missing() const;  // Empty if nothing is; `opt` is not always needed.
  Finished run_clang(const Words& options, std::string_view input, std::chrono::seconds limit = stage_limit) const;

  isa::Target target;
  std::string processor;   // LLVM's name for the chip.
  std::string clang, opt;  // Empty if not found.
  std::string library;
};

// What a stage said, for the build log.
std::string log_of(const Finished& finished);

// Adds a stage's messages to the log, and gives its output. Throws the log if it failed.
std::string output_of(std::string_view stage, Finished finished, std::string& log);

}  // namespace vliw5::opencl_c
