#include "sim/sensitivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "support/text.hpp"

namespace vliw5::sensitivity {
namespace {

using config::Config;
using config::Parameter;

// One value of one parameter, on one contender or on both.
struct Trial {
  config::Setting setting;
  std::vector<size_t> sides;
  double score = 0;  // The figure, or the ratio of the two.
};

// The ends that differ from the chip's own value.
std::vector<Value> other_values(const Config& chip, const Parameter& parameter) {
  if (!config::missing_for(chip, parameter).empty()) return {};
  std::vector<Value> values = config::origin(chip, parameter).plausible;
  std::erase(values, parameter.get(chip));
  return values;
}

bool share_assumption(const Config& first, const Config& second, const Parameter& parameter) {
  return first.isa.generation == second.isa.generation && parameter.get(first) == parameter.get(second) &&
         other_values(first, parameter) == other_values(second, parameter);
}

double figure_of(const report::Measurement& result, const std::string& key) {
  if (!result.counters) throw InputError("a functional run has no timing whose sensitivity could be measured");
  const Record stats = result.stats();
  if (stats.find(key)) return stats.number(key);
  std::vector<std::string> keys;
  for (const auto& entry : stats) keys.push_back(entry.first);
  throw InputError(fmt::format("the result has no key '{}'{}", key, suggestion(key, keys)));
}

// A contender that runs once on each chip. The coefficients of cost change no counter, so they need no run.
class Runs {
 public:
  explicit Runs(const Contender& contender) : chip(contender.chip), target_(contender.target) {}

  double figure(const Config& variant, const std::string& key) {
    Config timed = variant;
    timed.cost = chip.cost;
    auto known = std::ranges::find(done_, timed, &report::Measurement::config);
    if (known == done_.end()) {
      known = done_.insert(known, rerun(target_, timed));
      known->config = timed;
    }
    report::Measurement run = *known;
    run.config = variant;
    return figure_of(run, key);
  }

  // The widest interval of any run that was sampled.
  double error() const { return std::ranges::max(done_, {}, &report::Measurement::error).error(); }

  const Config& chip;

 private:
  const Rerun& target_;
  std::vector<report::Measurement> done_;
};

class Study {
 public:
  Study(std::span<Runs> contenders, Options options) : contenders_(contenders), options_(std::move(options)) {
    for (Runs& contender : contenders_) {
      nominal_figures_.push_back(contender.figure(contender.chip, options_.key));
      if (nominal_figures_.back() == 0)
        throw InputError(fmt::format("{} is 0 on {}, so it has no relative spread", options_.key, contender.chip.name));
    }
    nominal_ = score(nominal_figures_);
  }

  Report run() {
    const std::vector<Trial> planned = plan();
    for (size_t done = 0; done < planned.size(); ++done) {
      if (options_.progress) options_.progress(static_cast<double>(done) / static_cast<double>(planned.size()));
      if (const std::optional<double> result = attempt(std::span(&planned[done], 1)))
        trials_.emplace_back(planned[done]).score = *result;
    }
    std::stable_sort(trials_.begin(), trials_.end(), [&](const Trial& a, const Trial& b) {
      return std::abs(change(a.score)) > std::abs(change(b.score));
    });
    for (const Trial& trial : trials_) report_.trials.push_back(row(trial));
    add_figures();
    return std::move(report_);
  }

 private:
  bool compares() const { return contenders_.size() > 1; }
  double score(const std::vector<double>& figures) const { return compares() ? figures[0] / figures[1] : figures[0]; }
  double change(double result) const { return result / nominal_ - 1; }
  bool keeps_order(double ratio) const { return (ratio - 1) * (nominal_ - 1) > 0; }

  std::vector<Trial> plan() const {
    std::vector<Trial> planned;
    for (const Parameter* row : config::parameters(contenders_[0].chip)) {
      const Parameter& parameter = *row;
      const auto add = [&](const std::vector<size_t>& sides) {
        for (const Value& value : other_values(contenders_[sides[0]].chip, parameter))
          planned.push_back({{&parameter, value}, sides});
      };
      if (compares() && share_assumption(contenders_[0].chip, contenders_[1].chip, parameter))
        add({0, 1});
      else
        for (size_t side = 0; side < contenders_.size(); ++side) add({side});
    }
    return planned;
  }

  // One setting may leave another without effect, as another scheduler does the first one's limits.
  Config chip_with(size_t side, std::span<const Trial> together) const {
    Config chip = contenders_[side].chip;
    for (const Trial& trial : together)
      if (std::count(trial.sides.begin(), trial.sides.end(), side) > 0 &&
          config::missing_for(chip, *trial.setting.parameter).empty())
        chip = config::with_settings(chip, std::span(&trial.setting, 1));
    return chip;
  }

