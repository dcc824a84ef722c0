#include <fmt/core.h>

#include <cmath>

#include "sim/report/figures.hpp"
#include "sim/sensitivity.hpp"

namespace vliw5::sensitivity {
namespace {

std::string percent(double change) { return fmt::format("{:+.1f}%", 100 * change); }

std::string range_text(const Record& figures, const std::string& label, const std::string& prefix) {
  const double nominal = figures.number("nominal");
  const double least = figures.number(prefix + ".least"), most = figures.number(prefix + ".most");
  return fmt::format("  {:<26}{:.4g} to {:.4g} ({} to {})\n", label, least, most, percent(least / nominal - 1),
                     percent(most / nominal - 1));
}

std::string key_text(const Record& figures) {
  const std::string key = figures.text("key");
  return key.starts_with("energy.") || key.starts_with("power.") ? key + " (unvalidated)" : key;
}

std::string ranges_text(const Record& figures) {
  return range_text(figures, "One at a time", "single") + range_text(figures, "All at their ends at once", "together");
}

std::string cost_text(const Record& figures) {
  if (!figures.find("largest_cause")) return {};
  return fmt::format("\n{} = {:.4g} rests most on {}\n", key_text(figures), figures.number("nominal"),
                     figures.text("largest_cause")) +
         ranges_text(figures);
}

std::string heading(const Record& figures) {
  const std::string key = key_text(figures);
  const double nominal = figures.number("nominal");
  if (!figures.find("survives"))
    return fmt::format("Sensitivity of {} = {:.4g} to the assumed and fitted parameters\n", key, nominal);
  const char* verdict = std::get<bool>(figures.at("survives")) ? "The ranking survives"
                        : nominal == 1                         ? "There is no ranking"
                                                               : "The ranking does not survive";
  return fmt::format("{}: in {}, first / second = {:.4g}\n", verdict, key, nominal);
}

std::string causes(const Table& trials) {
  constexpr double least_shown = 0.01;
  Table shown;
  for (const Record& trial : trials) {
    const bool flips = trial.find("keeps_order") && !std::get<bool>(trial.at("keeps_order"));
    if (std::abs(trial.number("change")) < least_shown && !(flips && trial.number("change") != 0)) continue;
    Record& row = shown.emplace_back();
    for (const auto& [key, value] : trial) row.add(key, key == "change" ? percent(trial.number(key)) : value);
  }
  return (shown.empty() ? "" : table_text(shown)) +
         fmt::format("{} of the {} values tried change it by less than 1%.\n", trials.size() - shown.size(),
                     trials.size());
}

}  // namespace

std::string Report::text() const {
  std::string lines = heading(figures) + ranges_text(figures) + '\n' + causes(trials);
  for (const Record& row : skipped) lines += fmt::format("Skipped {}: {}\n", row.text("settings"), row.text("reason"));
  if (figures.find("sampling_error"))
    lines += fmt::format("The runs are estimates, each within {}.\n", report::margin(figures.number("sampling_error")));
  return lines + cost_text(figures.under("area")) + cost_text(figures.under("energy"));
}

}  // namespace vliw5::sensitivity
