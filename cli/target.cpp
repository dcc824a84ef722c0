#include "cli/target.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "sim/bind/parse.hpp"
#include "sim/threads.hpp"
#include "support/numbers.hpp"
#include "workloads/workload.hpp"

namespace vliw5::cli {
namespace {

Options workload_options() {
  return {{"size", "N", "Problem size of a workload; `vliw5 workloads` says what it counts"},
          {"seed", "N", "Seed of a workload's inputs"}};
}

Options file_options() {
  return {
      {"domain", "WxH", "Pixel mode"},
      {"grid", "X[xY[xZ]]", "Compute mode, in threads"},
      {"group", "X[xY[xZ]]", "Threads of a work-group; by default what the kernel declares"},
      {"in", "NAME=VALUE", "FILE.npy[:raw], numbers such as 0,64:int32, or zeros:8x8[:float64]", true},
      {"sampler", "sN=MODE", "point|linear[,clamp|wrap|mirror|border]", true},
      kernel_option(),
      build_option(),
      {"arg", "VALUE", "The kernel's next argument: FILE.npy, 320:int32, local:4096 or a sampler", true},
  };
}

void refuse_any(const Arguments& arguments, const Options& options, std::string_view reason) {
  for (const Option& option : options)
    if (arguments.has(option.name))
      throw InputError(fmt::format("--{} does not apply: {} is {}", option.name, arguments.operands[0], reason));
}

Launch chosen_launch(const Arguments& arguments, const Kernel& kernel) {
  const isa::Program& program = kernel.program();
  const auto extents = [&](const char* name) {
    return arguments.parsed(name, parse_extents).value_or(std::vector<uint32_t>{});
  };
  Launch launch{extents("domain"), extents("grid"), extents("group")};
  for (const std::string& text : arguments.all("sampler")) {
    const auto [name, mode] = split_assignment("sampler", text);
    bind::add_sampler(launch, program, name, mode);
  }
  for (const std::string& text : arguments.all("in")) {
    const auto [name, value] = split_assignment("in", text);
    if (!launch.inputs.emplace(name, bind::parse_input(kernel, name, value)).second)
      throw InputError(name + " is given twice");
  }
  bind::check_argument_count(program, arguments.all("arg").size());
  for (const std::string& text : arguments.all("arg"))
    launch.arguments.push_back(bind::parse_argument(program, launch.arguments.size(), text));
  return launch;
}

Array& array_named(Result& result, const std::string& name, std::string_view workload) {
  if (const auto found = result.outputs.find(name); found != result.outputs.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& output : result.outputs) known.push_back(output.first);
  throw InputError(fmt::format("--out {}: the arrays of {} are [{}]", name, workload, fmt::join(known, ", ")));
}

}  // namespace

Options target_options() {
  return chip_options() + workload_options() + file_options() +
         Options{{"out", "NAME=FILE.npy[:DTYPE]", "Saves an array after the run", true},
                 pack_option(),
                 {"functional", "", "Results without timing"},
                 sample_option(),
                 threads_option(),
                 {"max-cycles", "N", "Stops there; by default only in a loop that is proved endless"},
                 {"check", "", "Reports reads of what was never written, and LDS races"}};
}

std::function<void(std::string_view)> kernel_printer(const Arguments& arguments) {
  return [stream = arguments.has("json") ? stderr : stdout](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stream);
  };
}

ExitStatus exit_status(const Result& result) {
  if (!result.workload || result.workload->mismatch.empty()) return done;
  std::fprintf(stderr, "vliw5: wrong result: %s\n", result.workload->mismatch.c_str());
  return wrong_result;
}

RunOptions Target::run_options() const {
  return {.functional = arguments_.has("functional"),
          .check = arguments_.has("check"),
          .max_cycles = arguments_.count("max-cycles", 1),
          .threads = arguments_.parsed("threads", parse_threads),
          .sample = arguments_.has("sample"),
          .outputs_unread = outputs_.empty()};
}

Result Target::run(Device& device, RunOptions options) const {
  std::optional<Progress> progress;
  if (!options.progress) options.progress = [bar = &progress.emplace()](double share) { bar->update(share); };
  Result result =
      workloads::names_a_workload(arguments_.operands[0]) ? run_workload(device, options) : run_file(device, options);
  options.progress(1);
  return result;
}

Result Target::run_workload(Device& device, RunOptions options) const {
  const workloads::Workload& workload = workloads::find(arguments_.operands[0]);
  refuse_any(arguments_, file_options(), "a built-in workload, which makes its own launch");
  workloads::Options chosen{
      .size = arguments_.count("size", 1), .packing = chosen_packing(arguments_), .run = std::move(options)};
  chosen.seed = arguments_.count("seed", 0).value_or(chosen.seed);
  if (!outputs_.empty()) {  // A workload names its arrays as it runs, so the smallest run comes first.
    Device spare(device.config());
    Result trial = workloads::run(workload, spare, {.size = 1, .run = {.functional = true}});
    for (const auto& [name, request] : outputs_) array_named(trial, name, workload.name);
  }
  Result result = workloads::run(workload, device, chosen);
  for (const auto& [name, request] : outputs_) {
    Array& array = array_named(result, name, workload.name);
    if (request.dtype) array = array.viewed_as(*request.dtype);
  }
  return result;
}

Result Target::run_file(Device& device, RunOptions options) const {
  const Kernel kernel = device.load(chosen_source(arguments_));
  refuse_any(arguments_, workload_options(), "a file, not a built-in workload");
  Launch launch = chosen_launch(arguments_, kernel);
  launch.outputs = outputs_;
  launch.options = std::move(options);
  return device.run(kernel, launch);
}

}  // namespace vliw5::cli
