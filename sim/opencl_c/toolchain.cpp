#include "sim/opencl_c/toolchain.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "support/errors.hpp"

namespace vliw5::opencl_c {
namespace {

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

std::string clang_name() { return setting("VLIW5_CLANG", "clang-19"); }

}  // namespace

// Of Evergreen's chips, only those with doubles have a fused multiply-add.
Toolchain::Toolchain(isa::Target chip)
    : target(std::move(chip)),
      processor(target.doubles ? "cypress" : "juniper"),
      clang(find_program(clang_name())),
      opt(find_program(setting("VLIW5_OPT", "opt-19"))),
      library(fmt::format("{}/{}-r600--.bc", setting("VLIW5_LIBCLC", "/usr/lib/clc"), processor)) {}

std::string Toolchain::missing() const {
  if (clang.empty()) return clang_name();
  return access(library.c_str(), R_OK) == 0 ? "" : library;
}

Finished Toolchain::run_clang(const Words& options, std::string_view input, std::chrono::seconds limit) const {
  Words command = {clang, "-target", "r600--", "-mcpu=" + processor, "-O2", "-fno-crash-diagnostics", "-o", "-"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"-mllvm", "-disable-symbolication", "-"});
  return run_program(command, input, limit);
}

// Of the stack dump that follows a crash, only the kernel's name is kept.
std::string log_of(const Finished& finished) {
  constexpr std::string_view in_kernel = "on function '@";
  const std::string& all = finished.messages;
  std::string log = all.substr(0, all.find("PLEASE submit a bug report"));
  if (const size_t at = all.rfind(in_kernel); at != all.npos && at >= log.size()) {
    const size_t name = at + in_kernel.size();
    log += fmt::format("note: LLVM crashed on {}\n", all.substr(name, all.find('\'', name) - name));
  }
  if (log.find("cl_khr_fp64") != log.npos)
    log += "note: LLVM has no doubles for these chips; write double-precision kernels in IL\n";
  return log;
}

std::string output_of(std::string_view stage, Finished finished, std::string& log) {
  log += log_of(finished);
  if (!finished.failure.empty())
    throw InputError(fmt::format("the compiler's {} failed ({})\n{}", stage, finished.failure, log));
  return std::move(finished.output);
}

}  // namespace vliw5::opencl_c
