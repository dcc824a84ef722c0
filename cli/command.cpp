#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <sstream>

#include "cli/terminal.hpp"
#include "sim/report/version.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::cli {
namespace {

namespace po = boost::program_options;

std::map<std::string, Command>& commands() {
  static std::map<std::string, Command> by_name;
  return by_name;
}

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }
std::string synopsis(const Command& command) {
  return fmt::format("{} {}", command.name, fmt::join(command.operands, " "));
}

std::string overview() {
  std::string text = "vliw5 simulates AMD's VLIW5 GPUs, cycle by cycle.\n\nUsage: vliw5 COMMAND [OPTIONS]\n\n";
  for (const auto& [name, command] : commands())
    text += fmt::format("  {:<25}{}\n", synopsis(command), command.summary);
  return text +
         "\n`vliw5 COMMAND --help` lists a command's options. Try `vliw5 run dgemm`.\n"
         "Exit status: 0 done, 1 wrong result or a bug, 2 bad input, 3 the simulated program faulted or hung.\n";
}

po::options_description describe(const Command& command) {
  constexpr unsigned columns = 110, help_columns = 70;
  po::options_description description("Options", columns, help_columns);
  for (const Option& option : command.options) {
    if (option.value.empty())
      description.add_options()(option.name.c_str(), option.help.c_str());
    else
      description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                                (option.help + (option.repeats ? " (repeatable)" : "")).c_str());
  }
  return description;
}

std::string help(const Command& command) {
  std::ostringstream text;
  std::string usage(trim(synopsis(command)));
  usage.insert(std::min(usage.find(" -- "), usage.size()), " [OPTIONS]");
  text << "Usage: vliw5 " << usage << '\n' << command.summary << ".\n\n" << describe(command);
  return text.str();
}

// Boost refuses "--name=", which is what a script makes of an empty variable.
std::vector<po::option> take_empty_value(std::vector<std::string>& words) {
  const std::string word = words.front();
  if (!word.starts_with("--") || word.find('=') != word.size() - 1) return {};
  words.erase(words.begin());
  po::option option(word.substr(2, word.size() - 3), {""});
  option.original_tokens = {word};
  return {option};
}

std::vector<po::option> tokenise(const Command& command, const std::vector<std::string>& words) {
  const po::options_description description = describe(command);
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words)
        .options(description)
        .style(style)
        .extra_style_parser(take_empty_value)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const Option& option : command.options) known.push_back("--" + long_name(option));
    const std::string typed = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError(fmt::format("{} has no option '{}'{}", command.name, typed, suggestion(typed, known)));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

Arguments parse(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  for (const po::option& token : tokenise(command, words)) {
    std::vector<std::string>& values =
        token.position_key >= 0 ? arguments.operands : arguments.options[token.string_key];
    values.insert(values.end(), token.value.begin(), token.value.end());
  }
  for (const Option& option : command.options)
    if (!option.repeats && arguments.all(long_name(option)).size() > 1)
      throw InputError(fmt::format("--{} is given twice", long_name(option)));
  const size_t given = arguments.operands.size();
  const bool takes_any = !command.operands.empty() && command.operands.back().ends_with("...]");
  if (given > command.operands.size() && !takes_any)
    throw InputError(fmt::format("'{}' is one word too many; usage: vliw5 {}",
                                 arguments.operands[command.operands.size()], synopsis(command)));
  if (given < command.operands.size() && !command.operands[given].starts_with('['))
    throw InputError(fmt::format("{} is missing; usage: vliw5 {}", command.operands[given], synopsis(command)));
  return arguments;
}

// The second words of the commands that start with this one.
std::vector<std::string> family_of(const std::string& word) {
  std::vector<std::string> family;
  for (const auto& [name, command] : commands())
    if (name.starts_with(word + ' ')) family.push_back(name.substr(word.size() + 1));
  return family;
}

// Takes the command's name off the front of the words.
const Command& take_command(std::vector<std::string>& words) {
  const bool two_words = words.size() > 1 && commands().contains(words[0] + ' ' + words[1]);
  const auto found = commands().find(two_words ? words[0] + ' ' + words[1] : words[0]);
  if (found == commands().end()) {
    std::vector<std::string> known;
    for (const auto& [name, command] : commands()) known.push_back(name);
    if (const std::vector<std::string> family = family_of(words[0]); !family.empty())
      throw InputError(fmt::format("{} must be followed by one of {}{}", words[0], fmt::join(family, ", "),
                                   words.size() > 1 ? suggestion(words[1], family) : ""));
    const std::string nearest = suggestion(words[0], known);
    throw InputError(
        fmt::format("unknown command '{}'{}", words[0], nearest.empty() ? "; see `vliw5 --help`" : nearest));
  }
  words.erase(words.begin(), words.begin() + (two_words ? 2 : 1));
  return found->second;
}

}  // namespace

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::value(const std::string& name) const {
  return has(name) ? std::optional(options.at(name).at(0)) : std::nullopt;
}

std::optional<uint64_t> Arguments::count(const std::string& name, uint64_t least, uint64_t most) const {
  return parsed(name, [&](std::string_view text) { return parse_count(text, least, most); });
}

Registration::Registration(Command command) { commands()[command.name] = command; }

ExitStatus dispatch(std::vector<std::string> words) {
  if (words.empty()) throw InputError("no command was given\n\n" + overview());
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  const bool wants_help =
      words[0] == "help" || std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help);
  if (words[0] == "help") words.erase(words.begin());
  if (wants_help) {
    const bool only_family = !words.empty() && !commands().contains(words[0]) && !family_of(words[0]).empty() &&
                             (words.size() == 1 || words[1].starts_with('-'));
    print(words.empty() || words[0].starts_with('-') || only_family ? overview() : help(take_command(words)));
    return done;
  }
  if (words[0] == "--version") {
    print(fmt::format("vliw5 {} ({})\n", report::product_version(), report::product_commit()));
    return done;
  }
  const Command& command = take_command(words);
  return command.run(parse(command, words));
}

}  // namespace vliw5::cli
