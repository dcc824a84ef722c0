#pragma once

#include <string>

#include "frontend_llvm/cuda/device_code.hpp"
#include "frontend_llvm/input.hpp"
#include "frontend_llvm/toolchain.hpp"

// Clang's two runs over a CUDA file: the preprocessor, and the compiler on the device code that it leaves.
namespace vliw5::cuda {

// The file with our headers before it. A header that is not found is left out.
Finished preprocess(const opencl_c::Toolchain& tools, const opencl_c::Input& input,
                    const opencl_c::Words& more_options = {});

// A missing header of the program's own becomes an #error.
DeviceCode device_code_of(const opencl_c::Toolchain& tools, const opencl_c::Input& input, std::string& log);

std::string bitcode_of(const opencl_c::Toolchain& tools, const opencl_c::Input& input, const DeviceCode& code,
                       std::string& log);

}  // namespace vliw5::cuda
