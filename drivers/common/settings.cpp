#include "drivers/common/settings.hpp"

#include <cstdio>
#include <limits>

#include "frontend_llvm/options.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "sim/plugins/loader.hpp"
#include "sim/threads.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::drivers {
namespace {

// What `parse` makes of an environment variable, or of `otherwise` if it is unset or empty.
template <class Parse>
auto from_environment(const char* name, std::string_view otherwise, Parse parse) {
  return in_context(name, [&] { return parse(environment_variable(name, otherwise)); });
}

uint64_t count_from_environment(const char* name, const char* otherwise, uint64_t least, uint64_t most) {
  return from_environment(name, otherwise, [&](std::string_view text) { return parse_count(text, least, most); });
}

std::vector<std::string> list_from_environment(const char* name, std::string_view separators) {
  const std::string text = environment_variable(name);
  std::vector<std::string> list;
  for (const std::string_view item : split(text, separators))
    if (!trim(item).empty()) list.emplace_back(trim(item));
  return list;
}

void choose_chip(Settings& settings, const ChipChoice& choice) {
  std::vector<std::string>& paths = settings.plugin_paths;
  paths = list_from_environment("VLIW5_PLUGINS", ",:");
  config::Plugins loaded = in_context("VLIW5_PLUGINS", [&] { return plugins::load(paths); });
  paths.insert(paths.end(), choice.plugin_paths.begin(), choice.plugin_paths.end());
  if (!choice.plugin_paths.empty()) loaded = plugins::load(paths);

  const config::Config base =
      choice.name ? config::load_chip(*choice.name) : from_environment("VLIW5_CHIP", default_chip, config::load_chip);
  const config::Config chip = in_context("VLIW5_SET", [&] {
    return config::with_settings(plugins::with_plugins(base, loaded), list_from_environment("VLIW5_SET", ","));
  });
  settings.chip = config::with_settings(chip, choice.settings);
}

RunOptions options_from_environment() {
  RunOptions options;
  options.functional = count_from_environment("VLIW5_FUNCTIONAL", "0", 0, 1) == 1;
  options.sample = count_from_environment("VLIW5_SAMPLE", "0", 0, 1) == 1;
  options.threads = default_threads();
  if (const uint64_t limit = count_from_environment("VLIW5_MAX_CYCLES", "0", 0, std::numeric_limits<int64_t>::max()))
    options.max_cycles = limit;
  options.print = [](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  };
  return options;
}

}  // namespace

Settings settings_from_environment(const ChipChoice& choice) {
  Settings settings{.options = options_from_environment()};
  choose_chip(settings, choice);
  settings.devices = static_cast<int>(count_from_environment("VLIW5_DEVICES", "1", 1, max_devices));
  settings.memory_bytes = count_from_environment("VLIW5_MEMORY_MIB", "1024", 1, 4096) << 20;
  settings.build_options = from_environment("VLIW5_BUILD_OPTIONS", "", [](const std::string& text) {
    opencl_c::compiler_options(text);
    return text;
  });
  settings.statistics_path = environment_variable("VLIW5_STATS");
  settings.options.hash_inputs = !settings.statistics_path.empty();
  settings.exec_folder = environment_variable("VLIW5_EXEC_FOLDER");
  settings.exec_shows_progress = environment_variable("VLIW5_EXEC_PROGRESS") == "1";
  settings.exec_wants_profiles = environment_variable("VLIW5_EXEC_PROFILES") == "1";
  return settings;
}

}  // namespace vliw5::drivers
