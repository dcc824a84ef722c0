#pragma once

#include <string_view>

#include "isa/code.hpp"

// Values of fields that the manuals reserve or forbid, or that need state which no launch has. Each function gives the
// cause, or nothing. docs/conformance.md lists the fields that are accepted and have no effect.
namespace vliw5::exec {

std::string_view refused_field(const isa::CfInstruction& cf, const isa::Program& program);
std::string_view refused_field(const isa::AluInstruction& alu);
std::string_view refused_field(const isa::FetchInstruction& fetch, const isa::Program& program);

}  // namespace vliw5::exec
