#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/parameters.hpp"

namespace vliw5::config {

struct Setting {
  const Parameter* parameter = nullptr;
  Value value;
};

// From "KEY=VALUE". Throws InputError.
Setting parse_setting(std::string_view text);

// A stored chip file must go on opening, so it is refused only for what the first release refused.
enum class SettingsFrom : uint8_t { user, chip_file };

// Applies all the settings, a later one winning over an earlier; then switches on what they imply, and validates.
// Throws InputError for an impossible mix, and for a change to a parameter that the resulting chip does not use.
Config with_settings(Config config, std::span<const Setting> settings, SettingsFrom from = SettingsFrom::user);
Config with_settings(const Config& config, const std::vector<std::string>& settings);

// For each setting, whether the chip that they all make uses it. Throws InputError for an impossible mix.
std::vector<bool> have_effect(const Config& config, const std::vector<std::string>& settings);

// Throws InputError, with the reason, unless the chip can be built. For callers that write members directly.
void validate(const Config& config);

// The same, and attaches the plug-ins that it names if it has none yet.
Config checked(Config config);

// What the chip lacks for this parameter to matter ("an LDS (lds.kib)"), or nothing if it does matter.
std::string missing_for(const Config& config, const Parameter& parameter);

}  // namespace vliw5::config
