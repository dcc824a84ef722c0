#include "sim/report/totals.hpp"

#include "cli/options.hpp"

namespace vliw5::cli {
namespace {

ExitStatus add_up(const Arguments& arguments) {
  chosen_plugins(arguments);
  print_document(arguments, report::read_totals(arguments.operands).document());
  return done;
}

const Registration totals_command({"totals",
                                   {"FILE", "[FILE...]"},
                                   "Adds up saved results by kernel, such as the lines of VLIW5_STATS",
                                   {json_option(), plugin_option()},
                                   add_up});

}  // namespace
}  // namespace vliw5::cli
