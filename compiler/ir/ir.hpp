#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "isa/code.hpp"

// The compiler's intermediate form: one list of instructions on 32-bit values, with the machine's own opcodes. Control
// flow is structured, and marked by instructions in the same list.
namespace vliw5::compiler::ir {

using Value = uint32_t;
constexpr Value no_value = UINT32_MAX;
constexpr uint32_t sign_bit = 0x80000000, all_ones = 0xFFFFFFFF;
constexpr size_t max_operations = 1'500'000;
constexpr uint32_t array_base_limit = 1 << 13;
using isa::constants_per_buffer;

struct Operand {
  enum class Kind : uint8_t {
    none,
    value,
    variable,   // A channel of a source register, until the ssa pass.
    literal,    // `id` holds the bits.
    constant,   // A channel of a constant, read through the kcache.
    shared,     // A channel of a shared register.
    special,    // `id` is a source select, such as the clock.
    forwarded,  // The result of slot `id` of the bundle before, once scheduled.
  };
  Kind kind = Kind::none;
  bool neg = false, abs = false;  // They touch only the sign bit. Any operand may have them until the legalize pass.
  uint32_t id = 0;

  auto operator<=>(const Operand&) const = default;
  bool exists() const { return kind != Kind::none; }
  bool is_value() const { return kind == Kind::value; }
  bool is_literal() const { return kind == Kind::literal; }
  bool is_literal(uint32_t bits) const { return is_literal() && id == bits; }
  bool has_modifiers() const { return neg || abs; }
  Operand bare() const { return {kind, false, false, id}; }

  Operand operator-() const {
    return is_literal() ? Operand{kind, false, false, id ^ sign_bit} : Operand{kind, !neg, abs, id};
  }
  Operand magnitude() const {
    return is_literal() ? Operand{kind, false, false, id & ~sign_bit} : Operand{kind, false, true, id};
  }
  // This operand as `use` reads it.
  Operand with_modifiers_of(Operand use) const {
    const Operand inner = use.abs ? magnitude() : *this;
    return use.neg ? -inner : inner;
  }

  uint32_t buffer() const { return id / isa::channels / constants_per_buffer; }
  uint32_t index() const { return id / isa::channels % constants_per_buffer; }
  uint8_t channel() const { return id % isa::channels; }
};

constexpr Operand value(Value id) { return {Operand::Kind::value, false, false, id}; }
constexpr Operand literal(uint32_t bits) { return {Operand::Kind::literal, false, false, bits}; }
constexpr Operand real(float number) { return literal(std::bit_cast<uint32_t>(number)); }
constexpr Operand special(uint16_t select) { return {Operand::Kind::special, false, false, select}; }
constexpr Operand constant(uint32_t buffer, uint32_t index, uint32_t channel) {
  return {Operand::Kind::constant, false, false, (buffer * constants_per_buffer + index) * isa::channels + channel};
}

enum class Kind : uint8_t {
  alu,       // A double is two sources or results, low word first. A reduction lists its sources slot by slot.
  fetch,     // In a fetch clause. Four sources, from one register, and four results.
  transfer,  // A CF export, write or read. Four data sources and four of the index; four results if it reads.
  fence,     // Keeps memory accesses on their side.
  input,     // What the launch leaves in R0, and in R1.
  set,       // Assigns its sources to the variables in `results`, all at once. Until the ssa pass.
  divide,    // Unsigned, of words or of pairs: (quotient, remainder). Until the expand pass.
  require,   // Unless its source folds to 0 or it turns out dead, the program is refused.
  erased,    // Within one pass, until remove_erased().

  // An edge into a join passes `arguments`, which become the `results` of the join.
  if_,        // Lanes whose predicate holds go on; the rest go to the else_, which is always there.
  else_,      // Ends the first arm, with an edge to the endif.
  endif,      // Ends the second arm, with an edge to itself.
  loop,       // An edge to itself.
  endloop,    // An edge to the loop. Its results come from the breaks.
  break_,     // Lanes whose predicate holds stay, as in ALU_BREAK. With a NOP for a predicate, none stay.
  continue_,  // Likewise, with an edge to the loop.
  end,
};

// Storage whose accesses must stay in order. UAV n is uav + n.
namespace space {
constexpr uint16_t none = 0, all = 1, global = 2, scratch = 3, lds = 4, gds = 5, shared = 6, pixels = 7, uav = 8;
}

// The bytes that an access touches: base + [begin, end). Unknown if empty.
struct Extent {
  uint32_t base = 0;  // A number for the part of the address that is not constant; 0 if there is none.
  uint32_t begin = 0, end = 0;

