#include "support/tokens.hpp"

#include <cctype>

#include "support/text.hpp"

namespace vliw5 {
namespace {

bool is_word_letter(unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c >= 0x80; }

size_t length_through(std::string_view text, std::string_view closer, size_t from = 0) {
  return std::min(text.find(closer, from), text.size()) + closer.size();
}

size_t length_of_space(std::string_view text, bool is_directive) {
  if (text.starts_with("//") || (is_directive && !text.starts_with("#pragma"))) return length_through(text, "\n");
  return text.starts_with("/*") ? length_through(text, "*/", 2) : std::isspace(static_cast<uint8_t>(text[0])) != 0;
}

size_t length_of_token(std::string_view text, bool is_directive) {
  if (is_directive) return text.find('\n');
  // R"mark(...)mark"
  if (text.starts_with("R\"")) return length_through(text, ")" + std::string(text.substr(2, text.find('(') - 2)) + '"');
  size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return end + 1;
  }
  if (!is_word(text)) return text.starts_with("::") ? 2 : 1;
  while (end < text.size() && (is_word_letter(text[end]) || (is_number(text) && text[end] == '\''))) ++end;
  return end;
}

}  // namespace

bool is_word(std::string_view token) { return !token.empty() && is_word_letter(token[0]); }
bool is_number(std::string_view token) { return !token.empty() && std::isdigit(static_cast<uint8_t>(token[0])); }

Tokens::Tokens(std::string_view text, bool is_preprocessed) {
  while (!text.empty()) {
    const bool is_directive = is_preprocessed && text[0] == '#';
    const size_t space = length_of_space(text, is_directive);
    const std::string_view piece = text.substr(0, space > 0 ? space : length_of_token(text, is_directive));
    (space > 0 ? spaces_ : texts_).back() += piece;
    if (space == 0) spaces_.emplace_back(), texts_.emplace_back();
    text.remove_prefix(piece.size());
  }
  texts_.resize(texts_.size() + margin - 1);
  spaces_.resize(texts_.size());
}

size_t Tokens::find(size_t from, std::string_view wanted) const {
  for (int depth = 0; depth >= 0 && from < end(); ++from) {
    const std::string& text = texts_[from];
    if (depth == 0 && text.size() == 1 && wanted.find(text[0]) != wanted.npos) return from;
    depth += is_among(text, {"(", "[", "{"}) - is_among(text, {")", "]", "}"});
  }
  return end();
}

void Tokens::cut(size_t first, size_t end) {
  for (std::string& token : between(first, end)) std::erase_if(token, [](char c) { return c != '\n'; });
}

std::string Tokens::joined(size_t first, size_t end) const {
  std::string text;
  for (size_t i = first; i < std::min(end, texts_.size()); ++i) text.append(spaces_[i]).append(texts_[i]);
  return text;
}

}  // namespace vliw5
