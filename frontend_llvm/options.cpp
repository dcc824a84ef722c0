#include "frontend_llvm/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/build_options.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5::opencl_c {
namespace {

bool has(const std::vector<std::string>& words, const std::string& word) { return std::ranges::count(words, word) > 0; }

// OpenCL 1.2, section 5.6.4, with 1.0's -cl-strict-aliasing and 2.0's -g.
const std::vector<std::string> switches = {"-cl-denorms-are-zero",
                                           "-cl-fast-relaxed-math",
                                           "-cl-finite-math-only",
                                           "-cl-kernel-arg-info",
                                           "-cl-mad-enable",
                                           "-cl-no-signed-zeros",
                                           "-cl-opt-disable",
                                           "-cl-single-precision-constant",
                                           "-cl-std=CL1.0",
                                           "-cl-std=CL1.1",
                                           "-cl-std=CL1.2",
                                           "-cl-strict-aliasing",
                                           "-cl-unsafe-math-optimizations",
                                           "-g",
                                           "-w",
                                           "-Werror"};

// With -g, the translator describes the variables. With -cl-opt-disable too, it keeps all their values.
void add_debugging_note(const std::string& text, std::vector<std::string>& options) {
  const std::vector<std::string> words = option_words(text);
  if (!has(words, "-g")) return;
  const char* note = has(words, "-cl-opt-disable") ? "unoptimised" : "variables";
  options.insert(options.end(), {"-Xclang", "-dwarf-debug-flags", "-Xclang", note});
}

}  // namespace

std::vector<std::string> compiler_options(const std::string& text) {
  std::vector<std::string> options;
  for (std::string& option : checked_options(text, {"an OpenCL", {"-D", "-I"}, switches})) {
    if (option == "-cl-mad-enable" || option == "-cl-unsafe-math-optimizations" || option == "-cl-fast-relaxed-math")
      options.insert(options.end(), {"-Xclang", "-ffp-contract=fast-honor-pragmas"});
    // The chips have no stack, so calls must be inlined and variables put in registers.
    if (option != "-cl-opt-disable") options.push_back(std::move(option));
  }
  if (!has(options, "-g")) options.emplace_back("-gline-tables-only");
  add_debugging_note(text, options);
  return options;
}

std::vector<std::string> cuda_options(const std::string& text) {
  std::vector<std::string> options;
  const std::vector<std::string> known = {"--use_fast_math", "--fmad=true", "--fmad=false", "-w", "-g",
                                          "-cl-opt-disable"};
  for (std::string& option : checked_options(text, {"a CUDA", {"-D", "-I"}, known})) {
    if (option == "--use_fast_math")
      options.insert(options.end(), {"-D__USE_FAST_MATH__", "-freciprocal-math"});
    else if (option == "--fmad=false")
      options.emplace_back("-ffp-contract=off");
    else if (option != "--fmad=true" && option != "-cl-opt-disable")
      options.push_back(std::move(option));
  }
  add_debugging_note(text, options);
  return options;
}

bool asks_for_library(const std::string& text) {
  // OpenCL 1.2, section 5.6.5, which spells one of them in two ways.
  static const std::vector<std::string> known = {
      "-create-library",      "-enable-link-options",          "-cl-denorms-are-zero", "-cl-no-signed-zeros",
      "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math"};
  const std::vector<std::string> words = option_words(text);
  for (const std::string& word : words)
    if (!has(known, word))
      throw InputError(fmt::format("'{}' is not an OpenCL link option{}", word, suggestion(word, known)));
  const bool library = has(words, "-create-library");
  if (!library && has(words, "-enable-link-options")) throw InputError("-enable-link-options needs -create-library");
  return library;
}

}  // namespace vliw5::opencl_c
