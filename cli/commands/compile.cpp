#include <fmt/core.h>

#include "assembler/assembler.hpp"
#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "isa/binary.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace vliw5::cli {
namespace {

// Those of the whole file, and of each kernel if it has names for them.
std::string figures_json(const std::vector<Compilation>& kernels) {
  if (kernels.front().program.metadata.name.empty()) return to_json(kernels.front().figures);
  Record whole;
  for (const auto& [key, first] : kernels.front().figures) {
    int64_t total = 0;
    for (const Compilation& kernel : kernels) {
      const auto count = std::get<int64_t>(kernel.figures.at(key));
      total = key == "gprs" ? std::max(total, count) : total + count;
    }
    whole.add(key, total);
  }
  Table rows;
  for (const Compilation& kernel : kernels) {
    Record& row = rows.emplace_back(Record{{"name", kernel.program.metadata.name}});
    for (const auto& [key, count] : kernel.figures) row.add(key, count);
  }
  return to_json({{"kernels", rows}}, whole);
}

ExitStatus compile(const Arguments& arguments) {
  const std::string form = to_lower(arguments.value("emit").value_or("listing"));
  if (form != "listing" && form != "il")
    throw InputError(fmt::format("--emit takes 'listing' or 'il', not '{}'", form));
  if (arguments.has("json") + arguments.has("dump") + (form == "il") > 1)
    throw InputError("choose one of --json, --dump and --emit il");
  std::optional<OutputFile> output = chosen_output(arguments);
  const Source source =
      chosen_source(arguments, names_opencl_c(arguments.operands[0]) ? Language::opencl : Language::il);
  const isa::Target target = chosen_chip(arguments).target();
  if (form == "il") {
    commit_or_print(output, emit_il(source, target));
    return done;
  }
  const std::vector<Compilation> kernels = compile(source, target, arguments.value("dump").value_or(""));
  warn(kernels.front().program.warnings);
  if (output && kernels.size() > 1)
    throw InputError(Location{source.name}, "a binary holds one kernel, so choose one (--kernel NAME)");
  if (output) output->commit(isa::save_binary(kernels.front().program));
  if (arguments.has("json")) {
    print(figures_json(kernels));
  } else if (arguments.has("dump") || !output) {
    for (const Compilation& kernel : kernels)
      print((&kernel == kernels.data() ? "" : "\n") +
            (arguments.has("dump") ? kernel.dump : assembler::disassemble(kernel.program)));
  }
  return done;
}

const Registration compile_command(
    {"compile",
     {"FILE"},
     "Compiles IL, OpenCL C, CUDA or a shader, and prints the listing",
     chip_options() + Options{{"output,o", "OUT", "Writes a binary instead"},
                              pack_option(),
                              kernel_option(),
                              build_option(),
                              {"emit", "listing|il", "il prints the IL, which compiles to the same machine code"},
                              {"dump", "PASS", "Prints the program after a pass; a wrong name lists them"},
                              {"json", "", "Prints the code's figures instead"}},
     compile});

}  // namespace
}  // namespace vliw5::cli
