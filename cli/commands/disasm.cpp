#include "cli/options.hpp"

namespace vliw5::cli {
namespace {

ExitStatus disassemble(const Arguments& arguments) {
  std::optional<OutputFile> output = chosen_output(arguments);
  const isa::Generation generation = chosen_chip(arguments).isa.generation;
  const std::string listing =
      vliw5::disassemble(chosen_source(arguments), arguments.has("raw") ? std::optional(generation) : std::nullopt);
  commit_or_print(output, listing);
  return done;
}

const Registration disasm_command({"disasm",
                                   {"FILE"},
                                   "Prints the listing of each kernel in a binary",
                                   chip_options() +
                                       Options{kernel_option(),
                                               {"raw", "", "FILE is machine code alone, in the chip's encoding"},
                                               {"output,o", "OUT", "Writes the listing there"}},
                                   disassemble});

}  // namespace
}  // namespace vliw5::cli
