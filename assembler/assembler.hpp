#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isa/code.hpp"

namespace vliw5::assembler {

// Any dialect of docs/kernels.md. The result has passed isa::check. Throws InputError.
isa::Program assemble(std::string_view text, const isa::Target& target, std::string source_name = "listing");

// A listing that assembles to the same code and metadata.
std::string disassemble(const isa::Program& program);

// One line of a disassembly, and what it shows.
struct ListingLine {
  enum class Kind : uint8_t { other, cf, alu, fetch };
  Kind kind = Kind::other;
  int cf = -1;     // CF address.
  int index = -1;  // Of the bundle or fetch within its clause.
  int slot = -1;   // 0 to 4, for an ALU line.
  uint32_t source_line = 0;
  std::string text;
};

// The lines of disassemble(), less the metadata. ALU fields that have no effect show only if `idle_fields`.
std::vector<ListingLine> listing(const isa::Code& code, isa::Generation generation, bool idle_fields = false);

// Single instructions, without their numbers: "ADD R0.x, R1.x, PV.y".
std::string format_alu(const isa::Bundle& bundle, int slot, isa::Generation generation);
std::string format_fetch(const isa::FetchInstruction& fetch, isa::Generation generation);
std::string format_cf(const isa::CfInstruction& cf, isa::Generation generation);

}  // namespace vliw5::assembler
