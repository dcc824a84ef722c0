#pragma once

#include <optional>
#include <string>

#include "assembler/scanner.hpp"
#include "isa/alu.hpp"

namespace vliw5::assembler {

// An ALU operand as written.
struct Operand {
  isa::Source source;
  isa::IndexMode index_mode = isa::IndexMode::ar_x;
  uint32_t literal = 0;
  bool channel_stated = false;  // A literal without one takes any free dword.
  bool negative_float = false;  // A literal written as -2.5, which could as well be NEG and 2.5.
};

struct InlineConstant {
  uint16_t select;
  uint32_t bits;
  bool is_float;
  std::string_view text;
};
constexpr InlineConstant inline_constants[] = {{isa::sel::zero, 0, true, "0.0f"},
                                               {isa::sel::one, 0x3F800000, true, "1.0f"},
                                               {isa::sel::half, 0x3F000000, true, "0.5f"},
                                               {isa::sel::one_int, 1, false, "1"},
                                               {isa::sel::minus_one_int, 0xFFFFFFFF, false, "-1"}};
constexpr uint32_t sign_bit = 1u << 31;

// What a bare number stands for.
enum class NumberUse : uint8_t {
  bits,        // 2 is an integer and 2.0 a float.
  arithmetic,  // Both are floats.
  integer,     // As `bits`, and a minus sign never becomes the NEG modifier.
};

Operand read_source(Scanner& scanner, NumberUse use, isa::Generation generation);
// R1.x, T0.y, SR2.z or R3[AR.x].w. The channel is optional.
Operand read_destination(Scanner& scanner);

// `previous` is the number that PV and PS carry, if not negative.
std::string format_source(const Operand& operand, NumberUse use, isa::Generation generation, int previous);

// A register of a fetch or an export: R1, R1[AL] or SR1.
struct Register {
  uint8_t gpr = 0;
  uint8_t rel = 0;  // As FetchInstruction::src_rel.
};
bool at_register(Scanner& scanner);
Register read_register(Scanner& scanner);
std::string format_register(Register reg);

// DWORD_PTR[4+R1.x] or VEC_PTR[4].
struct Pointer {
  uint16_t base = 0;
  std::optional<Register> index;
  uint8_t channel = 0;
};
Pointer read_pointer(Scanner& scanner);
std::string format_pointer(const Pointer& pointer, bool in_vectors);

}  // namespace vliw5::assembler
