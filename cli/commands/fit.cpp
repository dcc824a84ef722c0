#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "sim/config/chips.hpp"
#include "studies/kit/kit.hpp"

namespace vliw5::cli {
namespace {

kit::Fit fitted_chip(const Arguments& arguments) {
  const std::string& file = arguments.operands[0];
  chosen_plugins(arguments);
  Progress progress;
  return kit::fit(read_file(file), file,
                  {arguments.parsed("chip", config::load_chip), [&](double share) { progress.update(share); }});
}

ExitStatus fit_chip(const Arguments& arguments) {
  std::optional<OutputFile> output = chosen_output(arguments);
  const kit::Fit fit = fitted_chip(arguments);
  if (output) output->commit(config::to_toml(fit.chip));
  print_document(arguments, fit.report);
  return done;
}

const Registration fit_command({"fit",
                                {"FILE"},
                                "Fits a chip to the CSV file that the program of `validate --kit` prints on a card",
                                {{"chip", "CHIP", "The chip to start from; by default the one that the file names"},
                                 plugin_option(),
                                 {"output,o", "FILE.toml", "Writes the fitted chip"},
                                 json_option()},
                                fit_chip});

}  // namespace
}  // namespace vliw5::cli
