#include "sim/opencl_c/back_end.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "isa/binary.hpp"
#include "sim/opencl_c/atomics.hpp"
#include "sim/opencl_c/repacking.hpp"
#include "sim/opencl_c/repairs.hpp"
#include "support/errors.hpp"

namespace vliw5::opencl_c {
namespace {

constexpr std::string_view back_end = "R600 back end";
constexpr const char *no_vectorizer = "-amdgpu-load-store-vectorizer=0", *no_new_class_tests = "-disable-cgp",
                     *no_scheduler = "-enable-misched=0";

// Where registers run out, the allocator can loop without end. This is some ten times what the IR should take.
std::chrono::seconds patience(std::string_view ir) {
  constexpr int least_seconds = 10, lines_a_second = 1000;
  return std::min(std::chrono::seconds(least_seconds + std::ranges::count(ir, '\n') / lines_a_second), stage_limit);
}

class Attempt {
 public:
  Attempt(const Toolchain& tools, std::string ir, Words switches, std::chrono::seconds limit)
      : target_(tools.target), has_atomics_(stand_in_for_atomics(ir)) {
    Words options = {"-x", "ir", "-Xclang", "-disable-llvm-passes", "-c"};
    switches.emplace_back("-disable-promote-alloca-to-vector");  // The front end has done it, before repack().
    for (const std::string& word : switches) options.insert(options.end(), {"-mllvm", word});
    finished_ = tools.run_clang(options, ir, limit);
  }

  const Finished& finished() const { return finished_; }

  std::vector<isa::Program> functions(const std::string& path, std::string& log) const {
    std::vector<isa::Program> all = isa::load_binary(output_of(back_end, finished_, log), path);
    for (isa::Program& function : all) mend(function);
    return all;
  }

 private:
  void mend(isa::Program& function) const {
    isa::Code code = isa::decode(function);
    if (has_atomics_) mend_atomics(code, function.metadata);
    separate_read_ports(code, target_);
    std::vector<uint32_t> words = isa::encode(code, function.generation).code;
    if (words.size() != function.code.size()) throw InternalError("mending a kernel has moved its constant tables");
    function.code = std::move(words);
  }

  const isa::Target& target_;
  const bool has_atomics_;
  Finished finished_;
};

}  // namespace

// The back end crashes on some vector code, such as an int2 that is multiplied in a loop, and on tests of a float's
// class. It may also misplace a write to a private array. Either way the module is compiled again, cautiously.
std::vector<isa::Program> machine_code(const Toolchain& tools, std::string_view ir, const std::string& path,
                                       std::string& log) {
  const std::string repacked = repack(ir);
  const Attempt first(tools, repacked, has_narrow_accesses(repacked) ? Words{no_vectorizer} : Words(),
                      patience(repacked));
  Finished failed = first.finished();
  if (failed.failure.empty()) {
    std::vector<isa::Program> functions = first.functions(path, log);
    if (std::ranges::none_of(functions, may_miss_indexed_write, isa::decode)) return functions;
    failed = {.failure = "its code for a private array may be wrong"};
  }
  if (tools.opt.empty())
    throw InputError(fmt::format(
        "the compiler's {} failed ({})\n{}{}note: a second try, in scalars, needs opt-19, of the package llvm-19",
        back_end, failed.failure, log, log_of(failed)));
  const Words scalarize = {tools.opt, "-passes=scalarizer", "-scalarize-load-store", "-S"};
  const std::string scalars = fence_private_stores(
      expand_class_tests(output_of("scalarizer", run_program(scalarize, repacked, stage_limit), log)));
  const Attempt second(tools, scalars, {no_vectorizer, no_new_class_tests}, patience(scalars));
  if (second.finished().failure.empty()) return second.functions(path, log);
  // In the source's order, the code needs fewer registers.
  return Attempt(tools, scalars, {no_vectorizer, no_new_class_tests, no_scheduler}, stage_limit).functions(path, log);
}

}  // namespace vliw5::opencl_c
