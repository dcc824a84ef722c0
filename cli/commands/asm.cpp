#include "cli/options.hpp"
#include "isa/binary.hpp"

namespace vliw5::cli {
namespace {

ExitStatus assemble(const Arguments& arguments) {
  std::optional<OutputFile> output = chosen_output(arguments);
  if (!output) throw InputError("asm needs a file to write: -o OUT");
  const isa::Program program = translate(chosen_source(arguments, Language::listing), chosen_chip(arguments).target());
  output->commit(arguments.has("raw") ? isa::raw_code(program) : isa::save_binary(program));
  return done;
}

const Registration asm_command({"asm",
                                {"FILE"},
                                "Assembles a listing into a binary",
                                chip_options() + Options{{"output,o", "OUT", "The file to write"},
                                                         {"raw", "", "Writes the machine code alone"}},
                                assemble});

}  // namespace
}  // namespace vliw5::cli
