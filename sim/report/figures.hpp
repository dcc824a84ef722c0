#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Figures as the text reports write them.
namespace vliw5::report {

std::string percent(double share);
std::string counted(uint64_t count, std::string_view noun);  // The plural takes an s.
std::string margin(double error);                            // "+/- 1.2%", rounded up.
std::string duration(double seconds);

}  // namespace vliw5::report
