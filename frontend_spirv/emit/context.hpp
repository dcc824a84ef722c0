#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>
#include <variant>

#include "frontend_spirv/emit/arithmetic.hpp"
#include "frontend_spirv/emit/layout.hpp"
#include "support/errors.hpp"

namespace vliw5::spirv {

class Constants;
class Memory;

// A byte of a variable: a sum of indices that are not known, each times its stride, and a constant.
struct Address {
  struct Term {
    Word index;
    uint32_t stride;
    bool operator==(const Term&) const = default;
  };
  std::vector<Term> terms;
  uint32_t offset = 0;

  Address plus(uint32_t bytes) const { return {terms, offset + bytes}; }
  // Counted in units of that many bytes, which divide every stride.
  Word in_units(il::Writer& out, uint32_t unit = 1) const;
};

struct Pointer {
  Memory* memory = nullptr;
  const Layout* layout = nullptr;
  Address address;
  const std::vector<Pointer>* elements = nullptr;  // Of an array of resources, in place of the rest.
};

// A family of ports, such as uav0 to uav15.
struct Ports {
  const char* prefix;
  uint32_t count;
  const char* what;
};

using Unary = Number (*)(In);
using Binary = Number (*)(In, In);
using Ternary = Number (*)(In, In, In);

struct Formula {
  std::vector<uint32_t> codes;
  std::variant<Spellings, Unary, Binary, Ternary> how;  // Spellings take one operand.
  // SPIR-V's instruction, not the operand's type, says whether an integer has a sign. `codes` take it to have one.
  std::optional<uint32_t> unsigned_code;
};

[[noreturn]] inline void refuse_choice() {
  throw InputError("the choice of a resource or a variable must be known when the shader is compiled");
}

// What the parts of the translation of one entry point share.
class Context {
 public:
  Context(const Module& source, const EntryPoint& entry, const Dialect& language, const isa::Target& chip)
      : module(source), function(source.functions.at(entry.function)), dialect(language), target(chip) {}

  const Module& module;
  const Function& function;
  const Dialect& dialect;
  const isa::Target& target;
  Arithmetic out;
  isa::Metadata metadata;
  uint32_t line = 0;     // Of the instruction under way.
  bool in_loop = false;  // That instruction is.
  // Its block is written out more than once, so its result must have the same registers each time.
  bool is_copied = false;
  bool used_doubles = false;

  struct Value {
    const Type* type;
    Words words;
  };
  const Value& value(Id id);
  Number number(Id id);
  Numbers columns(Id matrix);
  // Nothing if the table has no row for that code.
  std::optional<Number> evaluate(std::span<const Formula> table, uint32_t code, std::span<const Id> operands);
  void define(const Instruction& instruction, Words words);
  // Refuses a module whose translation would take too long.
  void spend(size_t words);

  std::map<Id, Pointer> pointers;
  std::deque<std::vector<Pointer>> resource_arrays;
  const Pointer& pointer(Id id) const {
    if (!pointers.contains(id)) refuse_choice();
    return pointers.at(id);
  }

  template <class Kind>
  Kind& add_memory(auto&&... arguments) {
    return static_cast<Kind&>(*memories.emplace_back(std::make_shared<Kind>(*this, arguments...)));
  }
  const Layout& add_layout(const Type& type, Packing packing) {
    spend(size_t{16} * type.nodes);
    return layouts_.emplace_back(lay_out(module, type, packing));
  }
  isa::Variable& add_variable(isa::Variable variable) {
    spend(variable.name.size());
    return variables.emplace_back(std::move(variable));
  }
  std::vector<std::shared_ptr<Memory>> memories;
  std::vector<Memory*> unsettled;  // Those that hold back a store, or remember a load.
  void settle_memories();
  uint32_t take_port(const Ports& family);  // The lowest that is left.
  std::deque<isa::Variable> variables;
  Constants* loose_constants = nullptr;  // Those that the source puts in no buffer.
  uint32_t owned_lds_bytes = 0;          // For each thread, on RV770.

  uint32_t group_threads() const { return (*metadata.group)[0] * (*metadata.group)[1] * (*metadata.group)[2]; }

 private:
  std::map<Id, Value> values_;
  std::map<Id, Words> homes_;
  std::deque<Layout> layouts_;
  std::map<std::string, uint32_t> ports_;
  size_t spent_ = 0;
};

// The IL of an entry point whose calls are inlined. Throws InputError, which names `file`.
std::string emit_shader(const Module& module, const EntryPoint& entry, const Dialect& dialect,
                        const isa::Target& target, const std::string& file);
// Gives each variable its memory, its names and its first value.
void make_variables(Context& context);
// Writes the function's blocks as IL's ifs and loops.
void emit_flow(Context& context);

// Each writes the instruction and gives the words of its result, or gives nothing if it is not of its kind.
std::optional<Words> emit_marked(Context& context, const Instruction& instruction);
std::optional<Words> emit_operation(Context& context, const Instruction& instruction);
std::optional<Words> emit_intrinsic(Context& context, const Instruction& instruction);
std::optional<Words> emit_access(Context& context, const Instruction& instruction);
std::optional<Words> emit_image(Context& context, const Instruction& instruction);

}  // namespace vliw5::spirv
