#include "analysis/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/config/parameters.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/totals.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace vliw5::analysis {
namespace {

bool is_number(const Value* value) {
  return value && (std::holds_alternative<int64_t>(*value) || std::holds_alternative<double>(*value));
}

// A tool that rewrites the JSON may turn 775.0 into 775.
bool same(const Record& a, const Record& b, const std::string& key) {
  const Value *left = a.find(key), *right = b.find(key);
  if (!left || !right) return false;
  if (left->index() != right->index() && is_number(left) && is_number(right)) return a.number(key) == b.number(key);
  return *left == *right;
}

bool describes_the_run(std::string_view key) {
  return !key.starts_with("host.") && !key.starts_with("what_if") && !key.starts_with("sensitivity") &&
         key != "kernels" && key != "devices";
}

std::vector<std::string> differing_keys(const Record& a, const Record& b) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : a)
    if (describes_the_run(key) && !same(a, b, key)) keys.push_back(key);
  for (const auto& [key, value] : b)
    if (describes_the_run(key) && !a.find(key)) keys.push_back(key);
  return keys;
}

std::string change_text(const Record& row) { return fmt::format("{:+.1f}%", 100 * (row.number("ratio") - 1)); }

// Numbers get more digits when the usual six would hide the difference.
std::string section_text(std::string_view title, const Table& rows) {
  if (rows.empty()) return fmt::format("{}: the same\n", title);
  Table table;
  for (const Record& row : rows) {
    const bool close = row.find("a") && row.find("b") && row.text("a") == row.text("b") && is_number(row.find("a"));
    Record& line = table.emplace_back();
    line.add(std::string(title), "  " + row.text("key"));
    for (const char* side : {"a", "b"})
      line.add(side, !row.find(side) ? "-" : close ? config::to_text(row.at(side)) : row.text(side));
    if (row.find("ratio")) line.add("change", change_text(row));
  }
  return table_text(table);
}

// Kernels pair up by name, and those of one name by their order.
Table kernel_rows(const Record& a, const Record& b) {
  Table rows;
  std::map<std::string, size_t> places;
  for (const auto& [side, program] : {std::pair{"a", &a}, {"b", &b}}) {
    const Table kernels = report::kernel_results(*program);
    std::vector<std::string> names;
    for (const Record& kernel : kernels) names.push_back(kernel.text("kernel.name"));
    for (size_t index = 0; const std::string& name : report::distinct_names(std::move(names))) {
      const auto [place, is_new] = places.try_emplace(name, rows.size());
      if (is_new) rows.push_back({{"name", name}});
      for (const char* key : {"launches", "alu.bundles", "seconds", "bottleneck"})
        if (const Value* value = kernels[index].find(key))
          rows[place->second].add(fmt::format("{}.{}", side, key), *value);
      ++index;
    }
  }
  for (Record& row : rows)
    if (row.find("a.seconds") && row.find("b.seconds") && row.number("a.seconds") > 0)
      row.add("ratio", row.number("b.seconds") / row.number("a.seconds"));
  return rows;
}

std::string kernels_text(const Table& rows) {
  Table table;
  for (const Record& row : rows) {
    Record& line = table.emplace_back(Record{{"Kernels", "  " + row.text("name")}});
    for (const std::string side : {"a", "b"}) {
      const Record own = row.under(side);
      if (own.empty()) {
        line.add(side, "-");
        continue;
      }
      const std::string cost = own.find("seconds")
                                   ? report::duration(own.number("seconds")) + ", " + own.text("bottleneck")
                                   : own.text("alu.bundles") + " bundles";
      line.add(side, fmt::format("{} in {}", own.text("launches"), cost));
    }
    if (row.find("ratio")) line.add("change", change_text(row));
  }
  return table_text(table);
}

std::string estimate_note(std::string_view side, const Record& result) {
  if (!result.find("sampling.share") || result.number("sampling.share") == 1) return {};
  return fmt::format("The timing of {} is an estimate, {}.\n", side, report::margin(result.number("sampling.error")));
}

}  // namespace

Record read_result(const std::string& path) {
  Record record = parse_json(read_file(path), path);
  in_context(path, [&] { report::check_result(record); });
  return record;
}

Document compare(const Record& a, const Record& b) {
  Table settings, provenance, counters;
  for (const std::string& key : differing_keys(a, b)) {
    const bool tells_origin = key.starts_with("provenance.") || key == "program.command";
    Table& table = key.starts_with("config.") ? settings : tells_origin ? provenance : counters;
    Record& row = table.emplace_back();
    row.add("key", &table == &counters ? key : key.substr(key.find('.') + 1));
    if (a.find(key)) row.add("a", a.at(key));
    if (b.find(key)) row.add("b", b.at(key));
    if (&table == &counters && is_number(a.find(key)) && is_number(b.find(key)) && a.number(key) != 0)
      row.add("ratio", b.number(key) / a.number(key));
  }
  Document document{.tables = {{"settings", settings}, {"provenance", provenance}, {"counters", counters}},
                    .text = section_text("Settings", settings) + '\n' + section_text("Provenance", provenance) + '\n' +
                            section_text("Counters", counters)};
  if (const Table kernels = kernel_rows(a, b); !kernels.empty()) {
    document.tables.emplace_back("kernels", kernels);
    document.text += '\n' + kernels_text(kernels);
  }
  if (const std::string notes = estimate_note("a", a) + estimate_note("b", b); !notes.empty())
    document.text += '\n' + notes;
  return document;
}

}  // namespace vliw5::analysis
