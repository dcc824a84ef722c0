#include "studies/validation/validate.hpp"

#include <fmt/core.h>

#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "sim/result.hpp"
#include "studies/kit/kit.hpp"
#include "support/errors.hpp"

namespace vliw5::cli {
namespace {

validation::Report run_rows(const Arguments& arguments) {
  const auto scale = arguments.count("scale", 1, validation::largest_scale);
  chosen_plugins(arguments);
  Progress progress;
  validation::Options options{.rows = arguments.all("rows"),
                              .settings = arguments.all("set"),
                              .scale = static_cast<uint32_t>(scale.value_or(1)),
                              .progress = [&](double share) { progress.update(share); },
                              .programs = arguments.value("programs").value_or("")};
  if (arguments.has("launches")) {
    options.on_launch = [](const Result& result) { fmt::print(stderr, "{}\n", result.summary()); };
  }
  return validation::validate(options);
}

ExitStatus validate(const Arguments& arguments) {
  if (const auto folder = arguments.value("kit")) {
    for (const char* option : {"rows", "programs", "launches", "set", "plugin", "scale", "json"})
      if (arguments.has(option)) throw InputError(fmt::format("--kit runs nothing, so it takes no --{}", option));
    print(kit::write_program(*folder));
    return done;
  }
  const validation::Report report = run_rows(arguments);
  print(arguments.has("json") ? report.json() : report.text());
  return done;
}

const Registration validate_command(
    {"validate",
     {},
     "Compares the model with published measurements of real cards",
     {{"rows", "NAME", "Only rows with this id, chip, category, group, role or experiment", true},
      {"programs", "FOLDER", "Finds the applications' kernels in the checkouts under it"},
      {"launches", "", "Prints the summary of each launch on standard error"},
      {"set", "KEY=VALUE", "Changes a parameter of every chip", true},
      plugin_option(),
      {"scale", "N", "Makes the runs that stand in for larger ones N times as long"},
      {"kit", "DIR", "Writes a CAL program that measures a card of your own instead"},
      json_option()},
     validate});

}  // namespace
}  // namespace vliw5::cli
