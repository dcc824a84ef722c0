#pragma once

#include <string>
#include <string_view>

// The targets for what is not a kernel: results, a card's measurements, and what printf left. See Target.
namespace vliw5::fuzz {

// A path that reads as these bytes, until the next call.
std::string memory_file(std::string_view bytes);

bool feed_results(std::string_view input);
bool feed_measurements(std::string_view input);
bool feed_printed(std::string_view input);

}  // namespace vliw5::fuzz
