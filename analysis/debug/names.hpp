#pragma once

#include "analysis/debug/object.hpp"

namespace vliw5::analysis {

// A variable of the source, a machine register, the thread's own place or a buffer, in that order. Throws InputError.
Object object_named(const Scope& scope, const std::string& name, int lane);

// The variables that the line of the stop can see.
std::vector<std::string> visible_variables(const Scope& scope);

// Of a pointer, its buffer from there on as an array; anything else as it is. With `back`, it starts that many elements
// earlier.
Object pointed_at(const Scope& scope, Object pointer, uint32_t back = 0);

// Of a pointer's value, as `print` shows it. A number that points into no argument is a device address already.
uint64_t device_address(const Scope& scope, uint32_t number);

// The group's LDS, in dwords.
Object lds_of(const Scope& scope);

}  // namespace vliw5::analysis
