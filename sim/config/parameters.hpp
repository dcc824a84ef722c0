#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/config.hpp"
#include "support/record.hpp"

namespace vliw5::config {

// As --set takes it, with every digit.
std::string to_text(const Value& value);

// One row of parameters.def.
struct Parameter {
  enum class Kind : uint8_t { flag, integer, power_of_two, real, choice };

  std::string key;
  Kind kind = Kind::flag;
  std::string_view unit, help;
  double least = 0, most = 0;
  std::vector<std::string> choices;
  Value (*read)(const Config&, const Parameter&) = nullptr;
  void (*write)(Config&, const Parameter&, const Value&) = nullptr;

  Value get(const Config& config) const { return read(config, *this); }
  // Both throw InputError unless it is a legal value.
  Value parse(std::string_view text) const;
  void check(const Value& value) const;
  // "an integer from 1 to 128", "one of lru, fifo, random".
  std::string legal_values() const;
};

std::span<const Parameter> parameters();
// Those, and the keys of the chip's own issue rules.
std::vector<const Parameter*> parameters(const Config& config);

// Throws InputError with the nearest key.
const Parameter& parameter(std::string_view key);

}  // namespace vliw5::config
