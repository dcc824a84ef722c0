// The summary of a whole program: a row for each kernel, then the transfers and the total.
#include <fmt/format.h>

#include <algorithm>

#include "sim/report/chip_label.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/totals.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::report {
namespace {

using Cells = std::vector<std::string>;

// The first and the last column are text, and the rest are figures.
std::string aligned(const std::vector<Cells>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Cells& row : rows)
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const bool is_text = i == 0 || i + 1 == widths.size();
      line += is_text ? fmt::format("{:<{}}  ", row[i], widths[i]) : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string grouped(double count) { return fmt::format("{}", fmt::group_digits(static_cast<uint64_t>(count))); }

std::string byte_count(double bytes) {
  if (bytes < 1e6) return grouped(bytes) + " bytes";
  return bytes < 1e9 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.2f} GB", bytes / 1e9);
}

// A tilde marks a time that is an estimate, or includes one.
std::string time_cell(double seconds, const Record& keys) {
  const bool is_estimate = keys.find("sampling.share") && keys.number("sampling.share") < 1;
  return (is_estimate ? "~" : "") + duration(seconds);
}

Cells kernel_row(const std::string& label, const Record& kernel, const Record& whole) {
  const std::string launches = grouped(kernel.number("launches"));
  const std::string mark = kernel.find("fault") ? "FAULTED" : "";
  const auto share = [&](const char* key) { return percent(ratio(kernel.number(key), whole.number(key))); };
  if (!whole.find("cycles"))
    return {label,
            launches,
            grouped(kernel.number("alu.bundles")),
            share("alu.bundles"),
            percent(kernel.number("alu.packing")),
            mark};
  return {label,
          launches,
          time_cell(kernel.number("seconds"), kernel),
          share("cycles"),
          fmt::format("{:.1f}", kernel.number("gflops.sp") + kernel.number("gflops.dp")),
          percent(kernel.number("alu.utilization")),
          kernel.text("bottleneck") + (mark.empty() ? "" : ", " + mark)};
}

void add_transfer_rows(std::vector<Cells>& rows, const Record& keys) {
  constexpr std::array labels = {"To the device", "To the host", "Copies", "Fills"};
  for (size_t kind = 0; kind < transfer_names.size(); ++kind) {
    const Record transfers = keys.under(fmt::format("transfers.{}", transfer_names[kind]));
    if (transfers.empty() || transfers.number("count") == 0) continue;
    const std::string time = transfers.find("seconds") ? duration(transfers.number("seconds")) : "";
    Cells& row = rows.emplace_back(Cells{labels[kind], grouped(transfers.number("count")), time});
    row.resize(rows.front().size());
    row.back() = byte_count(transfers.number("bytes"));
  }
}

void add_total_rows(std::vector<Cells>& rows, const Totals& totals, const Record& keys) {
  const Measurement& whole = totals.whole();
  const double overhead = keys.number("launches") * whole.config.launch.overhead_us / 1e6;
  if (whole.launches > 0) rows.push_back({"Starting launches", grouped(keys.number("launches")), duration(overhead)});
  const double seconds = totals.program ? keys.number("program.seconds") : keys.number("seconds") + overhead;
  rows.push_back({"Total", "", time_cell(seconds, keys)});
  if (!totals.program || totals.program->cards.size() == 1) return;
  for (size_t index = 0; const ProgramRun::Card& card : totals.program->cards)
    rows.push_back({fmt::format("  on device {}", index++), grouped(static_cast<double>(card.launches)),
                    time_cell(static_cast<double>(card.busy_nanoseconds) / 1e9, keys)});
}

}  // namespace

std::string totals_text(const Totals& totals, const Record& keys) {
  const Measurement& whole = totals.whole();
  const std::string subject = totals.program ? totals.program->command.front() + ": " : "";
  const std::string title =
      fmt::format("{}{} {} of {} on {}{}\n", subject, fmt::group_digits(whole.launches),
                  whole.launches == 1 ? "launch" : "launches", counted(totals.kernels().size(), "kernel"),
                  chip_label(whole.config), whole.counters ? "" : ", without timing");
  std::vector<Cells> rows = {whole.counters
                                 ? Cells{"Kernel", "Launches", "Time", "Share", "GFLOPS", "Utilisation", "Bottleneck"}
                                 : Cells{"Kernel", "Launches", "Bundles", "Share", "Packing", ""}};
  const std::vector<std::string> labels = kernel_labels(totals);
  for (const size_t place : totals.ranking())
    rows.push_back(kernel_row(labels[place], totals.kernels()[place].stats(), keys));
  if (totals.kernels().size() > 1) rows.push_back(kernel_row("All kernels", keys, keys));
  if (whole.launches > 0) rows.emplace_back();
  add_transfer_rows(rows, keys);
  if (rows.size() == 1) return title;
  if (whole.counters) add_total_rows(rows, totals, keys);
  const std::string sampling = whole.sampling ? '\n' + whole.sampling->text() + '\n' : "";
  return title + '\n' + aligned(rows) + sampling;
}

}  // namespace vliw5::report
