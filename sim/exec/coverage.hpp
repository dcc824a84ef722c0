#pragma once

#include <string>

#include "isa/opcodes.hpp"
#include "sim/config/config.hpp"

// Which opcodes the executor runs. The others assemble and disassemble, and are refused at load.
namespace vliw5::exec {

bool can_run(isa::CfOp op);
bool can_run(isa::FetchOp op);
bool can_run(isa::AluOp op, const config::Config& config);

// The whole of docs/reference/opcodes.md.
std::string opcode_page();

}  // namespace vliw5::exec
