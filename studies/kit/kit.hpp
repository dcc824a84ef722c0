#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "sim/config/config.hpp"
#include "sim/report/document.hpp"

// A CAL program that measures a real card, and the fit of a chip to what it prints (docs/studies/measuring-a-card.md).
namespace vliw5::kit {

// Writes kit.c there, and returns what to tell the user. Throws InputError.
std::string write_program(const std::string& folder);

struct FitOptions {
  std::optional<config::Config> chip;    // To start from. By default, the one that the file names.
  std::function<void(double)> progress;  // Called between runs with the share that is done.
};

struct Fit {
  config::Config chip;
  report::Document report;  // Its tables are `parameters` and `probes`.
};

// `file` names the text in messages. Throws InputError.
Fit fit(std::string_view csv, const std::string& file, const FitOptions& options = {});

}  // namespace vliw5::kit
