#pragma once

#include <llvm/IR/Function.h>

#include <string>
#include <vector>

#include "frontend_llvm/translator/chip.hpp"
#include "isa/program.hpp"

// The steps from clang's module to kernels that are ready to be written as IL, in order. They throw Refusal.
namespace vliw5::translator {

struct Signature {
  llvm::Function* function = nullptr;
  isa::Metadata metadata;  // The name, the arguments and the required group.
};

std::vector<Signature> read_signatures(llvm::Module& module);
// With only their names and launch bounds. The instance of a template that was asked for gets that name.
std::vector<Signature> read_cuda_kernels(llvm::Module& module, const std::string& asked);

void expand_printf(llvm::Module& module);

// Leaves only these kernels, with the built-in functions and the user's own inlined.
void link_and_inline(llvm::Module& module, std::vector<Signature>& kernels, const std::string& libclc,
                     const Chip& chip);

// For CUDA alone. The first gives a kernel its arguments, and the second each access its address space.
void give_opencl_form(Signature& kernel);
void resolve_generic_pointers(llvm::Function& function);

// It adds the kernel's own samplers to the metadata, and the type of each image's texels.
void expand_image_calls(Signature& kernel, const Chip& chip);

// Leaves reducible flow without switches, and only the operations that IL has.
void optimise(Signature& kernel, const Chip& chip);

// The parts of those steps.
void lay_out_arguments(Signature& kernel);
void run_passes(llvm::Module& module, llvm::StringRef pipeline);
void run_passes(llvm::Function& function, llvm::StringRef pipeline);
void expand_block_copies(llvm::Function& function);
void expand_operations(llvm::Function& function);

}  // namespace vliw5::translator
