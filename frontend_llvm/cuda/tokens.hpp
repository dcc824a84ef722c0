#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace vliw5::cuda {

// A piece of preprocessed C++. Every sign but "::" is one character.
struct Token {
  enum class Kind : uint8_t { word, number, pragma, other };
  std::string_view text;
  Kind kind = Kind::other;
};

// Leaves out white space, and directives other than pragmas.
std::vector<Token> tokens_of(std::string_view text);

}  // namespace vliw5::cuda
