#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"

namespace vliw5::cli {

enum ExitStatus { done = 0, wrong_result = 1, bad_input = 2, program_fault = 3, interrupted = 130 };

struct Option {
  std::string name;   // "output,o" also gives -o.
  std::string value;  // As the help shows it; empty for a flag.
  std::string help;
  bool repeats = false;
};

using Options = std::vector<Option>;
Options operator+(Options first, const Options& second);

// A command line, checked against its command.
struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> options;

  bool has(const std::string& name) const { return options.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::optional<std::string> value(const std::string& name) const;

  // The option's value, if given, through `parse`; an InputError from it names the option.
  template <class Parse>
  auto parsed(const std::string& name, Parse parse) const -> std::optional<decltype(parse(""))> {
    if (!has(name)) return std::nullopt;
    return in_context("--" + name, [&] { return parse(*value(name)); });
  }
  std::optional<uint64_t> count(const std::string& name, uint64_t least, uint64_t most = INT64_MAX) const;
};

struct Command {
  std::string name;                   // One word or two.
  std::vector<std::string> operands;  // "FILE" is required, "[NAME]" is not, and a last "[WORD...]" repeats.
  std::string summary;
  Options options;
  ExitStatus (*run)(const Arguments&);
};

// A command's file defines one of these, at namespace scope.
struct Registration {
  Registration(Command command);
};

// Runs the command that the words name, or prints help.
ExitStatus dispatch(std::vector<std::string> words);

}  // namespace vliw5::cli
