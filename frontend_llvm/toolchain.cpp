#include "frontend_llvm/toolchain.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "isa/opcodes.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace vliw5::opencl_c {
namespace {

constexpr std::chrono::seconds stage_limit{120};

std::string clang_name() { return environment_variable("VLIW5_CLANG", "clang-19"); }

// It lies beside the library that holds this code. The path is taken at load, before anyone can change the folder.
const std::string translator_path = [] {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&clang_name), &library);
  return std::filesystem::absolute(library.dli_fname).replace_filename("vliw5-llvm").string();
}();

// A RAT does the atomics, the stores of bytes and the writes to images.
bool has_rats(const isa::Target& target) { return isa::available(isa::CfOp::MEM_RAT, target); }

// What the translator and the built-in functions ask about.
Words features(const isa::Target& target) {
  const std::pair<const char*, bool> all[] = {{"compute", target.compute},
                                              {"doubles", target.doubles},
                                              {"double_denormals", target.doubles && target.features().float_modes},
                                              {"fma", isa::available(isa::AluOp::FMA, target)},
                                              {"atomics", has_rats(target)},
                                              {"images", has_images(target)},
                                              {"warps", target.lanes >= 32},
                                              {"banked_lds", target.lds == isa::LdsKind::banked},
                                              {"owned_lds", target.lds == isa::LdsKind::owned}};
  Words present;
  for (const auto& [name, has] : all)
    if (has) present.emplace_back(name);
  return present;
}

}  // namespace

bool has_images(const isa::Target& target) { return has_rats(target); }

int opencl_version(const isa::Target& target) { return has_rats(target) ? 120 : 100; }

Words extensions(const isa::Target& target) {
  Words names;
  if (target.doubles) names.insert(names.end(), {"cl_khr_fp64", "cl_amd_fp64"});
  if (has_rats(target))
    names.insert(names.end(), {"cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics",
                               "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics",
                               "cl_khr_local_int32_extended_atomics"});
  if (has_images(target)) names.emplace_back("cl_khr_3d_image_writes");
  return names;
}

Toolchain::Toolchain(isa::Target chip)
    : target(std::move(chip)),
      clang(find_program(clang_name())),
      translator(find_program(translator_path)),
      libclc(environment_variable("VLIW5_LIBCLC", "/usr/lib/clc") + "/nvptx--.bc") {}

std::string Toolchain::missing() const {
  if (translator.empty())
    return "this vliw5 was built without OpenCL C and CUDA. "
           "Install the packages clang-19, llvm-19-dev and libclc-19, and build it again";
  if (!clang.empty() && access(libclc.c_str(), R_OK) == 0) return "";
  return fmt::format(
      "{} was not found. OpenCL C and CUDA need the packages clang-19 and libclc-19; "
      "if they are in an unusual place, set VLIW5_CLANG to the compiler and VLIW5_LIBCLC to the library's folder",
      clang.empty() ? clang_name() : libclc);
}

// Clang does not optimise.
Finished Toolchain::run_clang(const Words& options, std::string_view source) const {
  Words command = {clang, "-nogpulib", "-Wno-unknown-cuda-version", "-U__NVPTX__", "-U__PTX__"};
  command.insert(command.end(), {"-O2", "-Xclang", "-disable-llvm-passes", "-fno-crash-diagnostics", "-o", "-"});
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"-mllvm", "-disable-symbolication", "-"});
  return run_program(command, source, stage_limit);
}

Finished Toolchain::run_translator(const Words& modules, const std::string& source_name,
                                   const std::string& kernel) const {
  Words command = {translator, libclc, source_name, kernel, target.name, std::to_string(target.lds_bytes)};
  for (std::string& feature : features(target)) command.push_back(std::move(feature));
  std::string input;
  for (const std::string& bitcode : modules) input += fmt::format("{}\n{}", bitcode.size(), bitcode);
  return run_program(command, input, stage_limit);
}

std::string output_of(Finished finished, std::string& log) {
  log += finished.messages.substr(0, finished.messages.find("PLEASE submit a bug report"));
  if (finished.failure.empty()) return std::move(finished.output);
  if (finished.messages.find("error: ") == std::string::npos)
    log += fmt::format("error: the compiler failed ({})\n", finished.failure);
  if (log.find("requires cl_khr_fp64") != log.npos) log += "note: hd3870, hd4870 and hd5870 have doubles\n";
  throw InputError("the build failed\n" + log.substr(0, log.find_last_not_of('\n') + 1));
}

}  // namespace vliw5::opencl_c
