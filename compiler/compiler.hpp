#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "compiler/packing.hpp"
#include "isa/program.hpp"
#include "isa/target.hpp"

namespace vliw5::compiler {

namespace debug {
struct Info;
}
namespace ir {
struct Function;
}

// Static counts over the whole program.
struct Statistics {
  int bundles = 0;
  int slots = 0;        // Filled, copies included.
  int copies = 0;       // Plain moves, among those slots.
  int lower_bound = 0;  // On bundles, from slots and dependences alone; see docs/internals.md.
  int spilled_values = 0;
};

struct Options {
  std::string source_name;
  uint32_t largest_group = 1;  // In threads. The kernel's registers leave room for a group of this size.
  uint32_t group_line = 0;     // Where the source asks for that.
  Packing packing = Packing::full;
  std::string dump_after;            // One of pass_names(), or empty.
  std::string* dump = nullptr;       // Receives the program as it stands after that pass.
  Statistics* statistics = nullptr;  // Filled if set.
  bool validate = false;             // Checks the intermediate form after every pass, not only before the back end.
  debug::Info* debug = nullptr;      // Filled if set, for the named variables. The program then has steps for lines.
};

// Takes a function whose variables are not yet in single-assignment form. Throws ir::Refusal for what the chip cannot
// run, and InputError for a pass that does not exist.
isa::Program compile(ir::Function function, const isa::Target& target, const Options& options);

// In the order in which they run. The first stands for the front end's work.
std::span<const std::string> pass_names();

}  // namespace vliw5::compiler
