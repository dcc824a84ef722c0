#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <list>

#include "sim/config/chips.hpp"
#include "studies/dp/hypothesis.hpp"
#include "studies/dp/measurements.hpp"
#include "support/files.hpp"
#include "support/npy.hpp"

namespace vliw5::dp {
namespace {

constexpr int64_t format_version = 1;
constexpr std::array<std::string_view, 2> sides{"a", "b"};

using Rivals = std::array<Hypothesis, 2>;

// An experiment with both predictions.
struct Design {
  Separation separation;
  Experiment experiment;
  Record keys;
  Table predictions;
  std::array<std::string, 2> csv;
  std::string summary, instructions;
};

Design design_rate(const Rivals& rivals, const Probe& probe) {
  Design design{{&probe}, rate_il(probe, rivals[0].chip())};
  std::array<double, 2> gflops{};
  for (size_t side = 0; side < rivals.size(); ++side) {
    const Result result = design.experiment.run(rivals[side].chip());
    gflops[side] = total_gflops(result);
    if (side == 0)
      design.keys = Record{{"kind", "rate"},
                           {"probe", std::string(probe.name)},
                           {"flops_per_pixel",
                            static_cast<int64_t>((result.work.flops_sp + result.work.flops_dp) / result.work.threads)}};
    design.predictions.push_back(Record{{"hypothesis", rivals[side].name()}, {"gflops", gflops[side]}});
    design.csv[side] =
        fmt::format("{}\n{},{},{:.2f}\n", rate_columns, rivals[side].chip().base, probe.name, gflops[side]);
  }
  design.separation.size = std::ranges::max(gflops) / std::ranges::min(gflops);
  design.summary = fmt::format("Time the probe '{}': {}. {} predicts {:.2f} GFLOPS, and {} predicts {:.2f}.",
                               probe.name, probe.shows, rivals[0].name(), gflops[0], rivals[1].name(), gflops[1]);
  design.instructions =
      fmt::format("On the card, run kernel.il over {} with cb0.npy as its constants. Each pixel does {} flops.",
                  probe.mix.lone ? "8x8 pixels" : "a large domain", design.keys.text("flops_per_pixel"));
  return design;
}

// One wavefront's worth of the trials whose results lie furthest apart.
std::vector<Operands> best_cases(const Rivals& rivals, const Function& function) {
  const std::vector<uint64_t>&a = rivals[0].trial_results(function), &b = rivals[1].trial_results(function);
  std::vector<std::pair<uint64_t, size_t>> gaps;
  for (size_t i = 0; i < a.size(); ++i)
    if (a[i] != b[i]) gaps.emplace_back(std::max(a[i], b[i]) - std::min(a[i], b[i]), i);
  std::ranges::sort(gaps, std::greater{});
  gaps.resize(std::min<size_t>(gaps.size(), isa::wavefront_lanes));
  std::vector<Operands> cases;
  for (const auto& [gap, index] : gaps) cases.push_back(trial_operands()[index]);
  return cases;
}

Design design_results(const Rivals& rivals, const Function& function) {
  const std::vector<Operands> cases = best_cases(rivals, function);
  const auto hex = [](uint64_t bits) { return fmt::format("0x{:016X}", bits); };
  Design design{{.function = &function},
                elementwise(function, cases),
                Record{{"kind", "results"}, {"op", std::string(function.name)}}};
  for (const auto& [a, b, c] : cases) design.predictions.push_back(Record{{"a", hex(a)}, {"b", hex(b)}, {"c", hex(c)}});
  for (size_t side = 0; side < rivals.size(); ++side) {
    const std::vector<uint64_t> results = evaluate(function, cases, rivals[side].chip());
    design.csv[side] = fmt::format("{}\n", result_columns);
    for (size_t i = 0; i < cases.size(); ++i) {
      design.predictions[i].add(fmt::format("result_{}", sides[side]), hex(results[i]));
      design.csv[side] += fmt::format("{},{},{},{},{},{}\n", rivals[side].chip().base, function.name, hex(cases[i].a),
                                      hex(cases[i].b), hex(cases[i].c), hex(results[i]));
    }
  }
  const Record& first = design.predictions.front();
  design.summary = fmt::format(
      "Compare the bits of {} results of {}, which all differ. For the first, {} predicts {}, and {} predicts {}.",
      cases.size(), function.name, rivals[0].name(), first.text("result_a"), rivals[1].name(), first.text("result_b"));
  design.instructions =
      "On the card, run kernel.il over 64x1 pixels with i0.npy and i1.npy as textures of 128-bit texels. "
      "The first double of each texel of o0 is a result.";
  return design;
}

// The search runs machine code. A probe counts only if most of its difference survives in the compiled IL.
std::optional<Design> best_design(const Rivals& rivals) {
  for (const Separation& found : separations(rivals[0], rivals[1])) {
    if (found.function) return design_results(rivals, *found.function);
    if (Design design = design_rate(rivals, *found.probe); design.separation.size > std::sqrt(found.size))
      return design;
  }
  return std::nullopt;
}

// Every word is ours or a checked setting, so none needs quoting.
void add_commands(Design& design, const Rivals& rivals) {
  const Launch& launch = design.experiment.launch;
  std::string run = fmt::format("vliw5 run kernel.il --chip chip.toml --domain {}", fmt::join(launch.domain, "x"));
  for (const auto& [name, input] : launch.inputs) run += fmt::format(" --in {0}={0}.npy", name);
  for (const auto& [name, output] : launch.outputs) run += fmt::format(" --out {0}={0}.npy:float64", name);
  std::string fit = "vliw5 dp fit measured.csv --chip chip.toml";
  for (size_t side = 0; side < rivals.size(); ++side) {
    design.keys.add(fmt::format("commands.{}", sides[side]),
                    fmt::format("{} --set {}", run, fmt::join(rivals[side].settings(), " --set ")));
    if (!rivals[side].is_shipped()) fit += " --hypothesis " + rivals[side].name();
  }
  design.keys.add("commands.fit", fit);
  design.keys.add("domain", fmt::format("{}", fmt::join(launch.domain, "x")));
}

// Without making it, since the search may find nothing to put there.
void require_writable(const std::filesystem::path& folder) {
  std::error_code unknown;
  std::filesystem::path nearest = std::filesystem::absolute(folder);
  while (!std::filesystem::exists(nearest, unknown)) nearest = nearest.parent_path();
  if (access((nearest / ".").c_str(), W_OK) != 0)
    throw InputError(fmt::format("cannot write in the folder {}: {}", folder.string(), std::strerror(errno)));
}

void save(const std::filesystem::path& folder, const Design& design, const config::Config& chip, const Report& report) {
  make_folder(folder);
  std::list<OutputFile> files;
  const auto file = [&](const std::string& name) -> OutputFile& {
    return files.emplace_back((folder / name).string());
  };
  file("kernel.il").write(design.experiment.source.bytes);
  for (const auto& [name, input] : design.experiment.launch.inputs) write_npy(file(name + ".npy"), input.array);
  for (size_t side = 0; side < sides.size(); ++side)
    file(fmt::format("prediction-{}.csv", sides[side])).write(design.csv[side]);
  file("chip.toml").write(config::to_toml(chip));
  file("experiment.json").write(report.json());
  for (OutputFile& each : files) each.flush();
  for (OutputFile& each : files) each.commit();
}

std::string nothing_found(const Rivals& rivals) {
  const auto& [a, b] = rivals;
  const bool twins =
      a.chip().fp64.issue != b.chip().fp64.issue && config::issue_costs(a.chip()) == config::issue_costs(b.chip());
  return fmt::format("Found no experiment that separates {} from {} on {}: {}.", a.name(), b.name(), a.chip().name,
                     a.chip() == b.chip() ? "they describe the same chip"
                     : twins              ? "their rules take the same passes for every operation, so no rate can"
                             : "they agree on every probe and on every trial of a multiply or multiply-add");
}

std::vector<std::string> cautions(const Rivals& rivals, const Separation& best) {
  std::vector<std::string> notes;
  if (!best.decisive())
    notes.push_back(
        fmt::format("The rates differ by only {:.0f}%. That is too little for `dp fit`, which allows for "
                    "noise and for the card's clock.",
                    100 * (best.size - 1)));
  for (const Hypothesis& rival : rivals)
    if (best.function ? !rival.of_rounding() : !rival.of_timing())
      notes.push_back(
          fmt::format("{} says nothing about {}, so its prediction is just the chip's, and this experiment "
                      "cannot exclude it.",
                      rival.name(), best.function ? "results" : "rates"));
  return notes;
}

}  // namespace

Report discriminate(const config::Config& chip, const std::string& a, const std::string& b, const std::string& folder) {
  require_doubles(chip);
  const Rivals rivals{Hypothesis(a, chip), Hypothesis(b, chip)};
  if (!folder.empty()) require_writable(folder);
  std::optional<Design> found = best_design(rivals);
  Report report{Record{{"format_version", format_version},
                       {"chip", chip.name},
                       {"a", rivals[0].name()},
                       {"b", rivals[1].name()},
                       {"found", found.has_value()}}};
  if (!found) {
    report.values.add("summary", nothing_found(rivals));
    report.text = paragraph(nothing_found(rivals));
    return report;
  }
  Design& design = *found;
  const Separation& best = design.separation;
  add_commands(design, rivals);
  report.values.add("decisive", best.decisive());
  report.values.add("summary", design.summary);
  report.values.add("instructions", design.instructions);
  for (const auto& [key, value] : design.keys) report.values.add(key, value);
  report.tables = {{"predictions", design.predictions}};
  report.text = paragraph(design.summary);
  add_notes(report, cautions(rivals, best));
  if (folder.empty()) return report;

  save(folder, design, chip, report);
  report.text +=
      fmt::format("\n{}\nIn that folder, these simulate the two, and judge the card:\n  {}\n  {}\n  {}\n",
                  paragraph(fmt::format(
                      "The files are in {}. {} Copy prediction-a.csv to measured.csv, and put the card's figures in "
                      "its last column.",
                      folder, design.instructions)),
                  design.keys.text("commands.a"), design.keys.text("commands.b"), design.keys.text("commands.fit"));
  return report;
}

}  // namespace vliw5::dp
