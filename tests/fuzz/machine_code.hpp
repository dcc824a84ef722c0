#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "isa/program.hpp"

// Random words are almost never a program, so the input is a looser form in which any bytes are: eight bytes of
// choices, then each CF instruction directly followed by its clause, all in AMD's encodings. What the chip refuses is
// left out.
namespace vliw5::fuzz {

// Runs it functional and timed. Returns whether it started.
bool run_machine_code(std::string_view input);

// `device` is an index into devices().
std::string as_machine_code_input(const isa::Program& program, size_t device);

}  // namespace vliw5::fuzz
