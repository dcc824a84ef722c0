#pragma once

#include <memory>
#include <string>

#include "analysis/view.hpp"

// Views that stream to disk; docs/analysis.md has their formats.
namespace vliw5::analysis {

std::unique_ptr<View> make_timeline(std::string path, const config::Config& chip, Window window);
std::unique_ptr<View> make_waveform(std::string path, const config::Config& chip, Window window);
std::unique_ptr<View> make_request_log(std::string path, const config::Config& chip, Window window);

}  // namespace vliw5::analysis
