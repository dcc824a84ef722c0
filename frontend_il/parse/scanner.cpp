#include "frontend_il/parse/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "support/parse_whole.hpp"
#include "support/text.hpp"

namespace vliw5::il {
namespace {

bool is_alphanumeric(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

std::optional<uint32_t> read_unsigned(std::string_view text) {
  return text.starts_with("0x") ? parse_whole<uint32_t>(text.substr(2), 16) : parse_whole<uint32_t>(text);
}

std::optional<float> read_float(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
  return parse_whole<float>(text);
}

}  // namespace

std::vector<std::string> code_lines(const std::vector<std::string>& lines) {
  std::vector<std::string> result;
  result.reserve(lines.size());
  bool in_comment = false;
  for (const std::string& line : lines) {
    std::string& code = result.emplace_back(to_lower(line));
    for (size_t i = 0; i < code.size(); ++i) {
      const std::string_view here = std::string_view(code).substr(i, 2);
      if (here == (in_comment ? "*/" : "/*")) {
        in_comment = !in_comment;
        code[i] = code[i + 1] = ' ';
      } else if (in_comment || code[i] == '\0') {
        code[i] = ' ';
      } else if (code[i] == ';' || here == "//") {
        code.resize(i);
      }
    }
  }
  return result;
}

void Scanner::skip_blanks() {
  while (peek() == ' ') ++position_;
}

std::string_view Scanner::peek_word() const {
  size_t end = position_;
  while (end < text_.size() && (is_alphanumeric(text_[end]) || text_[end] == '_')) ++end;
  return text_.substr(position_, end - position_);
}

std::string_view Scanner::take_while(std::string_view characters) {
  const std::string_view taken = rest().substr(0, rest().find_first_not_of(characters));
  advance(taken.size());
  return taken;
}

bool Scanner::accept_word(std::string_view word) {
  if (!rest().starts_with(word) || (rest().size() > word.size() && is_alphanumeric(rest()[word.size()]))) return false;
  advance(word.size());
  return true;
}

bool Scanner::at_end() {
  skip_blanks();
  return position_ == text_.size();
}

bool Scanner::accept(char c) {
  skip_blanks();
  if (peek() != c) return false;
  ++position_;
  return true;
}

void Scanner::expect(char c) {
  if (!accept(c)) expected(fmt::format("'{}'", c));
}

void Scanner::expected(std::string_view what) {
  if (at_end()) fail(place(), fmt::format("expected {} before the end of the line", what));
  fail(place(), fmt::format("expected {}", what));
}

uint32_t Scanner::number(std::string_view what, uint32_t maximum) {
  skip_blanks();
  const Place start = place();
  const std::string_view digits = take_while(rest().starts_with("0x") ? "0123456789abcdefx" : "0123456789");
  if (digits.empty()) expected(what);
  const auto value = read_unsigned(digits);
  if (!value || *value > maximum) fail(start, fmt::format("expected {} of at most {}", what, maximum));
  return *value;
}

std::string_view Scanner::numeral() { return take_while("0123456789abcdefinx.+-"); }

float Scanner::real() {
  skip_blanks();
  const Place start = place();
  const auto value = read_float(numeral());
  if (!value) fail(start, "expected a number that fits a float");
  return *value;
}

uint32_t Scanner::literal() {
  skip_blanks();
  const Place start = place();
  const std::string_view text = numeral();
  const bool negative = text.starts_with('-');
  const std::string_view magnitude = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const auto bits = read_unsigned(magnitude);
  if (bits && !negative) return *bits;
  if (bits && *bits <= 1U << 31) return 0 - *bits;
  const bool looks_real = magnitude.find_first_of(".en") != std::string_view::npos;
  if (const auto value = read_float(text); value && looks_real) return std::bit_cast<uint32_t>(*value);
  fail(start, "expected a 32-bit value, such as 0x3F800000, -7 or 1.0");
}

size_t Scanner::choice(std::string_view what, const std::vector<std::string>& words) {
  skip_blanks();
  const std::string_view word = peek_word();
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) expected(fmt::format("{}: one of {}", what, fmt::join(words, ", ")));
  advance(word.size());
  return static_cast<size_t>(found - words.begin());
}

uint32_t Scanner::number_in_parentheses(std::string_view what, uint32_t maximum) {
  expect('(');
  const uint32_t value = number(what, maximum);
  expect(')');
  return value;
}

size_t Scanner::choice_in_parentheses(std::string_view what, const std::vector<std::string>& words) {
  expect('(');
  const size_t index = choice(what, words);
  expect(')');
  return index;
}

}  // namespace vliw5::il
