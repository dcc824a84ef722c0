#pragma once

#include <string>
#include <string_view>

namespace vliw5::report {

// The text in lines of at most `columns`, broken at spaces. The first follows `lead`, and the rest line up under it.
std::string paragraph(std::string_view text, std::string lead = "", size_t columns = 110);

}  // namespace vliw5::report
