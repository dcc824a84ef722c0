#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/report/document.hpp"
#include "sim/rerun.hpp"

// The double-precision experiments of docs/studies/double-precision.md. Each runs kernels through a Device, and throws
// InputError for a chip without doubles.
namespace vliw5::dp {

using Report = report::Document;

// The checkable statements of the forum thread, each with its measurement and verdict.
Report claims(const config::Config& chip);

// Every issue rule of the chip against every probe; or against what `run` runs.
Report rates(const config::Config& chip);
Report rates(const config::Config& chip, const std::string& name, const Rerun& run);

// The ALU clauses of these kernels, pass by pass, as their chip's rule packs them.
Report schedule(const std::vector<Kernel>& kernels);

// A bare listing that divides. The defaults are the registers of AMD's own.
struct DivideListing {
  Source source;
  std::string dividend = "R1.xy", divisor = "R0.xy", quotient = "R1.xy";
  std::vector<std::pair<std::string, std::string>> constants{{"R2.xy", "-1"}, {"R3.xy", "1"}};  // As --in takes them.
};

struct AccuracyOptions {
  static constexpr uint64_t most_samples = 1 << 18;
  uint64_t samples = 1 << 14;
  uint64_t seed = 1;
  std::optional<DivideListing> listing;
};

// Errors against exact arithmetic, for each multiplier and each rounding of the multiply-add.
Report accuracy(const config::Config& chip, const AccuracyOptions& options = {});

// Searches for the experiment that best separates two hypotheses, and writes it into `folder` unless that is empty.
// A hypothesis is the name of a rule, a rounding or a multiplier, or "KEY=VALUE[,...]".
Report discriminate(const config::Config& chip, const std::string& a, const std::string& b, const std::string& folder);

struct FitOptions {
  std::optional<config::Config> chip;   // For rows that name it or its base, and rows that name no chip.
  std::vector<std::string> settings;    // For every chip.
  std::vector<std::string> hypotheses;  // Beside the shipped ones.
};

// Ranks the hypotheses against the text of a CSV file. `file` names it in messages.
Report fit(std::string_view text, const std::string& file, const FitOptions& options = {});

}  // namespace vliw5::dp