  // Both are in one block.
  bool may_overlap(const Extent& other) const {
    if (begin == end || other.begin == other.end || base != other.base) return true;
    return other.begin - begin < end - begin || begin - other.begin < other.end - other.begin;
  }
};

// The machine's words for a fetch or a transfer, less the registers.
struct Transfer {
  isa::CfOp cf = isa::CfOp::TEX;
  isa::FetchInstruction fetch;
  isa::Export out;
  int constant_buffer = -1;  // Of a fetch that the kcache can serve if its index turns out to be constant.
  uint32_t constant_count = 0;
  Extent extent;
};

constexpr size_t index_source = 4;  // Of a transfer.

struct Instruction {
  Kind kind = Kind::alu;
  isa::AluOp op = isa::AluOp::NOP;
  isa::OutputModifier omod = isa::OutputModifier::none;
  bool clamp = false;
  uint16_t space = space::none;
  bool writes = false;         // To `space`; else it reads.
  bool awaits_writes = false;  // A fence for memory.
  uint8_t lds_offset = 0;
  int16_t shared_result = -1;  // A channel of a shared register, written instead of a value.
  uint32_t transfer = 0;  // In Function::transfers; for a require, in Function::refusals; for a keep, the variable.
  uint32_t line = 0;
  uint32_t mark = 0;           // In DebugNotes::marks.
  std::vector<Value> results;  // no_value where one is not wanted.
  std::vector<Operand> sources;
  std::vector<Operand> arguments;  // They do not exist on an edge that no lane can reach.

  // Set by the scheduler.
  uint8_t slot = 0;     // The first, if it fills several.
  uint8_t channel = 0;  // What slot t writes.
  bool joins_bundle = false, joins_clause = false;

  bool is_control() const { return kind >= Kind::if_; }
  bool is_jump() const { return kind == Kind::break_ || kind == Kind::continue_; }
  bool always_jumps() const { return is_jump() && op == isa::AluOp::NOP; }
  // An arm of an if, or the body of a loop. An else_ does both.
  bool opens_scope() const { return kind == Kind::if_ || kind == Kind::else_ || kind == Kind::loop; }
  bool closes_scope() const { return kind == Kind::else_ || kind == Kind::endif || kind == Kind::endloop; }
  bool has_output_modifier() const { return clamp || omod != isa::OutputModifier::none; }
  bool uses_alu() const { return op != isa::AluOp::NOP; }
  bool fetches() const { return kind == Kind::fetch || (kind == Kind::transfer && !writes); }
  bool has_effect() const { return writes || is_control(); }
  // It shows the debugger a variable's new value, and all other work stays on its side.
  bool is_keep() const { return op == isa::AluOp::MOV && space == space::all && writes; }
  // Its results depend on its sources alone.
  bool is_pure() const { return space == space::none && !has_effect() && kind != Kind::input; }
  bool is_pure_alu() const { return kind == Kind::alu && is_pure(); }
  bool is_copy() const { return op == isa::AluOp::MOV && is_pure() && !has_output_modifier(); }
};

// What the passes note for the debugger (compiler/debug). It is empty unless some variable is named.
struct DebugNotes {
  struct Assignment {
    uint32_t line = 0, variable = 0;
    Operand value;
  };
  struct Mark {
    std::vector<Value> results;   // As they were before the back end.
    std::vector<Value> carriers;  // Of a join: what holds those there.
  };
  struct Emitted {
    uint32_t instructions = 0, bundles = 0;  // CF instructions so far, and the bundles of the last.
  };
  enum class Real : uint8_t { no, single, high_word };

  std::vector<bool> named;             // Of each variable.
  std::vector<uint32_t> source_lines;  // Of each line, if the code was generated.
  std::vector<Assignment> assignments;
  std::vector<Mark> marks;
  std::vector<Real> reals;       // Of each value.
  std::vector<Emitted> emitted;  // After each instruction.

  bool follows(uint32_t variable) const { return variable < named.size() && named[variable]; }
};

struct Function {
  std::vector<Instruction> code;
  std::vector<Transfer> transfers;
  std::vector<std::string> refusals;
  // For each value, the channel that it had in the source. Vector code keeps clear of port conflicts by staying there.
  std::vector<uint8_t> hints;
  uint32_t variables = 0;
  isa::Metadata metadata;
  // The code keeps the habits of AMD's compiler where they cost bundles, so that it takes as long as what a card ran.
  bool amd_shapes = false;
  DebugNotes debug_notes;

  size_t value_count() const { return hints.size(); }
  Value new_value(size_t hint) {
    hints.push_back(static_cast<uint8_t>(hint % isa::channels));
    return static_cast<Value>(hints.size() - 1);
  }
};

// Thrown by a pass for a program that the chip cannot run. The front end makes an InputError of it.
struct Refusal {
  uint32_t line = 0;
  std::string cause;
};

inline Instruction copy(Value to, Operand from, uint32_t line) {
  return {.op = isa::AluOp::MOV, .line = line, .results = {to}, .sources = {from}};
}

// Calls visit(operand) for each source and argument.
template <class AnyInstruction, class Visit>
void for_each_operand(AnyInstruction& instruction, Visit visit) {
  for (auto& operand : instruction.sources) visit(operand);
  for (auto& operand : instruction.arguments) visit(operand);
}

std::string print(const Function& function, const Instruction& instruction);
// One instruction to a line.
std::string print(const Function& function);

// Throws InternalError, naming `pass`, unless blocks nest, edges match their joins and operands match their opcodes.
// With `single_assignment`, each value must also have one definition, which comes before its uses.
void validate(const Function& function, bool single_assignment, const std::string& pass);

}  // namespace vliw5::compiler::ir
