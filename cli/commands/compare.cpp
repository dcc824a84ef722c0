#include "analysis/compare.hpp"

#include "cli/options.hpp"
#include "support/json.hpp"

namespace vliw5::cli {
namespace {

ExitStatus compare(const Arguments& arguments) {
  const Record a = analysis::read_result(arguments.operands[0]), b = analysis::read_result(arguments.operands[1]);
  print_document(arguments, analysis::compare(a, b));
  return done;
}

const Registration compare_command({"compare",
                                    {"A.json", "B.json"},
                                    "Shows the settings and counters in which two results differ",
                                    {json_option()},
                                    compare});

}  // namespace
}  // namespace vliw5::cli
