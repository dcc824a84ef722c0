#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vliw5 {

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> all) {
  return std::ranges::count(all, word) > 0;
}

// The parts between any of the `separators`, empty ones too.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

constexpr size_t max_text_lines = size_t{1} << 20, max_line_bytes = size_t{1} << 20;

// Splits source text at LF, CRLF or CR. Drops a byte-order mark, and turns the tabs and non-breaking spaces of a
// forum paste into plain spaces. Throws InputError, naming `file`, for UTF-16 and for text past the limits above.
std::vector<std::string> source_lines(std::string_view text, const std::string& file = "");

// "; did you mean 'x'?" for the known name nearest to a misspelt one, or nothing if none is near.
std::string suggestion(std::string_view name, std::span<const std::string> known);

}  // namespace vliw5
