#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/program.hpp"

namespace vliw5::isa {

// Our own versioned container, which holds all of a Program (docs/internals.md).
std::string save_binary(const Program& program);

// The machine code alone, little-endian.
std::string raw_code(const Program& program);

// Whether the file starts as our container or an ELF file does.
bool is_binary(std::string_view bytes);

// The kernels in our container (one), AMD's OpenCL ELF or LLVM's R600 ELF, in file order; never none. Throws
// InputError. The caller picks one by Metadata::name and check()s it against the chip.
std::vector<Program> load_binary(std::string_view bytes, const std::string& source_name);

}  // namespace vliw5::isa