  std::optional<double> attempt(std::span<const Trial> together) {
    const auto skip = [&](const Error& error) {
      const std::string_view reason = error.what();
      Record& skipped = report_.skipped.emplace_back();
      skipped.add("settings", fmt::format("{}", fmt::join(labels(together), ", ")));
      skipped.add("reason", std::string(reason.substr(0, reason.find('\n'))));
      return std::nullopt;
    };
    std::vector<double> figures = nominal_figures_;
    try {
      for (size_t side = 0; side < contenders_.size(); ++side)
        if (const Config chip = chip_with(side, together); chip != contenders_[side].chip)
          figures[side] = contenders_[side].figure(chip, options_.key);
    } catch (const InputError& error) {
      return skip(error);
    } catch (const ProgramFault& error) {
      return skip(error);
    }
    return score(figures);
  }

  static std::string whose(const Trial& trial) {
    return trial.sides.size() > 1 ? "both" : trial.sides[0] == 0 ? "first" : "second";
  }

  std::vector<std::string> labels(std::span<const Trial> together) const {
    std::vector<std::string> all;
    for (const Trial& trial : together)
      all.push_back(fmt::format("{}={}{}", trial.setting.parameter->key, config::to_text(trial.setting.value),
                                compares() ? " on " + whose(trial) : ""));
    return all;
  }

  Record row(const Trial& trial) const {
    const Parameter& parameter = *trial.setting.parameter;
    const Config& chip = contenders_[trial.sides[0]].chip;
    Record record;
    record.add("parameter", parameter.key);
    if (compares()) record.add("on", whose(trial));
    record.add("basis", std::string(config::name(config::origin(chip, parameter).basis)));
    record.add("nominal", config::to_text(parameter.get(chip)));
    record.add("tried", config::to_text(trial.setting.value));
    record.add(compares() ? "ratio" : "figure", trial.score);
    record.add("change", change(trial.score));
    if (compares()) record.add("keeps_order", keeps_order(trial.score));
    return record;
  }

  // Of each parameter, the value that moves the score furthest in this direction, if any does.
  std::vector<Trial> pushing(double direction) const {
    std::vector<Trial> chosen;
    std::set<std::pair<const Parameter*, size_t>> seen;
    for (const Trial& trial : trials_)
      if ((trial.score - nominal_) * direction > 0 && seen.emplace(trial.setting.parameter, trial.sides[0]).second)
        chosen.push_back(trial);
    return chosen;
  }

  // Effects need not add up, so the furthest is the further of the two.
  double add_end(const std::string& name, double direction) {
    const std::vector<Trial> chosen = pushing(direction);
    const double single = chosen.empty() ? nominal_ : chosen[0].score;
    const std::optional<double> together = chosen.size() > 1 ? attempt(chosen) : single;
    const double furthest = together && (*together - single) * direction > 0 ? *together : single;
    report_.figures.add("single." + name, single);
    report_.figures.add("together." + name, furthest);
    return furthest;
  }

  void add_figures() {
    Record& figures = report_.figures;
    figures.add("key", options_.key);
    figures.add("nominal", nominal_);
    const double least = add_end("least", -1), most = add_end("most", 1);
    const double sampling_error = std::ranges::max_element(contenders_, {}, &Runs::error)->error();
    if (sampling_error > 0) figures.add("sampling_error", sampling_error);
    if (!compares()) return;
    figures.add("first", nominal_figures_[0]);
    figures.add("second", nominal_figures_[1]);
    figures.add("survives", keeps_order(least) && keeps_order(most));
  }

  std::span<Runs> contenders_;
  Options options_;
  std::vector<double> nominal_figures_;
  double nominal_ = 0;
  std::vector<Trial> trials_;
  Report report_;
};

void add_cost(Report& report, std::span<Runs> runs, const std::string& name, const std::string& key) {
  if (runs[0].figure(runs[0].chip, key) == 0) return;
  const Report cost = Study(runs, {.key = key}).run();
  report.figures.add_all(name, cost.figures);
  if (!cost.trials.empty()) report.figures.add(name + ".largest_cause", cost.trials[0].at("parameter"));
}

}  // namespace

Report spread(const Rerun& target, const Config& chip, const Options& options) {
  const Contender contender{target, chip};
  std::array runs{Runs(contender)};
  Report report = Study(runs, options).run();
  add_cost(report, runs, "area", "area.mm2");
  add_cost(report, runs, "energy", "energy.joules");
  return report;
}

Report ranking(const Contender& first, const Contender& second, const Options& options) {
  std::array runs{Runs(first), Runs(second)};
  return Study(runs, options).run();
}

}  // namespace vliw5::sensitivity
