#pragma once

#include "compiler/backend/search.hpp"
#include "compiler/debug/info.hpp"

namespace vliw5::compiler::debug {

// Before the first pass. From here on, an instruction's `line` holds its step.
void number_steps(ir::Function& function, Info& info);

// For a build without optimisation. Each value that a named variable takes is computed, and in the source's order.
void keep_assignments(ir::Function& function);

// Whether a pass moves work from one line to another.
bool moves_work(std::string_view pass);

// Before the back end, which renames values.
void mark_results(ir::Function& function, const Info& info);

// After it.
void locate_values(const backend::Attempt& attempt, const isa::Code& code, Info& info);

}  // namespace vliw5::compiler::debug
