// Fills in kit.c.in.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <set>
#include <utility>

#include "sim/config/chips.hpp"
#include "studies/dp/common.hpp"
#include "studies/dp/hypothesis.hpp"
#include "studies/kit/kit.hpp"
#include "studies/kit/probes.hpp"
#include "support/embedded.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> kit_files();
}

namespace vliw5::kit {
namespace {

constexpr const dp::Function* tried_functions[] = {&dp::functions::mul, &dp::functions::muladd};

struct Repeat {
  size_t lines = 1, times = 1;
};

// The repeated run of lines that covers most of the start.
Repeat leading_repeat(std::span<const std::string> lines) {
  Repeat best;
  for (size_t period = 1; 2 * period <= lines.size(); ++period) {
    const size_t same = std::ranges::mismatch(lines.subspan(period), lines).in2 - lines.begin();
    const size_t times = 1 + same / period;
    if (times > 1 && period * times > best.lines * best.times) best = {period, times};
  }
  return best;
}

// The initialiser of an array of kit.c.in's Piece.
std::string pieces_of(const std::string& il) {
  const std::vector<std::string> all = source_lines(il);
  const auto piece = [](size_t times, std::span<const std::string> lines) {
    return lines.empty() ? "" : fmt::format("  {{{}, \"{}\\n\"}},\n", times, fmt::join(lines, "\\n"));
  };
  std::string text;
  auto written = all.begin();
  for (auto next = all.begin(); next != all.end();) {
    const auto [lines, times] = leading_repeat({next, all.end()});
    const auto after = next + static_cast<ptrdiff_t>(lines * times);
    if (times > 1) text += piece(1, {std::exchange(written, after), next}) + piece(times, {next, lines});
    next = after;
  }
  return text + piece(1, {written, all.end()}) + "  {0, NULL}";
}

// Each distinct kernel is written once.
class Kernels {
 public:
  std::string name_of(const std::string& il) {
    const size_t number = std::ranges::find(texts_, il) - texts_.begin();
    if (number == texts_.size()) texts_.push_back(il);
    return fmt::format("kernel_{}", number);
  }

  std::string definitions() const {
    std::string text;
    for (size_t number = 0; number < texts_.size(); ++number)
      text += fmt::format("static const struct Piece kernel_{}[] = {{\n{}}};\n", number, pieces_of(texts_[number]));
    return text;
  }

 private:
  std::vector<std::string> texts_;
};

std::string probe_rows(Kernels& kernels) {
  std::string rows;
  for (const Probe& probe : probes())
    rows += fmt::format("  {{\"{}\", {}, {}, {}, {}, {}, {}, {:d}}},\n", probe.name, kernels.name_of(probe.il),
                        probe.steps, probe.rows, probe.stride, probe.width, probe.height, probe.remote);
  return rows;
}

std::string rate_rows(Kernels& kernels, const config::Config& chip) {
  std::string rows;
  for (const dp::Probe& probe : dp::probes()) {
    dp::Experiment experiment = dp::rate_il(probe, chip);
    experiment.launch.domain = {8, 8};
    experiment.launch.options.functional = true;
    const events::Work work = experiment.run(chip).work;
    const Array& constants = experiment.launch.inputs.at("cb0").array;
    rows += fmt::format("  {{\"{}\", {}, {:d}, {}, {}, {{{:#x}}}}},\n", probe.name,
                        kernels.name_of(experiment.source.bytes), probe.mix.lone,
                        (work.flops_sp + work.flops_dp) / work.threads, constants.bytes().size(),
                        fmt::join(constants.as<uint64_t>(), ", "));
  }
  return rows;
}

std::string operation_rows(Kernels& kernels) {
  std::string rows;
  for (const dp::Function* function : tried_functions)
    rows += fmt::format("  {{\"{}\", {}}},\n", function->name,
                        kernels.name_of(dp::elementwise(*function, dp::trial_operands()).source.bytes));
  return rows;
}

// For each two datapaths that differ at all, the first trial that tells them apart.
std::string case_rows(const config::Config& chip) {
  std::set<size_t> telling;
  for (const dp::Function* function : tried_functions) {
    std::vector<std::vector<uint64_t>> results;
    for (const config::Config& datapath : dp::every_datapath(chip))
      results.push_back(dp::evaluate(*function, dp::trial_operands(), datapath));
    for (const auto& a : results)
      for (const auto& b : results)
        if (a != b) telling.insert(std::ranges::mismatch(a, b).in1 - a.begin());
  }
  std::string rows;
  for (const size_t index : telling) {
    const auto [a, b, c] = dp::trial_operands()[index];
    rows += fmt::format("  {{{:#x}, {:#x}, {:#x}}},\n", a, b, c);
  }
  return rows;
}

std::string program_text() {
  const config::Config& chip = config::built_in_chip(config::default_chip);
  Kernels kernels;
  std::string tables = fmt::format("static const struct Probe probes[] = {{\n{}}};\n\n", probe_rows(kernels));
  tables += fmt::format("static const struct Rate rates[] = {{\n{}}};\n\n", rate_rows(kernels, chip));
  tables += fmt::format("static const struct Operation operations[] = {{\n{}}};\n\n", operation_rows(kernels));
  tables += fmt::format("static const unsigned long long cases[][3] = {{\n{}}};\n", case_rows(chip));
  return boost::replace_first_copy(std::string(embedded_text(kit_files(), "kit.c.in")), "${data}",
                                   kernels.definitions() + '\n' + tables);
}

}  // namespace

std::string write_program(const std::string& folder) {
  dp::make_folder(folder);
  const std::string path = std::filesystem::path(folder) / "kit.c";
  write_file(path, program_text());
  return fmt::format("Wrote {}. Its first lines say how to build and run it. `vliw5 fit` reads what it prints.\n",
                     path);
}

}  // namespace vliw5::kit
