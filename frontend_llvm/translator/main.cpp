// vliw5-llvm LIBCLC SOURCE_NAME KERNEL CHIP LDS_BYTES [FEATURE...] < MODULES
// Each module is its size on a line, then its bitcode.
// Links them, and prints each kernel, or only KERNEL if there is one of that name: its name, its IL and a form feed.
// It is a program of its own so that the simulator runs without LLVM, and outlives LLVM's fatal errors.
#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdio>

#include "frontend_llvm/translator/emit/kernel.hpp"
#include "frontend_llvm/translator/prepare/prepare.hpp"
#include "frontend_llvm/translator/prepare/variables.hpp"
#include "frontend_llvm/translator/refusal.hpp"

namespace vliw5::translator {
namespace {

constexpr int first_feature = 6;

void report(const Refusal& refusal, const std::string& context) {
  fmt::print(stderr, "{}: error: {}{}\n", refusal.place, context, refusal.cause);
}

// LLVM reports a name that is defined twice by itself.
std::unique_ptr<llvm::Module> read_modules(llvm::LLVMContext& context) {
  const llvm::ExitOnError checked("error: ");
  const auto input = checked(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  std::unique_ptr<llvm::Module> all;
  size_t size = 0;
  for (llvm::StringRef rest = input->getBuffer(); !rest.consumeInteger(10, size); rest = rest.substr(1 + size)) {
    const auto aligned = llvm::MemoryBuffer::getMemBufferCopy(rest.substr(1, size));
    auto module = checked(llvm::parseBitcodeFile(*aligned, context));
    if (!all)
      all = std::move(module);
    else if (llvm::Linker::linkModules(*all, std::move(module)))
      return nullptr;
  }
  return all;
}

bool translate(llvm::Module& module, const std::string& libclc, const std::string& only, const Chip& chip) {
  const bool is_cuda = llvm::StringRef(module.getTargetTriple()).ends_with("cuda");
  std::vector<Signature> kernels = is_cuda ? read_cuda_kernels(module, only) : read_signatures(module);
  const auto is_other = [&](const Signature& kernel) { return kernel.metadata.name != only; };
  // Where the name is wrong, the caller lists the right ones.
  if (!std::ranges::all_of(kernels, is_other)) std::erase_if(kernels, is_other);
  keep_variables(module);
  expand_printf(module);
  link_and_inline(module, kernels, libclc, chip);
  if (is_cuda) {
    for (Signature& kernel : kernels) give_opencl_form(kernel);
    if (!describes_variables(module)) llvm::stripNonLineTableDebugInfo(module);
  }
  bool succeeded = true;
  for (Signature& kernel : kernels) {
    try {
      if (is_cuda) resolve_generic_pointers(*kernel.function);
      expand_image_calls(kernel, chip);
      optimise(kernel, chip);
      fmt::print("{}\n{}\f", kernel.metadata.name, emit_kernel(kernel, chip));
    } catch (const Refusal& refusal) {
      report(refusal, fmt::format("in kernel '{}': ", kernel.metadata.name));
      succeeded = false;
    }
  }
  return succeeded;
}

}  // namespace
}  // namespace vliw5::translator

int main(int count, char** words) {
  using namespace vliw5::translator;
  if (count < first_feature) {
    fmt::print(stderr, "vliw5 starts this program to compile OpenCL C and CUDA; it has no use by itself\n");
    return 2;
  }
  const Chip chip{words[4], static_cast<uint32_t>(std::atoi(words[5])), {words + first_feature, words + count}};
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = read_modules(context);
  if (!module) return 1;
  module->setSourceFileName(words[2]);
  int status = 1;
  try {
    status = translate(*module, words[1], words[3], chip) ? 0 : 1;
  } catch (const Refusal& refusal) {
    report(refusal, "");
  }
  // The mark tells a module without kernels from a run that failed. Freeing the module would only take time.
  if (status == 0) fmt::print("\n");
  std::fflush(stdout);
  std::_Exit(status);
}
