#include "sim/report/chip_label.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/config/chips.hpp"

namespace vliw5::report {

std::string chip_label(const config::Config& chip) {
  const config::Config& base = config::built_in_chip(chip.base);
  std::vector<std::string> changes;
  for (const config::Parameter* parameter : config::parameters(chip))
    if (parameter->get(chip) != parameter->get(base))
      changes.push_back(fmt::format("{}={}", parameter->key, value_text(parameter->get(chip))));
  return chip_label(chip.name, chip.base, changes);
}

std::string chip_label(const std::string& name, const std::string& base, const std::vector<std::string>& changes) {
  constexpr size_t most_named = 6;
  if (changes.empty()) return name;
  const std::span named(changes.data(), std::min(changes.size(), most_named));
  std::string text = fmt::format("{} with {}", base, fmt::join(named, ", "));
  if (named.size() < changes.size()) text += fmt::format(" and {} more", changes.size() - named.size());
  return name == base ? text : fmt::format("{} ({})", name, text);
}

}  // namespace vliw5::report
