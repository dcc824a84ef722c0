#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "analysis/debugger.hpp"
#include "cli/options.hpp"
#include "cli/saved_arrays.hpp"
#include "cli/target.hpp"
#include "cli/terminal.hpp"
#include "support/json.hpp"

namespace vliw5::cli {
namespace {

volatile std::sig_atomic_t stop_asked = 0;

// At a terminal, a wrong command gets a message and Ctrl-C gets the prompt. In a script, either ends the run.
class StandardInput {
 public:
  bool interactive() const { return interactive_; }

  std::optional<std::string> read() {
    constexpr size_t longest = 4096;
    if (interactive_) std::fputs("(vliw5) ", stderr);
    ++line_;
    std::string text;
    int byte = std::getchar();
    if (byte == '\n' && after_return_) byte = std::getchar();
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = std::getchar()) {
      text += static_cast<char>(byte);
      if (text.size() > longest) throw InputError(place(), fmt::format("a line is longer than {} bytes", longest));
    }
    after_return_ = byte == '\r';
    stop_asked = 0;
    return byte == EOF && text.empty() ? std::nullopt : std::optional(text);
  }

  void complain(const InputError& error) const {
    if (!interactive_) throw InputError(place(), error.what());
    std::fprintf(stderr, "%s\n", error.what());
  }

 private:
  Location place() const { return {"standard input", line_}; }

  const bool interactive_ = isatty(STDIN_FILENO) != 0;
  int line_ = 0;
  bool after_return_ = false;
};

// OpenCL's own switch means the same here.
Arguments with_packing(Arguments arguments) {
  const bool disabled = arguments.value("build-options").value_or("").find("-cl-opt-disable") != std::string::npos;
  if (!disabled && !arguments.has("no-optimise")) return arguments;
  if (arguments.has("pack")) throw InputError("--pack does not apply to a build without optimisation");
  arguments.options["pack"] = {packing_name(il::Packing::unoptimised)};
  return arguments;
}

ExitStatus debug(const Arguments& given) {
  const Arguments arguments = with_packing(given);
  const bool json = arguments.has("json");
  Device device(chosen_chip(arguments));
  SavedArrays arrays(arguments);
  const Target target(arguments, arrays.requests());
  StandardInput input;
  analysis::Debugger debugger({.read = [&] { return input.read(); },
                               .write =
                                   [json](const analysis::Document& reply) {
                                     print(json ? to_json(reply.tables, reply.values, true) : reply.text);
                                   },
                               .complain = [&](const InputError& error) { input.complain(error); },
                               .interrupted = [] { return stop_asked != 0; }});
  RunOptions options = target.run_options();
  options.progress = [](double /*share*/) {};  // A bar would draw over the replies.
  options.print = kernel_printer(arguments);
  debugger.attach(options);
  if (input.interactive()) std::signal(SIGINT, [](int) { stop_asked = 1; });
  try {
    const Result result = target.run(device, options);
    arrays.save(result);
    debugger.finish(result.stats());
    if (!json) print('\n' + result.summary());
    return exit_status(result);
  } catch (const analysis::Quit&) {
    return done;
  }
}

const Registration debug_command({"debug",
                                  {"TARGET"},
                                  "Steps through a run, with commands from the terminal or a script; try `help`",
                                  target_options() +
                                      Options{{"no-optimise", "", "Compiles each line apart, and keeps every variable"},
                                              {"json", "", "Prints each reply as a line of JSON"}},
                                  debug});

}  // namespace
}  // namespace vliw5::cli
