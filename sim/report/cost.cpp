#include "sim/report/cost.hpp"

#include <fmt/core.h>

#include "sim/report/chip_label.hpp"
#include "sim/report/measurement.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::report {

Record area_record(const config::Config& chip) { return Measurement{.config = chip}.stats().under("area"); }

std::string area_text(const config::Config& chip) {
  const Record area = area_record(chip);
  std::string text = fmt::format("{} at {:g} nm\n\n{:<16}{:>8}{:>8}{:>21}\n", chip_label(chip), chip.cost.process_nm,
                                 "part", "mm2", "share", "million transistors");
  const auto add_row = [&](const std::string& name, double mm2, double transistors) {
    const double share = ratio(mm2, area.number("mm2"));
    text += fmt::format("{:<16}{:>8.1f}{:>7.1f}%{:>21.1f}\n", name, mm2, 100 * share, transistors / 1e6);
  };
  for (const auto& [name, value] : area.under("parts"))
    add_row(name, area.number("parts." + name), area.number("transistor_parts." + name));
  add_row("total", area.number("mm2"), area.number("transistors"));
  return text;
}

}  // namespace vliw5::report
