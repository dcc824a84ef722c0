#include "studies/dp/dp.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/options.hpp"
#include "cli/target.hpp"
#include "sim/config/chips.hpp"
#include "workloads/workload.hpp"

namespace vliw5::cli {
namespace {

ExitStatus show(const Arguments& arguments, const dp::Report& report) {
  print_document(arguments, report);
  return done;
}

Options without(Options options, const Options& unwanted) {
  std::erase_if(options,
                [&](const Option& option) { return std::ranges::count(unwanted, option.name, &Option::name) > 0; });
  return options;
}

// For options that mean nothing without the command's optional operand.
void require_operand(const Arguments& arguments, const Options& options, std::string_view operand) {
  for (const Option& option : options)
    if (arguments.has(option.name) && arguments.operands.empty())
      throw InputError(fmt::format("--{} needs a {}", option.name, operand));
}

Options common_options() { return chip_options() + Options{json_option()}; }
Options launch_options() {
  return without(target_options(), chip_options() + Options{{"out"}, {"functional"}, {"check"}});
}

Options listing_options() {
  return {{"dividend", "PAIR", "Where the listing finds it; default R1.xy"},
          {"divisor", "PAIR", "Default R0.xy"},
          {"quotient", "PAIR", "Where the listing leaves it; default R1.xy"},
          {"in", "NAME=VALUE", "The listing's constants; default R2.xy=-1 and R3.xy=1, as AMD's has them", true}};
}

ExitStatus claims(const Arguments& arguments) { return show(arguments, dp::claims(chosen_chip(arguments))); }

ExitStatus rates(const Arguments& arguments) {
  require_operand(arguments, launch_options(), "TARGET");
  if (arguments.operands.empty()) return show(arguments, dp::rates(chosen_chip(arguments)));
  const Target target(arguments);
  return show(arguments, dp::rates(chosen_chip(arguments), arguments.operands[0],
                                   [&](Device& device) { return target.run(device, target.run_options()); }));
}

ExitStatus schedule(const Arguments& arguments) {
  Device device(chosen_chip(arguments));
  if (!workloads::names_a_workload(arguments.operands[0]))
    return show(arguments, dp::schedule({device.load(chosen_source(arguments))}));
  // A workload makes its kernels as it runs.
  return show(arguments, dp::schedule(Target(arguments).run(device, {.functional = true}).kernels));
}

dp::DivideListing chosen_listing(const Arguments& arguments) {
  dp::DivideListing listing{read_source(arguments.operands[0])};
  listing.dividend = arguments.value("dividend").value_or(listing.dividend);
  listing.divisor = arguments.value("divisor").value_or(listing.divisor);
  listing.quotient = arguments.value("quotient").value_or(listing.quotient);
  if (arguments.has("in")) listing.constants.clear();
  for (const std::string& text : arguments.all("in")) listing.constants.push_back(split_assignment("in", text));
  return listing;
}

ExitStatus accuracy(const Arguments& arguments) {
  require_operand(arguments, listing_options(), "LISTING");
  dp::AccuracyOptions options;
  options.samples = arguments.count("samples", 1, dp::AccuracyOptions::most_samples).value_or(options.samples);
  options.seed = arguments.count("seed", 0).value_or(options.seed);
  if (!arguments.operands.empty()) options.listing = chosen_listing(arguments);
  return show(arguments, dp::accuracy(chosen_chip(arguments), options));
}

ExitStatus discriminate(const Arguments& arguments) {
  return show(arguments, dp::discriminate(chosen_chip(arguments), arguments.operands[0], arguments.operands[1],
                                          arguments.value("output").value_or("")));
}

ExitStatus fit(const Arguments& arguments) {
  chosen_plugins(arguments);
  const dp::FitOptions options{arguments.parsed("chip", config::load_chip), arguments.all("set"),
                               arguments.all("hypothesis")};
  return show(arguments, dp::fit(read_file(arguments.operands[0]), arguments.operands[0], options));
}

const Registration dp_commands[] = {
    Command{"dp claims", {}, "Tests each claim of the forum thread on RV670's doubles", common_options(), claims},
    Command{"dp rates",
            {"[TARGET]"},
            "Runs the probes, a workload or a file under each issue rule for doubles",
            common_options() + launch_options(),
            rates},
    Command{"dp schedule",
            {"TARGET"},
            "Prints each ALU clause as the rule fp64.issue packs it",
            common_options() + Options{kernel_option(), build_option(), pack_option()},
            schedule},
    Command{"dp accuracy",
            {"[LISTING]"},
            "Measures the errors of doubles, and of a listing that divides",
            common_options() + Options{{"samples", "N", "Random cases; default 16384"}, {"seed", "N", "Their seed"}} +
                listing_options(),
            accuracy},
    Command{"dp discriminate",
            {"A", "B"},
            "Designs the experiment that separates two rules, roundings or KEY=VALUE[,...]",
            common_options() + Options{{"output,o", "DIR", "Writes the kernel, its inputs and both predictions there"}},
            discriminate},
    Command{"dp fit",
            {"FILE"},
            "Ranks the hypotheses by a CSV file of chip,probe,gflops or chip,op,a,b,c,result",
            Options{{"chip", "CHIP", "For the rows that name it or its base, or no chip"},
                    {"set", "KEY=VALUE", "Changes a parameter of every chip", true},
                    plugin_option(),
                    {"hypothesis", "KEY=VALUE[,...]", "One more to rank", true},
                    json_option()},
            fit},
};

}  // namespace
}  // namespace vliw5::cli
