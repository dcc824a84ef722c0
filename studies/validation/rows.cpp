#include "studies/validation/rows.hpp"

#include <boost/lexical_cast.hpp>
#include <boost/tokenizer.hpp>

#include "support/embedded.hpp"
#include "support/text.hpp"

namespace vliw5 {
std::span<const EmbeddedFile> validation_tables();
}

namespace vliw5::validation {
namespace {

// Without the header.
std::vector<std::vector<std::string>> read_table(std::string_view name) {
  const std::vector<std::string> lines = source_lines(embedded_text(validation_tables(), name));
  std::vector<std::vector<std::string>> table;
  for (size_t i = 1; i < lines.size(); ++i) {
    if (lines[i].empty()) continue;
    const boost::tokenizer<boost::escaped_list_separator<char>> fields(lines[i]);
    table.emplace_back(fields.begin(), fields.end());
  }
  return table;
}

}  // namespace

std::string Row::group() const {
  if (category != "application") return "microbenchmarks";
  return id.starts_with("shoc") ? "opencl_applications" : "il_applications";
}

std::span<const Row> rows() {
  static const std::vector<Row> table = [] {
    std::vector<Row> all;
    for (const std::vector<std::string>& f : read_table("silicon.csv")) {
      all.push_back({f.at(0), f.at(1), f.at(2), f.at(3), f.at(4), f.at(5), f.at(6),
                     boost::lexical_cast<double>(f.at(7)), f.at(8), f.at(9), f.at(10), f.at(11)});
    }
    return all;
  }();
  return table;
}

std::vector<std::string> settings_without(const std::string& experiment) {
  for (const std::vector<std::string>& fields : read_table("left_out.csv")) {
    if (fields.at(0) != experiment) continue;
    const std::vector<std::string_view> settings = split(fields.at(1), " ");
    return {settings.begin(), settings.end()};
  }
  return {};
}

}  // namespace vliw5::validation
