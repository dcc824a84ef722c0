#include "analysis/page/page.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "analysis/page/code_tables.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "sim/report/chip_label.hpp"
#include "sim/report/keys.hpp"
#include "support/embedded.hpp"
#include "support/json.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> page_files();
}

namespace vliw5::analysis {
namespace {

std::string_view asset(std::string_view name) { return embedded_text(page_files(), name); }

// JSON has '<' only within strings, where its escape means the same and cannot end the script element.
std::string script_text(const Record& record) { return boost::replace_all_copy(to_json(record, true), "<", "\\u003c"); }

Table settings(const config::Config& chip) {
  Table table;
  for (const config::Parameter* parameter : config::parameters(chip)) {
    if (!config::missing_for(chip, *parameter).empty()) continue;
    const config::Origin& origin = config::origin(chip, *parameter);
    Record& row = table.emplace_back();
    row.add("key", parameter->key);
    row.add("value", parameter->get(chip));
    row.add("unit", std::string(parameter->unit));
    row.add("basis", std::string(config::name(origin.basis)));
    row.add("source", origin.source);
    row.add("meaning", std::string(parameter->help));
  }
  return table;
}

void write_data(OutputFile& file, const PageData& data) {
  file.write(fmt::format(R"(<script type="application/json" id="{}">{{"stats":{})", data.id, script_text(data.stats)));
  for (const auto& [name, table] : data.tables) {
    std::vector<std::string> rows;
    for (const Record& row : table) rows.push_back(script_text(row));
    file.write(fmt::format(R"(,"{}":[{}])", name, fmt::join(rows, ",")));
  }
  file.write("}</script>\n");
}

class Page : public Profile {
 public:
  using Profile::Profile;

  void finish(const Result& result, const Table& gains) override {
    PageData data{"data", result.stats(), run_tables(*this, gains)};
    for (auto& table : chip_tables(chip())) data.tables.push_back(std::move(table));
    write_page(file(), {&data, 1});
  }
};

}  // namespace

PageTables run_tables(const Profile& profile, const Table& gains) {
  CodeTables code = code_tables(profile.kernels());
  return {{"kernels", std::move(code.kernels)},
          {"instructions", std::move(code.instructions)},
          {"rows", std::move(code.rows)},
          {"lines", std::move(code.lines)},
          {"activity", profile.activity()},
          {"channels", profile.channels()},
          {"banks", profile.banks()},
          {"lds", profile.lds_accesses()},
          {"what_if", gains}};
}

PageTables chip_tables(const config::Config& chip) {
  return {{"settings", settings(chip)},
          {"keys", report::key_table()},
          {"chip", Table{Record{{"label", report::chip_label(chip)}}}}};
}

void write_page(OutputFile& file, std::span<const PageData> parts) {
  file.write(asset("head.html"));
  file.write(fmt::format("<style>\n{}</style>\n", asset("page.css")));
  for (const PageData& data : parts) write_data(file, data);
  for (const std::string_view script :
       {"elements.js", "charts.js", "listing.js", "memory.js", "cost.js", "program.js", "page.js"})
    file.write(fmt::format("<script>\n{}</script>\n", asset(script)));
}

std::unique_ptr<View> make_page(std::string path, const config::Config& chip) {
  return std::make_unique<Page>(std::move(path), chip);
}

}  // namespace vliw5::analysis
