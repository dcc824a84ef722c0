#pragma once

#include <string>
#include <string_view>
#include <vector>

// The options that users give a kernel's compiler. Both functions throw InputError.
namespace vliw5 {

// Parts them at white space. A word may be quoted.
std::vector<std::string> option_words(const std::string& text);

struct KnownOptions {
  std::string_view language;          // With its article: "an OpenCL".
  std::vector<std::string> named;     // Such as -D, which a name follows.
  std::vector<std::string> switches;  // The rest.
};

// Each option is one word, with its name if it takes one.
std::vector<std::string> checked_options(const std::string& text, const KnownOptions& known);

}  // namespace vliw5
