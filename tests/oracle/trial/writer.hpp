#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "isa/target.hpp"
#include "tests/oracle/trial/inputs.hpp"

namespace vliw5::oracle {

// Braces fix the order in which the parts throw their dice; function arguments would not.
std::string joined(std::initializer_list<std::string> parts);

// Writes random operands and arithmetic. Each register keeps to one Kind, so that the open bits of a NaN seldom reach a
// branch.
class Writer {
 public:
  // Each program draws its own, so that rare features also appear thickly.
  struct Taste {
    uint32_t modifiers, literals, constants, approximate, doubles, whole_masks, edges, echoes;  // In percent.
    uint32_t constant_vectors;
  };
  using Registers = std::array<std::vector<std::string>, kinds.size()>;

  Writer(const isa::Target& chip, uint64_t seed);

  void line(const std::string& op, std::initializer_list<std::string> operands = {});
  std::string literal(const Bits& bits, char letter = 'l');
  std::string number(uint32_t value) { return literal({value, value, value, value}); }
  std::string temporary() { return "r" + std::to_string(next_temporary_++); }

  Kind any_kind();
  std::string variable(Kind kind) { return dice.among(registers[static_cast<size_t>(kind)]); }
  std::string channel();
  std::string mask(Kind kind);
  std::string target(Kind kind) { return joined({variable(kind), mask(kind)}); }
  std::string source(Kind kind, bool with_modifiers = true);
  std::string relop();
  // A new scalar: (x & bits) * scale + base, where x varies.
  std::string index(uint32_t bits, uint32_t scale = 1, const std::string& base = "");
  void arithmetic();
  void begin_scope();  // Of a macro, or of main.

  const isa::Target& chip;
  Dice dice;
  Taste taste;
  Registers registers;
  std::string text;

 private:
  std::string origin(Kind kind);
  std::string swizzle(Kind kind);
  std::string modifiers(Kind kind);
  std::string options(const il::Spelling& spelling);
  std::string result_modifiers(const il::Spelling& spelling);
  std::string guarded_source(const il::Spelling& spelling, size_t position, Kind kind);
  void instruction(const il::Spelling& spelling);

  std::vector<const il::Spelling*> exact_, approximate_, doubles_, favourites_;
  Registers recent_;  // Operands, which later instructions repeat so that the optimiser finds its patterns.
  uint32_t next_literal_ = 0, next_temporary_ = 1000;
};

}  // namespace vliw5::oracle
