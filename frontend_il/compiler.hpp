#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.hpp"
#include "isa/program.hpp"
#include "isa/target.hpp"

namespace vliw5::il {

using compiler::Packing;
using compiler::pass_names;
using compiler::Statistics;

struct Origin;
struct Symbols;

// What the front end of another language makes of a kernel.
struct Generated {
  std::string name, il;
};

struct Options {
  std::string source_name = "<il>";
  Packing packing = Packing::full;
  std::string dump_after;            // One of pass_names(), or empty.
  std::string* dump = nullptr;       // Receives the program as it stands after that pass.
  Statistics* statistics = nullptr;  // Filled if set.
  bool validate = false;             // Checks the intermediate form after every pass, not only before the back end.
  const Origin* origin = nullptr;    // Of IL that was generated.
  Symbols* symbols = nullptr;  // Filled if set. The program's lines are then the steps of compiler/debug/info.hpp.
};

// Throws InputError for a mistake in the text, or for a feature that the chip lacks.
isa::Program compile(std::string_view text, const isa::Target& target, const Options& options = {});

// Tells IL from a listing, without parsing it.
bool is_il(std::string_view text);

}  // namespace vliw5::il
