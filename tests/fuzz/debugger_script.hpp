#pragma once

#include <string_view>

namespace vliw5::fuzz {

// The input is the debugger's commands, one to a line. Its length picks the kernel, its chip and how it is built.
bool feed_debugger(std::string_view input);

}  // namespace vliw5::fuzz
