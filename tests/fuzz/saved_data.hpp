#pragma once

#include <string>
#include <string_view>
#include <vector>

// The targets for what is not a kernel: results, a card's measurements, and what printf left. See Target.
namespace vliw5::fuzz {

// A path that reads as these bytes, until the next call.
std::string memory_file(std::string_view bytes);

bool feed_results(std::string_view input);
bool feed_measurements(std::string_view input);
bool feed_printed(std::string_view input);

std::vector<std::string> result_seeds(const std::string& path);
std::vector<std::string> measurement_seeds(const std::string& path);
std::vector<std::string> printed_seeds(const std::string& path);

}  // namespace vliw5::fuzz
