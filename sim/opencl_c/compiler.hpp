#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/program.hpp"

// OpenCL C, compiled by clang and libclc (docs/opencl.md).
namespace vliw5::opencl_c {

struct Build {
  std::vector<isa::Program> kernels;  // With their arguments, in the order of the source.
  std::string log;                    // The compiler's warnings.
};

// Throws InputError for a chip that LLVM has no compute kernels for.
void require_evergreen(const isa::Target& target);

bool compiler_found(const isa::Target& target);

// `path` names the source in messages, and its folder is searched for includes; it may be empty. Throws InputError,
// whose text is the build log.
Build build(std::string_view source, const std::string& path, const std::string& options, const isa::Target& target);

// The headers that such a build reads.
std::vector<std::string> included_files(std::string_view source, const std::string& path, const std::string& options,
                                        const isa::Target& target);

}  // namespace vliw5::opencl_c
