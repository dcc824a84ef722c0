#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/report/paragraph.hpp"
#include "studies/dp/dp.hpp"

namespace vliw5::dp {

using report::paragraph;

// A kernel and all that it needs to run.
struct Experiment {
  Source source;
  Launch launch;

  Result run(const config::Config& chip) const;
};

void require_doubles(const config::Config& chip);

// The text of a file of kernels/.
std::string kernel_text(std::string_view file);

// With the folders above it, unless it is there.
void make_folder(const std::string& path);

double rounded(double value, int decimals);
// Adds the key "notes", and their text.
void add_notes(Report& report, const std::vector<std::string>& notes);

}  // namespace vliw5::dp
