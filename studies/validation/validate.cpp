#include "studies/validation/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "studies/validation/probe.hpp"
#include "studies/validation/rows.hpp"
#include "support/errors.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace vliw5::validation {
namespace {

std::vector<std::string> names_of(const Row& row) {
  return {row.id, row.chip, row.category, row.group(), row.role, to_lower(row.experiment)};
}

// By category, as the report shows them.
std::vector<Row> select(const std::vector<std::string>& selectors) {
  std::vector<std::string> known;
  std::vector<Row> chosen;
  for (const Row& row : rows()) {
    const std::vector<std::string> names = names_of(row);
    const auto matches = [&](const std::string& s) { return std::ranges::count(names, to_lower(s)) > 0; };
    if (selectors.empty() || std::ranges::any_of(selectors, matches)) chosen.push_back(row);
    known.insert(known.end(), names.begin(), names.end());
  }
  for (const std::string& selector : selectors) {
    if (std::ranges::count(known, to_lower(selector)) == 0) {
      throw InputError(fmt::format("no row has the id, chip, category, group, role or experiment '{}'{}", selector,
                                   suggestion(selector, known)));
    }
  }
  std::ranges::stable_sort(chosen, {}, &Row::category);
  return chosen;
}

class Runner {
 public:
  explicit Runner(const Options& options) : options_(options), programs_(options.programs) {
    for (const auto add : {add_copy_probes, add_clpeak_probes, add_shoc_probes, add_sopt_probes, add_pixel_probes,
                           add_il_applications, add_shoc_applications})
      add(probes_);
  }

  // The user's own settings come after `fitted`.
  double simulate(const Row& row, const std::vector<std::string>& fitted, double share_done) {
    const config::Config chip = config::with_settings(config::built_in_chip(row.chip), fitted);
    const config::Config config = config::with_settings(chip, options_.settings);
    for (const Known& known : known_)
      if (known.probe == row.probe && known.config == config) return known.result;

    std::string name;
    uint32_t argument = 0;
    std::istringstream(row.probe) >> name >> argument;
    Bench bench(config, programs_, options_, [&](double /*share*/) {
      if (options_.progress) options_.progress(share_done);
    });
    const double result = in_context(row.id, [&] { return probes_.at(name)(bench, argument); });
    known_.push_back({row.probe, config, result});
    return result;
  }

 private:
  struct Known {
    std::string probe;
    config::Config config;
    double result;
  };

  const Options& options_;
  const Programs programs_;
  Probes probes_;
  std::vector<Known> known_;  // Some experiments were published twice.
};

double rounded(double percent) { return std::round(percent * 100) / 100; }

// Empty if the row counts in no mean.
std::string mean_of(const Row& row) {
  if (row.role == "calibration" || row.role == "test") return row.group();
  if (row.role == "stand-in") return "il_stand_ins";
  return row.role == "quirk" && row.group() == "opencl_applications" ? "opencl_driver_quirks" : "";
}

Record run_row(Runner& runner, const Row& row, double share_done) {
  const double simulated = runner.simulate(row, {}, share_done);
  const double left_out = runner.simulate(row, settings_without(row.experiment), share_done);
  const auto error = [&](double value) { return rounded(100 * (value / row.measured - 1)); };
  return {{"id", row.id},
          {"chip", row.chip},
          {"category", row.category},
          {"counts_in", mean_of(row)},
          {"role", row.role},
          {"what", row.what},
          {"measured", row.measured},
          {"simulated", simulated},
          {"unit", row.unit},
          {"error_percent", error(simulated)},
          {"left_out_error_percent", error(left_out)},
          {"reason", row.reason},
          {"measured_by", row.measured_by},
          {"source", row.source}};
}

Record without_result(const Row& row, const std::string& reason) {
  return {{"id", row.id}, {"what", row.what}, {"reason", reason}, {"source", row.source}};
}

Table means_of(const Table& results) {
  Table means;
  for (const std::string group :
       {"microbenchmarks", "il_applications", "opencl_applications", "il_stand_ins", "opencl_driver_quirks"}) {
    int64_t count = 0;
    double sum = 0, worst = -1;
    std::string worst_row;
    for (const Record& row : results) {
      if (row.text("counts_in") != group) continue;
      const double error = std::abs(row.number("left_out_error_percent"));
      ++count;
      sum += error;
      if (error > worst) worst_row = row.text("id");
      worst = std::max(worst, error);
    }
    if (count == 0) continue;
    means.push_back({{"group", group},
                     {"rows", count},
                     {"mean_error_percent", rounded(sum / static_cast<double>(count))},
                     {"worst_error_percent", worst},
                     {"worst_row", worst_row}});
  }
  return means;
}

std::string reasons(const std::string& title, std::initializer_list<const Table*> tables) {
  std::string lines;
  for (const Table* table : tables) {
    for (const Record& row : *table) {
      if (!row.text("reason").empty()) lines += fmt::format("  {}: {}.\n", row.text("id"), row.text("reason"));
    }
  }
  return lines.empty() ? "" : fmt::format("\n{}:\n{}", title, lines);
}

Table columns(const Table& table, std::initializer_list<const char*> keys) {
  Table result(table.size());
  for (size_t i = 0; i < table.size(); ++i) {
    for (const char* key : keys) result[i].add(key, table[i].at(key));
  }
  return result;
}

}  // namespace

Report validate(const Options& options) {
  if (options.scale < 1 || options.scale > largest_scale)
    throw InputError(fmt::format("the scale must be from 1 to {}", largest_scale));
  const std::vector<Row> chosen = select(options.rows);
  Runner runner(options);
  Report report;
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Row& row = chosen[i];
    if (row.role == "omitted") {
      report.omitted.push_back(without_result(row, row.reason));
      continue;
    }
    try {
      report.rows.push_back(run_row(runner, row, static_cast<double>(i) / static_cast<double>(chosen.size())));
    } catch (const MissingProgram& missing) {
      report.not_run.push_back(without_result(row, missing.what()));
    }
  }
  report.means = means_of(report.rows);
  return report;
}

std::string Report::text() const {
  const Table shown = columns(rows, {"category", "id", "role", "what", "measured", "simulated", "unit", "error_percent",
                                     "left_out_error_percent"});
  return table_text(shown) + reasons("Apart from the means", {&rows, &omitted}) + reasons("Not run", {&not_run}) +
         "\n" + table_text(means) + "\nIn the means, each experiment is predicted by a fit that left it out.\n";
}

std::string Report::json() const {
  Record by_group;
  for (const Record& mean : means) {
    for (const auto& [key, value] : mean)
      if (key != "group") by_group.add(fmt::format("means.{}.{}", mean.text("group"), key), value);
  }
  return to_json({{"rows", rows}, {"omitted", omitted}, {"not_run", not_run}}, by_group);
}

}  // namespace vliw5::validation
