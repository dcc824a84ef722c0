#pragma once

#include <string>

namespace vliw5::il {

// Every instruction with its operands, options, meaning and chips, as Markdown tables under headings.
std::string reference_tables();

}  // namespace vliw5::il
