#include "support/numbers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "support/errors.hpp"
#include "support/parse_whole.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

template <class T>
std::optional<T> parse_bits(std::string_view digits) {
  const auto bits = parse_whole<uint64_t>(digits, 16);
  if (!bits || *bits >> (8 * sizeof(T) - 1) > 1) return std::nullopt;
  T value;
  std::memcpy(&value, &*bits, sizeof value);
  return value;
}

template <class T>
std::optional<T> parse_integer(std::string_view text) {
  if (const auto value = parse_whole<T>(text)) return value;
  constexpr double exact_below = 0x1p53;
  const auto real = parse_whole<double>(text);
  const bool fits = real && *real == std::trunc(*real) && std::abs(*real) < exact_below &&
                    *real >= static_cast<double>(std::numeric_limits<T>::min()) &&
                    *real <= static_cast<double>(std::numeric_limits<T>::max());
  return fits ? std::optional(static_cast<T>(*real)) : std::nullopt;
}

// Through a double, as NumPy does, so that Python and the command line give the same bits.
template <class T>
std::optional<T> parse_real(std::string_view text) {
  const auto real = parse_whole<double>(text);
  if (!real || std::isinf(static_cast<double>(static_cast<T>(*real))) != std::isinf(*real)) return std::nullopt;
  return static_cast<T>(*real);
}

template <class T>
std::optional<T> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_bits<T>(text.substr(2));
  if constexpr (std::is_integral_v<T>)
    return parse_integer<T>(text);
  else
    return parse_real<T>(text);
}

}  // namespace

uint64_t parse_count(std::string_view text, uint64_t least, uint64_t most) {
  const auto count = parse_number<uint64_t>(text);
  if (!count || *count < least || *count > most)
    throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text.substr(0, 40), least, most));
  return *count;
}

std::vector<uint32_t> parse_extents(std::string_view text) {
  std::vector<uint32_t> extents;
  for (const std::string_view part : split(text, "xX,"))
    extents.push_back(parse_count(part, 1, std::numeric_limits<uint32_t>::max()));
  return extents;
}

Array parse_numbers(std::string_view text, DType dtype) {
  const std::vector<std::string_view> parts = split(text, ",");
  const Array row(dtype, {parts.size()});
  visit_dtype(dtype, [&]<class T>(T) {
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto value = parse_number<T>(parts[i]);
      if (!value) throw InputError(fmt::format("'{}' is not a number that {} holds", parts[i], dtype_name(dtype)));
      row.as<T>()[i] = *value;
    }
  });
  return row;
}

}  // namespace vliw5
