#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vliw5::fuzz {

// What a mutation moves about whole.
enum class Piece : uint8_t { byte, line, unit, spirv_instruction };

struct Target {
  std::string_view name;
  Piece piece;
  // Returns whether the input was accepted. Whatever it throws is a finding.
  bool (*feed)(std::string_view input);
  // The inputs that can be made of a file; none if it is not of the target's kind.
  std::vector<std::string> (*seeds)(const std::string& path);
};

std::span<const Target> targets();
const Target& find_target(std::string_view name);

}  // namespace vliw5::fuzz
