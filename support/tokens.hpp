#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vliw5 {

// HLSL, GLSL or CUDA as words, quotations and signs, to be rewritten in place. Every sign but "::" is one character.
// Empty tokens lie at both ends, so that a rule may look a little way past them.
class Tokens {
 public:
  static constexpr size_t margin = 4;

  // In preprocessed text a pragma is one token, and any other directive is none.
  explicit Tokens(std::string_view text, bool is_preprocessed = true);

  size_t end() const { return texts_.size() - margin; }
  std::string& operator[](size_t index) { return texts_[index]; }
  std::span<std::string> between(size_t first, size_t end) { return {texts_.data() + first, end - first}; }
  // White space and comments, and what is put in for no later rule to see.
  std::string& before(size_t index) { return spaces_[index]; }
  // The first of the signs in `wanted` from here on that is inside the same brackets, or end().
  size_t find(size_t from, std::string_view wanted) const;
  // Leaves only the line ends of those tokens.
  void cut(size_t first, size_t end);
  std::string joined(size_t first = 0, size_t end = SIZE_MAX) const;

 private:
  std::vector<std::string> texts_ = std::vector<std::string>(margin + 1), spaces_ = texts_;
};

// By its first character. A number is a word too.
bool is_word(std::string_view token);
bool is_number(std::string_view token);

}  // namespace vliw5
