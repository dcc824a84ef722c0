#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/program.hpp"
#include "sim/opencl_c/toolchain.hpp"

namespace vliw5::opencl_c {

// The named kernels of a module of IR, in that order, by LLVM's R600 back end, with its faults mended. Throws
// InputError with the log.
std::vector<isa::Program> machine_code(const Toolchain& tools, std::string_view ir, const Words& names,
                                       const std::string& path, std::string& log);

}  // namespace vliw5::opencl_c
