#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "frontend_il/reference.hpp"
#include "sim/exec/coverage.hpp"

namespace vliw5::cli {
namespace {

ExitStatus opcodes(const Arguments& arguments) {
  print(arguments.has("il") ? il::reference_tables() : exec::opcode_page());
  return done;
}

const Registration opcodes_command({"opcodes",
                                    {},
                                    "Lists each opcode by generation, and whether it runs",
                                    {{"il", "", "Lists IL's instructions instead, with their meanings"}},
                                    opcodes});

}  // namespace
}  // namespace vliw5::cli
