#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/target.hpp"
#include "support/process.hpp"

namespace vliw5::opencl_c {

using Words = std::vector<std::string>;

// The two programs and the library that turn OpenCL C into IL for a chip.
struct Toolchain {
  explicit Toolchain(isa::Target chip);

  std::string missing() const;  // What is missing, and how to get it; empty if nothing is.
  Finished run_clang(const Words& options, std::string_view source) const;
  // From clang's bitcode, which it links. If `kernel` names one, the others are left out.
  Finished run_translator(const Words& modules, const std::string& source_name, const std::string& kernel) const;

  isa::Target target;
  std::string clang, translator;  // Empty if not found.
  std::string libclc;
};

// The version of OpenCL that a chip meets, as __OPENCL_VERSION__ has it. OpenCL 1.1 needs atomics and byte stores.
int opencl_version(const isa::Target& target);

// Whether kernels can write images as well as read them, which OpenCL asks of a device that has any.
bool has_images(const isa::Target& target);

// The OpenCL extensions that a chip has.
Words extensions(const isa::Target& target);

// Adds a stage's messages to the log, and gives its output. Throws the log if it failed.
std::string output_of(Finished finished, std::string& log);

}  // namespace vliw5::opencl_c
