#include "analysis/what_if.hpp"
#include "cli/options.hpp"
#include "cli/saved_arrays.hpp"
#include "cli/target.hpp"
#include "cli/terminal.hpp"
#include "sim/sensitivity.hpp"
#include "support/json.hpp"

namespace vliw5::cli {
namespace {

Options view_options() {
  return {{"what-if", "", "Runs again with each resource doubled, and ranks the gains"},
          {"report", "F.html", "Writes a page that shows why the kernel runs as it does"},
          {"trace", "F.json", "Writes a timeline for Perfetto"},
          {"vcd", "F.vcd", "Writes waveforms of each slot"},
          {"mem-trace", "F.csv", "Writes each cache request"},
          {"trace-cycles", "FROM:TO", "The cycles that those three keep"},
          {"trace-simds", "LIST", "The SIMDs that they keep, such as 0,2-3"}};
}

analysis::ViewRequest chosen_views(const Arguments& arguments) {
  const auto file = [&](const std::string& option) {
    return arguments.parsed(option, [&](const std::string& path) { return output_path(arguments, path); });
  };
  return {file("report"),
          file("trace"),
          file("vcd"),
          file("mem-trace"),
          arguments.value("trace-cycles"),
          arguments.value("trace-simds")};
}

// What further runs add to the report.
struct Appendix {
  Record figures;
  std::vector<std::pair<std::string, Table>> tables;
  std::string text;
};

Table add_what_if(Appendix& appendix, const Rerun& target, const Result& baseline) {
  Table gains = analysis::what_if(target, baseline);
  appendix.tables.emplace_back("what_if", gains);
  appendix.text += analysis::what_if_text(gains, baseline);
  return gains;
}

void add_sensitivity(Appendix& appendix, const Rerun& target, const config::Config& chip) {
  Progress progress;
  const sensitivity::Report found =
      sensitivity::spread(target, chip, {.progress = [&progress](double share) { progress.update(share); }});
  appendix.figures.add_all("sensitivity", found.figures);
  appendix.tables.emplace_back("sensitivity.trials", found.trials);
  appendix.tables.emplace_back("sensitivity.skipped", found.skipped);
  appendix.text += '\n' + found.text();
}

void report(const Arguments& arguments, const Result& result, const Appendix& appendix = {}) {
  if (arguments.has("quiet")) return;
  if (arguments.has("json")) {
    Record stats = result.stats();
    for (const auto& [key, value] : appendix.figures) stats.add(key, value);
    return print(to_json(appendix.tables, stats));
  }
  if (arguments.has("listing"))
    for (const Kernel& kernel : result.kernels) print(kernel.listing() + '\n');
  print(result.summary() + appendix.text);
}

ExitStatus run(const Arguments& arguments) {
  if (arguments.has("json") + arguments.has("listing") + arguments.has("quiet") > 1)
    throw InputError("choose one of --json, --listing and --quiet");
  if (arguments.has("sensitivity") && (arguments.has("functional") || arguments.has("quiet")))
    throw InputError("--sensitivity reports on timing, so it does not go with --functional or --quiet");
  if (arguments.has("what-if") && arguments.has("functional"))
    throw InputError("--what-if needs timing, which --functional leaves out");
  Device device(chosen_chip(arguments));
  SavedArrays arrays(arguments);
  const Target target(arguments, arrays.requests());
  analysis::Views views(chosen_views(arguments), device.config());
  arrays.require_other_files(views);
  RunOptions options = target.run_options();
  options.print = kernel_printer(arguments);
  views.attach(options);
  try {
    const Result result = target.run(device, options);
    arrays.save(result);
    const Rerun again = [&](Device& other) {
      RunOptions unchecked = target.run_options();
      unchecked.check = false;
      return target.run(other, unchecked);
    };
    Appendix appendix;
    views.finish(result, arguments.has("what-if") ? add_what_if(appendix, again, result) : Table());
    if (arguments.has("sensitivity")) add_sensitivity(appendix, again, device.config());
    report(arguments, result, appendix);
    return exit_status(result);
  } catch (const LaunchFault& fault) {
    views.finish(fault.partial());
    report(arguments, fault.partial());
    throw;
  } catch (const LaunchInterrupted& interruption) {
    report(arguments, interruption.partial());
    throw;
  }
}

const Registration run_command(
    {"run",
     {"TARGET"},
     "Simulates a built-in workload, or a file: IL, a listing, a binary, OpenCL C, CUDA or a shader",
     target_options() + view_options() +
         Options{json_option(),
                 {"listing", "", "Prints the machine code before the report"},
                 {"quiet", "", "Prints no report"},
                 {"sensitivity", "", "Runs again at both ends of each assumed or fitted parameter's range"}},
     run});

}  // namespace
}  // namespace vliw5::cli
