#pragma once

#include <string>
#include <vector>

#include "frontend_il/compiler.hpp"
#include "frontend_llvm/input.hpp"

// OpenCL C and CUDA to IL, by clang and the translator, and on to machine code (docs/kernels.md).
// Each function throws InputError, whose text is the build log.
namespace vliw5::opencl_c {

using IlKernel = il::Generated;

struct Translation {
  std::vector<IlKernel> kernels;  // In the order of the source.
  std::string log;                // The compiler's warnings.
};

Translation translate(const Input& input, const isa::Target& target);

// The two halves of that, for a program in several parts. A part is LLVM's bitcode.
std::string compile_part(const Input& input, const isa::Target& target, std::string& log);
Translation link_parts(const std::vector<std::string>& parts, const isa::Target& target);

// The program's lines, and the place of a refusal, are those of the source.
isa::Program compile(const IlKernel& kernel, const Input& input, const isa::Target& target, il::Options options = {});

// Throws for a chip that cannot run OpenCL C.
void require_global_memory(const isa::Target& target);

bool compiler_found(const isa::Target& target);

// The headers that a translation reads.
std::vector<std::string> included_files(const Input& input, const isa::Target& target);

}  // namespace vliw5::opencl_c
