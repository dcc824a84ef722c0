#include "studies/dp/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <optional>

#include "support/parse_whole.hpp"
#include "support/text.hpp"

namespace vliw5::dp {
namespace {

using Cells = std::vector<std::string>;

// source_lines() would turn a tab into a space, so it goes by this stand-in.
constexpr char tab = '\x1F';

Cells cells_of(std::string line, char separator) {
  if (separator != tab) std::ranges::replace(line, tab, ' ');
  const boost::tokenizer tokens(line, boost::escaped_list_separator<char>("", std::string(1, separator), "\""));
  Cells cells;
  for (const std::string& token : tokens) cells.emplace_back(trim(token));
  return cells;
}

// A quoted cell may hold line breaks, so one row can take several lines.
bool ends_inside_quotes(std::string_view row, char separator) {
  bool quoted = false;
  for (size_t i = 0; i < row.size(); ++i)
    if (row[i] == '"' && (quoted || i == 0 || row[i - 1] == separator || row[i - 1] == '"')) quoted = !quoted;
  return quoted;
}

// A spreadsheet writes the user's own decimal mark, and perhaps groups the thousands with the other one.
double parse_positive(std::string_view column, const std::string& cell, char separator) {
  std::string digits = cell;
  std::erase_if(digits, [](char c) { return c == ' ' || c == '\''; });
  if (digits.starts_with('+')) digits.erase(0, 1);
  const size_t mark = digits.find_last_of(",.");
  if (mark != std::string::npos) {
    const char decimal = digits[mark];
    const bool grouped = std::erase(digits, decimal == ',' ? '.' : ',') > 0;
    // No chip reaches 10,000 GFLOPS. Semicolons go with a decimal comma, and other separators with a point.
    const bool could_group = mark == 1 && digits.size() == mark + 4 && digits[0] != '0';
    if (!grouped && could_group && decimal != (separator == ';' ? ',' : '.'))
      throw InputError(fmt::format("'{}' could be a fraction or thousands; write it with two decimals", cell));
    std::ranges::replace(digits, ',', '.');
  }
  const double number = parse_whole<double>(digits).value_or(0);
  if (!std::isnormal(number) || number < 0)
    throw InputError(fmt::format("{} must be a number above 0, not '{}'", column, cell));
  return number;
}

// Without its 0x a number must be whole, as a spreadsheet may have dropped zeros or taken an E for an exponent.
uint64_t parse_bits(std::string_view column, const std::string& cell) {
  constexpr size_t all_digits = 16;
  const bool prefixed = to_lower(cell).starts_with("0x");
  const auto bits = parse_whole<uint64_t>(std::string_view(cell).substr(prefixed ? 2 : 0), 16);
  if (!bits || !(prefixed || cell.size() == all_digits || cell == "0"))
    throw InputError(fmt::format("{} must be a double's 64 bits in hexadecimal, such as 0x3FF0000000000000, not '{}'",
                                 column, cell));
  return *bits;
}

const Function& parse_op(const std::string& cell) {
  const std::pair<const Function*, std::string_view> spellings[] = {
      {&functions::add, "add dadd add_64"},
      {&functions::mul, "mul multiply dmul mul_64"},
      {&functions::muladd, "muladd multiply-add mad fma dmad muladd_64 fma_64"}};
  for (const auto& [function, names] : spellings)
    if (std::ranges::count(split(names, " "), to_lower(cell)) > 0) return *function;
  throw InputError(fmt::format("op must be add, mul or muladd, not '{}'{}", cell,
                               suggestion(to_lower(cell), Cells{"add", "mul", "muladd"})));
}

class Header {
 public:
  // If the line is one, with any of the usual separators.
  static std::optional<Header> find(const std::string& line) {
    for (const char separator : {',', ';', tab, '|'}) {
      const Header header(cells_of(to_lower(line), separator), separator);
      if (header.has_rates() || header.has_results() || header.has_measures()) return header;
    }
    return std::nullopt;
  }

  char separator() const { return separator_; }

  void read(const Cells& cells, Measured& row) const {
    if (cells.size() > names_.size() &&
        !std::ranges::all_of(std::span(cells).subspan(names_.size()), &std::string::empty))
      throw InputError(fmt::format("this row has {} cells, and the header has {}", cells.size(), names_.size()));
    const auto cell = [&](std::string_view name) {
      if (std::ranges::count(names_, name) > 1) throw InputError(fmt::format("the header has two columns '{}'", name));
      const size_t column = std::ranges::find(names_, name) - names_.begin();
      return column < cells.size() ? cells[column] : "";
    };
    const auto filled = [&](std::string_view name) {
      if (cell(name).empty()) throw InputError(fmt::format("this row has nothing in the column '{}'", name));
      return cell(name);
    };
    if (has("chip")) row.chip = filled("chip");
    if (has_measures() && !has_rates() && !has_results()) {
      row.measure = to_lower(filled("measure"));
      row.value = parse_positive("value", filled("value"), separator_);
      return;
    }
    if (has_rates() && (!has_results() || cell("op").empty())) {
      row.probe = &find_probe(filled("probe"));
      row.gflops = parse_positive("gflops", filled("gflops"), separator_);
      return;
    }
    row.function = &parse_op(filled("op"));
    row.operands = {parse_bits("a", filled("a")), parse_bits("b", filled("b")),
                    row.function == &functions::muladd ? parse_bits("c", filled("c")) : 0};
    row.result = parse_bits("result", filled("result"));
  }

 private:
  Header(Cells names, char separator) : names_(std::move(names)), separator_(separator) {}

  bool has(std::string_view name) const { return std::ranges::count(names_, name) > 0; }
  bool has_rates() const { return has("probe") && has("gflops"); }
  bool has_measures() const { return has("measure") && has("value"); }
  bool has_results() const { return has("op") && has("a") && has("b") && has("result"); }

  Cells names_;
  char separator_;
};

}  // namespace

std::vector<Measured> read_measurements(std::string_view text, const std::string& file) {
  constexpr size_t longest_row = 10'000;
  const std::vector<std::string> lines =
      source_lines(boost::replace_all_copy(std::string(text), "\t", std::string(1, tab)), file);
  std::optional<Header> header;
  std::vector<Measured> rows;
  for (size_t index = 0; index < lines.size(); ++index) {
    std::string line = lines[index];
    Measured row{.where = {file, static_cast<int>(index + 1)}};
    while (header && line.size() <= longest_row && ends_inside_quotes(line, header->separator())) {
      if (++index == lines.size()) throw InputError(row.where, "a quote is never closed");
      line += ' ' + lines[index];
    }
    if (line.size() > longest_row)
      throw InputError(row.where, fmt::format("a row may have {} characters", longest_row));
    // Titles come before the header, and a second table may follow the first.
    if (const auto found = Header::find(line)) {
      header = found;
      continue;
    }
    if (!header || trim(line).starts_with('#')) continue;
    const Cells cells = cells_of(line, header->separator());
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (rows.size() == most_measurements)
      throw InputError(row.where, fmt::format("a file may have {} rows", most_measurements));
    try {
      header->read(cells, row);
    } catch (const InputError& error) {
      throw InputError(row.where, error.what());
    }
    rows.push_back(std::move(row));
  }
  if (!header)
    throw InputError(fmt::format("{}: no line is a header; expected UTF-8 text with the columns {} or {}", file,
                                 rate_columns, result_columns));
  if (rows.empty()) throw InputError(file + ": there is a header, but no measurement");
  return rows;
}

}  // namespace vliw5::dp
