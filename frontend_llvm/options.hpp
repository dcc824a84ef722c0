#pragma once

#include <string>
#include <vector>

namespace vliw5::opencl_c {

// Turns the options of clBuildProgram into clang's arguments. Words are parted by white space, and may be quoted.
// Throws InputError for an option that OpenCL does not define, so that none can make the compiler write or load files.
std::vector<std::string> compiler_options(const std::string& text);

// The same for those of nvcc's options that bear on a kernel.
std::vector<std::string> cuda_options(const std::string& text);

// Whether the options of clLinkProgram ask for a library. The others only allow liberties. Throws InputError.
bool asks_for_library(const std::string& text);

}  // namespace vliw5::opencl_c
