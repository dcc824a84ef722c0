#include "studies/dp/common.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "support/embedded.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> dp_kernel_files();
}

namespace vliw5::dp {

Result Experiment::run(const config::Config& chip) const {
  Device device(chip);
  return device.run(device.load(source), launch);
}

void require_doubles(const config::Config& chip) {
  if (!chip.isa.doubles)
    throw InputError(fmt::format("{} has no double precision; choose a chip that has, such as hd3870", chip.name));
}

std::string kernel_text(std::string_view file) { return std::string(embedded_text(dp_kernel_files(), file)); }

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", path, error.message()));
}

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale + 0.0;  // Never -0.
}

void add_notes(Report& report, const std::vector<std::string>& notes) {
  report.values.add("notes", notes);
  for (const std::string& note : notes) report.text += '\n' + paragraph(note);
}

}  // namespace vliw5::dp
