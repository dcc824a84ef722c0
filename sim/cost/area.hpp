#pragma once

#include "sim/config/config.hpp"
#include "sim/cost/parts.hpp"

// The size of a chip, from its settings alone. See docs/model.md.
namespace vliw5::cost {

Parts transistors(const config::Config& chip);
Parts square_millimetres(const config::Config& chip);

}  // namespace vliw5::cost
