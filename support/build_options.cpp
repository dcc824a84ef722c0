#include "support/build_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/token_functions.hpp>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

[[noreturn]] void refuse_option(const std::string& option, const KnownOptions& known) {
  constexpr size_t most_listed = 4;
  const std::string help = known.switches.size() > most_listed
                               ? suggestion(option, known.switches)
                               : fmt::format("; they are {}{}{}", fmt::join(known.named, ", "),
                                             known.switches.empty() ? "" : ", ", fmt::join(known.switches, ", "));
  throw InputError(fmt::format("'{}' is not {} build option{}", option, known.language, help));
}

}  // namespace

std::vector<std::string> option_words(const std::string& text) {
  boost::escaped_list_separator<char> next_word("\\", " \t\r\n", "\"");
  std::vector<std::string> words;
  try {
    std::string word;
    for (auto at = text.begin(); next_word(at, text.end(), word);)
      if (!word.empty()) words.push_back(word);
  } catch (const boost::escaped_list_error& error) {
    throw InputError(fmt::format("in the build options: {}", error.what()));
  }
  return words;
}

std::vector<std::string> checked_options(const std::string& text, const KnownOptions& known) {
  const std::vector<std::string> words = option_words(text);
  std::vector<std::string> options;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string option = words[i];
    if (std::ranges::count(known.named, option.substr(0, 2)) > 0) {
      if (option.size() == 2 && ++i < words.size()) option += words[i];
      // Clang would read "@name" as a file of further options.
      if (option.size() == 2 || option[2] == '@')
        throw InputError(fmt::format("the build option {} needs a name after it", option.substr(0, 2)));
    } else if (std::ranges::count(known.switches, option) == 0) {
      refuse_option(option, known);
    }
    options.push_back(std::move(option));
  }
  return options;
}

}  // namespace vliw5
