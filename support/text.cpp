#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/errors.hpp"

namespace vliw5 {
namespace {

// Edits between two names, where swapping neighbours is one edit; or `too_many` as soon as it must come to that.
size_t edit_distance(std::string_view a, std::string_view b, size_t too_many) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= too_many) return too_many;
  std::vector<size_t> costs(3 * (b.size() + 1));
  size_t *row = costs.data(), *last = row + b.size() + 1, *before_last = last + b.size() + 1;
  std::iota(row, last, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row = std::exchange(before_last, std::exchange(last, row));
    size_t least = row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      least = std::min(least, row[j]);
    }
    if (least >= too_many) return too_many;
  }
  return row[b.size()];
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result)
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  return result;
}

// A non-breaking space is C2 A0 in UTF-8, and A0 alone in Latin-1. Other UTF-8 characters hold an A0 too.
std::string with_plain_spaces(std::string_view line) {
  std::string plain;
  plain.reserve(line.size());
  for (const char c : line) {
    const bool in_character = !plain.empty() && (plain.back() & 0x80) != 0;
    if (c == '\xA0' && in_character && plain.back() == '\xC2')
      plain.back() = ' ';
    else
      plain += c == '\t' || (c == '\xA0' && !in_character) ? ' ' : c;
  }
  return plain;
}

}  // namespace

std::string to_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string to_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find_first_of(separators)) != std::string_view::npos; text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

std::vector<std::string> source_lines(std::string_view text, const std::string& file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError(Location{file}, "the text is UTF-16; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t length = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    const int line = static_cast<int>(lines.size()) + 1;
    if (lines.size() == max_text_lines)
      throw InputError({file, line}, fmt::format("a text has at most {} lines", max_text_lines));
    if (length > max_line_bytes)
      throw InputError({file, line}, fmt::format("a line has at most {} MiB", max_line_bytes >> 20));
    lines.push_back(with_plain_spaces(text.substr(0, length)));
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
  }
  return lines;
}

std::string suggestion(std::string_view name, std::span<const std::string> known) {
  constexpr size_t longest_name = 64;
  const std::string typed = to_lower(name.substr(0, longest_name));
  const std::string* nearest = nullptr;
  size_t least = typed.size() / 2 + 2;
  for (const std::string& candidate : known) {
    const size_t distance = edit_distance(typed, to_lower(candidate), least);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest ? "; did you mean '" + *nearest + "'?" : "";
}

}  // namespace vliw5
