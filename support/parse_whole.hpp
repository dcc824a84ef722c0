#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace vliw5 {

// The number that all of the text spells, if T holds it. An integer may be given a base.
template <class T, class... Base>
std::optional<T> parse_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace vliw5
