#include "frontend_llvm/cuda/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace vliw5::cuda {
namespace {

bool is_digit(unsigned char c) { return std::isdigit(c); }
bool is_in_word(unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c >= 0x80; }

size_t length_while(std::string_view text, auto belongs) {
  return std::ranges::find_if_not(text, belongs) - text.begin();
}

size_t length_of_quotation(std::string_view text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

// R"mark(...)mark"
size_t length_of_raw_string(std::string_view text) {
  const std::string closing = ")" + std::string(text.substr(2, text.find('(') - 2)) + '"';
  return std::min(text.find(closing), text.size()) + closing.size();
}

Token first_token(std::string_view text) {
  using enum Token::Kind;
  if (text[0] == '#') return {text.substr(0, text.find('\n')), pragma};
  if (text.starts_with("R\"")) return {text.substr(0, length_of_raw_string(text))};
  if (text[0] == '"' || text[0] == '\'') return {text.substr(0, length_of_quotation(text))};
  if (is_digit(text[0]))
    return {text.substr(0, length_while(text, [](char c) { return is_in_word(c) || c == '.' || c == '\''; })), number};
  if (is_in_word(text[0])) return {text.substr(0, length_while(text, is_in_word)), word};
  return {text.substr(0, text.starts_with("::") ? 2 : 1)};
}

}  // namespace

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    const Token token = first_token(text);
    const bool is_other_directive = token.kind == Token::Kind::pragma && !token.text.starts_with("#pragma");
    if (!std::isspace(static_cast<unsigned char>(text[0])) && !is_other_directive) tokens.push_back(token);
    text.remove_prefix(token.text.size());
  }
  return tokens;
}

}  // namespace vliw5::cuda
