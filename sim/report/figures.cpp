#include "sim/report/figures.hpp"

#include <fmt/format.h>

#include <cmath>

namespace vliw5::report {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string margin(double error) { return "+/- " + percent(std::ceil(1000 * error) / 1000); }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

}  // namespace vliw5::report
