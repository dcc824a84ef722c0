#include "analysis/analyze.hpp"

#include "cli/options.hpp"
#include "support/json.hpp"

namespace vliw5::cli {
namespace {

ExitStatus analyze(const Arguments& arguments) {
  analysis::AnalyzeOptions options{.trips = arguments.count("trips", 1, UINT32_MAX),
                                   .listing = arguments.has("listing")};
  for (const std::string& chip : arguments.all("chip")) options.chips.push_back(chosen_chip(arguments, chip));
  if (options.chips.empty() && arguments.has("set")) options.chips.push_back(chosen_chip(arguments));
  print_document(arguments, analysis::analyze(chosen_source(arguments), std::move(options)));
  return done;
}

const Registration analyze_command(
    {"analyze",
     {"FILE"},
     "Shows registers, occupancy, packing and the likely bottleneck on each chip, without running",
     {{"chip", "CHIP", "A name, a chip FILE.toml or a RESULT.json; by default every built-in chip", true},
      {"set", "KEY=VALUE", "Changes a parameter of those chips, or else of the default one", true},
      plugin_option(),
      kernel_option(),
      pack_option(),
      build_option(),
      {"trips", "N", "How often the estimate takes each loop to run"},
      {"listing", "", "Adds the code, with its critical path and why slots are empty"},
      json_option()},
     analyze});

}  // namespace
}  // namespace vliw5::cli
