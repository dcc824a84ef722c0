#pragma once

#include <string>
#include <vector>

#include "frontend_il/ast.hpp"
#include "frontend_il/parse/scanner.hpp"

namespace vliw5::il {

// The longest instruction name that the next word begins with, up to an underscore; or null.
const Spelling* peek_spelling(const Scanner& in);

// The options that an instruction takes, as they are written: "_ieee", "_zeroop(...)".
std::vector<std::string> options_of(const Spelling& spelling);

// One instruction with its options and operands, but without its body.
Instruction parse_instruction(Scanner& in);

}  // namespace vliw5::il
