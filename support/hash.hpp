#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace vliw5 {

// The 128-bit XXH3 hash in hexadecimal, as `xxh128sum` prints it.
std::string content_hash(std::span<const std::byte> bytes);
inline std::string content_hash(std::string_view text) { return content_hash(std::as_bytes(std::span(text))); }

}  // namespace vliw5
