#pragma once

#include <string>
#include <vector>

#include "sim/config/config.hpp"

namespace vliw5::report {

// "hd5870", or for a changed chip "hd5870 with simd.count=8, l1.kib=16". A chip file's own name comes first.
std::string chip_label(const config::Config& chip);
// Each change is KEY=VALUE.
std::string chip_label(const std::string& name, const std::string& base, const std::vector<std::string>& changes);

}  // namespace vliw5::report
