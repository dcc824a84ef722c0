#pragma once

#include <string>

#include "frontend_spirv/dialect.hpp"
#include "frontend_spirv/module.hpp"
#include "isa/target.hpp"

namespace vliw5::spirv {

// The IL of an entry point whose calls are inlined. Throws InputError, which names `file`.
std::string emit_shader(const Module& module, const EntryPoint& entry, const Dialect& dialect,
                        const isa::Target& target, const std::string& file);

}  // namespace vliw5::spirv
