#include "cli/program_environment.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "sim/config/chips.hpp"
#include "sim/plugins/build.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace vliw5::cli {
namespace {

namespace fs = std::filesystem;

void set_variable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

// The variable is a list with colons.
void prepend(const char* name, const std::string& value) {
  const std::string rest = environment_variable(name);
  set_variable(name, rest.empty() ? value : value + ':' + rest);
}

void pass_settings(const drivers::Settings& settings) {
  Record result;
  result.add_all("config", config::to_record(settings.chip));
  const std::string chip_file = settings.exec_folder + "/chip.json";
  write_file(chip_file, to_json(result));
  set_variable("VLIW5_CHIP", chip_file);
  unsetenv("VLIW5_SET");
  std::string paths;
  for (const std::string& plugin : settings.plugin_paths) {
    const std::string path = fs::absolute(plugin);
    if (path.find_first_of(",:") != std::string::npos)
      throw InputError(path + ": a program cannot be given a plug-in whose path has a comma or a colon");
    paths += path + ':';
  }
  set_variable("VLIW5_PLUGINS", paths);
  if (!settings.statistics_path.empty()) set_variable("VLIW5_STATS", fs::absolute(settings.statistics_path));
  set_variable("VLIW5_DEVICES", std::to_string(settings.devices));
  set_variable("VLIW5_FUNCTIONAL", settings.options.functional ? "1" : "0");
  set_variable("VLIW5_SAMPLE", settings.options.sample ? "1" : "0");
  set_variable("VLIW5_THREADS", std::to_string(settings.options.threads.value_or(0)));
  set_variable("VLIW5_MAX_CYCLES", std::to_string(settings.options.max_cycles.value_or(0)));
  set_variable("VLIW5_BUILD_OPTIONS", settings.build_options);
  set_variable("VLIW5_EXEC_FOLDER", settings.exec_folder);
  set_variable("VLIW5_EXEC_PROGRESS", settings.exec_shows_progress ? "1" : "0");
  set_variable("VLIW5_EXEC_PROFILES", settings.exec_wants_profiles ? "1" : "0");
}

// Every ICD loader takes a folder of vendors, and this one has no other.
void offer_drivers(const fs::path& libraries, const std::string& folder) {
  write_file(folder + "/vliw5.icd", (libraries / "libvliw5_opencl.so").string() + '\n');
  set_variable("OCL_ICD_VENDORS", folder + '/');
  unsetenv("OCL_ICD_FILENAMES");
  prepend("LD_LIBRARY_PATH", libraries);
}

void offer_clock(const fs::path& libraries) {
  const fs::path clock = libraries / "libvliw5_clock.so";
  if (!fs::exists(clock)) throw InputError(fmt::format("{} is missing; --clock host does without it", clock.string()));
  // A space would end the path. The name alone is found through LD_LIBRARY_PATH.
  prepend("LD_PRELOAD", clock.string().find(' ') == std::string::npos ? clock : clock.filename());
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");  // Or a sanitized program refuses to start.
}

}  // namespace

ProgramEnvironment::ProgramEnvironment(drivers::Settings& settings, bool simulated_clock) {
  settings.exec_folder = folder_.path();
  pass_settings(settings);
  // The drivers lie beside libvliw5: in a build, in an installation and in the wheel.
  const fs::path libraries = fs::canonical(plugins::core_library_path()).parent_path();
  offer_drivers(libraries, folder_.path());
  if (simulated_clock) offer_clock(libraries);
}

}  // namespace vliw5::cli
