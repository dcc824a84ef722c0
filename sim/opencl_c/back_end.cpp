#include "sim/opencl_c/back_end.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "isa/binary.hpp"
#include "sim/opencl_c/atomics.hpp"
#include "sim/opencl_c/ir_text.hpp"
#include "sim/opencl_c/repacking.hpp"
#include "sim/opencl_c/repairs.hpp"
#include "support/errors.hpp"

namespace vliw5::opencl_c {
namespace {

constexpr std::string_view back_end = "R600 back end";

// The back end crashes on some vector code, such as an int2 that is multiplied in a loop, and on tests of a float's
// class; it can run out of registers; and it may misplace a write to a private array. Each step here gives up more of
// the code's speed to avoid those.
enum class Caution : uint8_t { none, scalar_arithmetic, scalar_memory, source_order };

// Where registers run out, the allocator can loop without end. This is some ten times what the IR should take.
std::chrono::seconds patience(std::string_view ir) {
  constexpr int least_seconds = 10, lines_a_second = 1000;
  return std::min(std::chrono::seconds(least_seconds + std::ranges::count(ir, '\n') / lines_a_second), stage_limit);
}

std::string in_scalars(const Toolchain& tools, const std::string& ir, Caution caution, std::string& log) {
  Words command = {tools.opt, "-passes=scalarizer", "-S"};
  if (caution >= Caution::scalar_memory) command.emplace_back("-scalarize-load-store");
  return fence_private_stores(expand_class_tests(output_of("scalarizer", run_program(command, ir, stage_limit), log)));
}

Words back_end_options(std::string_view ir, Caution caution) {
  Words options = {"-x", "ir", "-Xclang", "-disable-llvm-passes", "-c"};
  const auto add = [&](const char* word) { options.insert(options.end(), {"-mllvm", word}); };
  add("-disable-promote-alloca-to-vector");  // The front end has done it, before repack().
  if (caution >= Caution::scalar_memory || has_narrow_accesses(ir)) add("-amdgpu-load-store-vectorizer=0");
  if (caution >= Caution::scalar_arithmetic) add("-disable-cgp");  // It would make class tests again.
  if (caution >= Caution::source_order) add("-enable-misched=0");
  return options;
}

class Attempt {
 public:
  Attempt(const Toolchain& tools, std::string ir, Caution caution, const std::string& path, std::string& log)
      : target_(tools.target), caution_(caution) {
    if (caution != Caution::none) ir = in_scalars(tools, ir, caution, log);
    has_atomics_ = stand_in_for_atomics(ir);
    finished_ = tools.run_clang(back_end_options(ir, caution), ir,
                                caution == Caution::source_order ? stage_limit : patience(ir));
    if (finished_.failure.empty()) functions_ = isa::load_binary(output_of(back_end, finished_, log), path);
  }

  bool compiled() const { return finished_.failure.empty(); }

  // None unless its code can be trusted.
  std::optional<isa::Program> kernel(const std::string& name) const {
    if (!compiled()) return std::nullopt;
    const auto found = std::ranges::find(functions_, name, [](const isa::Program& one) { return one.metadata.name; });
    if (found == functions_.end()) throw InputError(fmt::format("the compiler left out the kernel {}", name));
    if (caution_ == Caution::none && may_miss_indexed_write(isa::decode(*found))) return std::nullopt;
    return mended(*found);
  }

  std::string failure(const std::string& log) const {
    const std::string cause = compiled() ? "its code for a private array may be wrong" : finished_.failure;
    return fmt::format("the compiler's {} failed ({})\n{}{}", back_end, cause, log, log_of(finished_));
  }

 private:
  isa::Program mended(isa::Program function) const {
    isa::Code code = isa::decode(function);
    if (has_atomics_) mend_atomics(code, function.metadata);
    separate_read_ports(code, target_);
    std::vector<uint32_t> words = isa::encode(code, function.generation).code;
    if (words.size() != function.code.size()) throw InternalError("mending a kernel has moved its constant tables");
    function.code = std::move(words);
    return function;
  }

  const isa::Target& target_;
  const Caution caution_;
  bool has_atomics_ = false;
  Finished finished_;
  std::vector<isa::Program> functions_;
};

isa::Program kernel_alone(const Toolchain& tools, const std::string& ir, const std::string& name, bool plain_first,
                          const std::string& path, std::string& log) {
  for (int step = plain_first ? 0 : 1;; ++step) {
    const auto caution = static_cast<Caution>(step);
    const Attempt attempt(tools, ir, caution, path, log);
    if (std::optional<isa::Program> kernel = attempt.kernel(name)) return std::move(*kernel);
    if (caution == Caution::source_order) throw InputError(attempt.failure(log));
    if (tools.opt.empty())
      throw InputError(attempt.failure(log) + "note: a second try, in scalars, needs opt-19, of the package llvm-19");
  }
}

}  // namespace

// If the whole module fails, each kernel goes alone, so that one's trouble does not slow the others' code.
std::vector<isa::Program> machine_code(const Toolchain& tools, std::string_view ir, const Words& names,
                                       const std::string& path, std::string& log) {
  const std::string repacked = repack(ir);
  const Attempt whole(tools, repacked, Caution::none, path, log);
  const bool plain_first = tools.opt.empty() || (!whole.compiled() && names.size() > 1);
  std::vector<isa::Program> kernels;
  for (const std::string& name : names) {
    std::optional<isa::Program> kernel = whole.kernel(name);
    if (!kernel) kernel = kernel_alone(tools, only_kernel(repacked, kernels.size()), name, plain_first, path, log);
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

}  // namespace vliw5::opencl_c
