#include "frontend_il/compiler.hpp"

#include "frontend_il/lower/lower.hpp"
#include "frontend_il/parser.hpp"
#include "frontend_il/symbols.hpp"

namespace vliw5::il {

isa::Program compile(std::string_view text, const isa::Target& target, const Options& options) {
  const Module module = parse(text, options.source_name, options.origin);
  const Declarations& declared = module.declared;
  const Place group_place = declared.largest_group > 1 ? declared.group_place : module.header;
  Warnings warnings;
  warn_of_doubles(module, warnings);
  Symbols kept;  // A build without optimisation keeps the variables that have names.
  Symbols* symbols = options.packing == Packing::unoptimised && !options.symbols ? &kept : options.symbols;
  try {
    isa::Program program = compiler::compile(lower(module, target, warnings, symbols), target,
                                             {.source_name = options.source_name,
                                              .largest_group = declared.largest_group,
                                              .group_line = static_cast<uint32_t>(group_place.line),
                                              .packing = options.packing,
                                              .dump_after = options.dump_after,
                                              .dump = options.dump,
                                              .statistics = options.statistics,
                                              .validate = options.validate,
                                              .debug = options.symbols ? &options.symbols->info : nullptr});
    if (options.symbols) return program;
    if (options.origin)
      for (uint32_t& line : program.source_lines) line = options.origin->lines.at(line);
    else  // Generated IL has no mistakes of the user's.
      program.warnings = warnings.messages(options.source_name);
    return program;
  } catch (const ir::Refusal& refusal) {
    module.fail({options.symbols ? 0 : static_cast<int>(refusal.line), 1}, refusal.cause);
  }
}

}  // namespace vliw5::il
