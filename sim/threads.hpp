#pragma once

#include <string_view>

// The host threads of one run, where 0 means one for every core. Each function throws InputError.
namespace vliw5 {

constexpr int most_threads = 1024;

int parse_threads(std::string_view text);
// What VLIW5_THREADS says, or 0.
int default_threads();

}  // namespace vliw5
