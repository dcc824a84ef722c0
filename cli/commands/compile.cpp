#include "assembler/assembler.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "isa/binary.hpp"
#include "support/json.hpp"

namespace vliw5::cli {
namespace {

ExitStatus compile(const Arguments& arguments) {
  if (arguments.has("json") && arguments.has("dump")) throw InputError("choose one of --json and --dump");
  std::optional<OutputFile> output = chosen_output(arguments);
  const Source source =
      chosen_source(arguments, names_opencl_c(arguments.operands[0]) ? Language::opencl : Language::il);
  const Compilation compiled = compile(source, chosen_chip(arguments).target(), arguments.value("dump").value_or(""));
  if (output) output->commit(isa::save_binary(compiled.program));
  if (arguments.has("json"))
    print(to_json(compiled.figures));
  else if (arguments.has("dump"))
    print(compiled.dump);
  else if (!output)
    print(assembler::disassemble(compiled.program));
  return done;
}

const Registration compile_command(
    {"compile",
     {"FILE"},
     "Compiles IL or OpenCL C, and prints the listing",
     chip_options() + Options{{"output,o", "OUT", "Writes a binary instead"},
                              pack_option(),
                              kernel_option(),
                              build_option(),
                              {"dump", "PASS", "Prints the program after a pass; a wrong name lists them"},
                              {"json", "", "Prints the code's figures instead"}},
     compile});

}  // namespace
}  // namespace vliw5::cli
