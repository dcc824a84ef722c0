#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontend_il/compiler.hpp"
#include "isa/program.hpp"
#include "support/record.hpp"

namespace vliw5 {

enum class Language : uint8_t { detect, il, listing, binary, opencl, shader };

// A kernel as the user has it, before any chip is chosen.
struct Source {
  std::string bytes;
  std::string name = "kernel";  // For messages.
  Language language = Language::detect;
  std::string kernel;  // Which one, of a file that holds several.
  il::Packing packing = il::Packing::full;
  std::string build_options;  // Such as -D and -I.
  // If set, translate() calls it with the compiler's warnings.
  void (*on_warnings)(const std::vector<std::string>&) = nullptr;
  std::string original;  // Of a binary: the text that its line numbers refer to, if that is known.
};

Source read_source(const std::string& path);

// The other files that its translation reads.
std::vector<std::string> included_files(const Source& source, const isa::Target& target);

bool names_opencl_c(std::string_view path);

// "full", "none" or "unoptimised".
il::Packing parse_packing(std::string_view text);
std::string packing_name(il::Packing packing);

// Compiles again, for the debugger; see il::Options::symbols. Machine code gives nothing.
std::optional<isa::Program> compile_with_symbols(Source source, const isa::Target& target, il::Symbols& symbols);

// The listing of a binary's kernels: the one that the source names, or all. With `raw`, the source is machine code
// alone, of that generation.
std::string disassemble(const Source& source, std::optional<isa::Generation> raw = std::nullopt);

// Compiles, assembles or unpacks. Throws InputError.
isa::Program translate(const Source& source, const isa::Target& target);

// The IL of the kernel that the source names, or of all in a row.
std::string emit_il(const Source& source, const isa::Target& target);

struct Compilation {
  isa::Program program;
  Record figures;    // The compiler's own counts.
  std::string dump;  // The program as it stood after the chosen pass.
};

// The kernel that the source names, or all.
std::vector<Compilation> compile(const Source& source, const isa::Target& target, const std::string& dump_after = "");

}  // namespace vliw5
