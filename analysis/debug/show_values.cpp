#include "analysis/debug/show_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/debug/expression.hpp"
#include "analysis/debug/names.hpp"
#include "analysis/window.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

constexpr size_t values_a_line = 8;

// A form's name and numbers, in any order.
struct Choices {
  std::optional<Form> form;
  std::vector<std::string> numbers;
  bool all = false;

  explicit Choices(Words words) {
    for (const std::string& written : words) {
      const std::string word = to_lower(written);
      if (word == "as" || word == "lane" || word == "lanes") continue;
      const auto named = std::ranges::find(form_names(), word == "integer" ? "int" : word);
      if (named != form_names().end())
        form = static_cast<Form>(named - form_names().begin());
      else if (word == "all")
        all = true;
      else if (word[0] >= '0' && word[0] <= '9')
        numbers.push_back(word);
      else
        throw InputError(fmt::format("'{}' is neither a number nor one of {}{}", written, fmt::join(form_names(), ", "),
                                     suggestion(word, form_names())));
    }
  }

  uint64_t number(size_t index, const char* what, uint64_t least, uint64_t most, uint64_t otherwise) const {
    if (index >= numbers.size()) return otherwise;
    return in_context(what, [&] { return parse_count(numbers[index], least, most); });
  }
};

std::string cell_text(const Cell& cell, const Object& object) {
  try {
    return cell.text(object);
  } catch (const NoValue& missing) {
    return missing.reason;
  }
}

// One thread's numbers, each under its whole name.
Record values_of(const Scope& scope, const Expression& expression, std::optional<Form> form, int lane) {
  Record values;
  try {
    const Object object = expression(scope, lane);
    for (const Cell& cell : cells_of(object, form)) values.add(object.name + cell.label, cell_text(cell, object));
  } catch (const NoValue& missing) {
    values.add(expression.text(), missing.reason);
  }
  return values;
}

// What follows the name that they share: "xy" of "r1.xy". A lone number of a variable is "value".
std::string key_of(const std::string& title, bool is_alone) {
  const size_t dot = title.rfind('.');
  const bool is_channel =
      dot != title.npos && !title.ends_with('.') && title.find_first_not_of("xyzwt", dot + 1) == title.npos;
  if (is_channel && title.find_first_of(" +-*/%<>=&|^") == title.npos && (is_alone || title[dot - 1] != ']'))
    return title.substr(dot + 1);
  if (is_alone) return "value";
  std::string key = title;
  std::ranges::replace(key, '.', ' ');
  return key;
}

std::vector<int> chosen_lanes(const Scope& scope, const Choices& choices) {
  if (choices.numbers.empty() && !choices.all && scope.at.lane) return {*scope.at.lane};
  std::string list;
  for (const std::string& part : choices.numbers) list += list.empty() || list.ends_with(',') ? part : ',' + part;
  const std::vector<bool> named =
      list.empty() ? std::vector<bool>()
                   : in_context("lanes", [&] { return parse_selection(list, scope.launch.lanes()); });
  std::vector<int> lanes;
  for (int lane = 0; lane < scope.launch.lanes(); ++lane)
    if (list.empty() ? (scope.at.wavefront->covered >> lane & 1) != 0 : named[lane]) lanes.push_back(lane);
  return lanes;
}

bool runs(const Position& at, int lane) { return at.ended || (at.wavefront->running >> lane & 1) != 0; }

// Neighbouring lanes that read the same share a line.
std::string lanes_text(const Scope& scope, const std::vector<int>& lanes, const Table& values, bool with_threads) {
  const auto follows = [&](size_t i) {
    return lanes[i] == lanes[i - 1] + 1 && values[i] == values[i - 1] &&
           runs(scope.at, lanes[i]) == runs(scope.at, lanes[i - 1]);
  };
  const auto thread = [&](size_t i) { return thread_text(scope.launch.geometry(), *scope.at.wavefront, lanes[i]); };
  Table table;
  for (size_t first = 0, end = 1; first < lanes.size(); first = end++) {
    while (end < lanes.size() && follows(end)) ++end;
    const bool several = end - first > 1;
    Record& row = table.emplace_back();
    row.add("lanes", std::to_string(lanes[first]) + (several ? '-' + std::to_string(lanes[end - 1]) : ""));
    if (with_threads) row.add("threads", thread(first) + (several ? " to " + thread(end - 1) : ""));
    for (const auto& [title, text] : values[first]) row.add(title == "PS.t" ? "PS" : title, text);
    row.add("", runs(scope.at, lanes[first]) ? "" : "(masked)");
  }
  return table_text(table);
}

std::string list_text(const Record& values) {
  std::string text;
  for (const auto& [title, value] : values) text += fmt::format("{} = {}\n", title, value_text(value));
  return text;
}

// An optimised bundle holds parts of several lines, so the reply says which one it speaks for.
void add_remarks(const Scope& scope, Document& reply) {
  if (!scope.program.steps) return;
  reply.values.add("line", int64_t{scope.line()});
  if (!scope.program.optimised) return;
  const bool lacks =
      reply.text.find(optimised_away) != std::string::npos || reply.text.find(not_computed) != std::string::npos;
  if (!scope.at.ended) reply.text = fmt::format("Before line {}:\n{}", scope.line(), reply.text);
  if (lacks) reply.text += "A build with --no-optimise keeps every variable.\n";
}

// The innermost elements of an array, or of an array of arrays, as one row.
Object flattened(Object array) {
  if (array.type.kind != DataType::Kind::array) array.type = array_of(array.type, 1);
  while (array.type.parts[0].kind == DataType::Kind::array) {
    const DataType row = array.type.parts[0];
    array.type = array_of(row.parts[0], size_t{array.type.count} * row.count);
  }
  return array;
}

// Each line starts with the index of its first element, times `unit`.
Document show_elements(const Object& array, uint64_t first, uint64_t count, uint64_t stride, std::optional<Form> form,
                       uint64_t unit) {
  std::vector<std::string> values;
  Document reply;
  size_t in_line = 0;
  for (uint64_t i = 0; i < count; ++i) {
    const Object element = element_of(array, static_cast<int64_t>(first + i * stride));
    const std::vector<Cell> cells = cells_of(element, form);
    if (i == 0 || in_line + cells.size() > values_a_line || cells.size() > 1) {
      reply.text += fmt::format("{}{:6}:", i == 0 ? "" : "\n", (first + i * stride) * unit);
      in_line = 0;
    }
    for (const Cell& cell : cells) reply.text += fmt::format(" {:>10}", values.emplace_back(cell_text(cell, element)));
    in_line += cells.size();
  }
  reply.text += '\n';
  reply.values.add("values", std::move(values));
  return reply;
}

// A double takes two elements of an array of dwords.
uint64_t stride_of(const Object& array, std::optional<Form> form) {
  return form == Form::float64 && array.type.parts[0].bytes == isa::word_bytes ? 2 : 1;
}

}  // namespace

Document show_expression(const Scope& scope, Words words) {
  if (words.empty()) throw InputError("expected a variable or a register, such as r1.x or R1.x");
  std::vector<std::string> rest(words.begin(), words.end());
  const Expression expression(rest);
  const Choices choices(rest);
  const std::vector<int> lanes = chosen_lanes(scope, choices);
  bool is_machine = false;
  try {
    is_machine = expression(scope, 0).is_machine_register;
  } catch (const NoValue&) {  // Each lane's row says so.
  }

  Table values, rows;
  for (const int lane : lanes) {
    const Record& shown = values.emplace_back(values_of(scope, expression, choices.form, lane));
    Record& row = rows.emplace_back(Record{{"lane", int64_t{lane}}, {"running", runs(scope.at, lane)}});
    if (!is_machine) row.add("thread", thread_text(scope.launch.geometry(), *scope.at.wavefront, lane));
    for (const auto& [title, text] : shown) row.add(key_of(title, shown.end() - shown.begin() == 1), text);
  }
  Document reply{.tables = {{"lanes", rows}}};
  const auto is_wide = [](const Record& row) { return std::cmp_greater(row.end() - row.begin(), values_a_line); };
  if (std::ranges::any_of(values, is_wide))
    reply.text = fmt::format("In lane {}:\n{}", lanes[0], list_text(values[0]));
  else
    reply.text = lanes_text(scope, lanes, values, !is_machine);
  if (!is_machine) add_remarks(scope, reply);
  return reply;
}

Document show_variables(const Scope& scope) {
  const std::vector<std::string> names = visible_variables(scope);
  if (names.empty()) throw InputError("there are none here; `print R1` shows a machine register");
  const int lane = scope.at.chosen_lane();
  const std::string thread = thread_text(scope.launch.geometry(), *scope.at.wavefront, lane);
  Table table;
  for (const std::string& name : names) {
    const Object object = object_named(scope, name, lane);
    std::vector<std::string> values;
    if (object.type.bytes <= 4 * values_a_line * 2)
      for (const Cell& cell : cells_of(object)) values.push_back(cell_text(cell, object));
    const bool has_no_value =
        std::ranges::count(values, not_assigned) + std::ranges::count(values, optimised_away) == std::ssize(values);
    if (has_no_value) values.resize(1, fmt::format("({} bytes)", object.type.bytes));
    table.push_back({{"name", name}, {"value", fmt::format("{}", fmt::join(values, ", "))}});
  }
  Document reply{.tables = {{"variables", table}}, .text = fmt::format("Thread {}\n{}", thread, table_text(table))};
  reply.values.add("thread", thread);
  add_remarks(scope, reply);
  return reply;
}

Document show_memory(const Scope& scope, Words words) {
  constexpr uint64_t usual_count = 16, most_count = 1 << 16;
  if (words.empty()) throw InputError("expected a buffer, such as an argument's name, uav0, g, cb0, i0 or o0");
  std::vector<std::string> rest(words.begin(), words.end());
  const Object array = flattened(memory_of(scope, Expression(rest)));
  const Choices choices(rest);
  if (choices.numbers.size() > 2) throw InputError("expected at most an index and a count");
  const uint64_t stride = stride_of(array, choices.form);
  if (array.type.count < stride) throw InputError(array.name + " is empty");
  if (const std::string text = cell_text({}, array); text.starts_with("not kept"))
    throw InputError(array.name + " is " + text);
  const uint64_t first = choices.number(0, "the index", 0, array.type.count - stride, 0);
  const uint64_t available = std::min((array.type.count - first) / stride, most_count);
  const uint64_t count =
      choices.number(1, "the count", 1, available, choices.all ? available : std::min(usual_count, available));
  Document reply = show_elements(array, first, count, stride, choices.form, 1);
  reply.values.add("index", static_cast<int64_t>(first));
  reply.values.add("address",
                   static_cast<int64_t>(array.address.value_or(0) + array.offset + first * array.type.parts[0].bytes));
  return reply;
}

Document show_lds(const Scope& scope, Words words) {
  constexpr uint64_t word_bytes = isa::word_bytes, usual_count = 32;
  const Object lds = lds_of(scope);
  const Choices choices(words);
  if (choices.numbers.size() > 2) throw InputError("expected at most a byte offset and a count");
  const uint64_t offset = choices.number(0, "the byte offset", 0, lds.type.bytes - word_bytes, 0);
  if (offset % word_bytes != 0) throw InputError("the byte offset must be a multiple of 4");
  const uint64_t stride = stride_of(lds, choices.form), first = offset / word_bytes;
  const uint64_t available = (lds.type.count - first) / stride;
  const uint64_t count = choices.number(1, "the count", 1, available, std::min(usual_count, available));
  Document reply = show_elements(lds, first, count, stride, choices.form, word_bytes);
  reply.values.add("offset", static_cast<int64_t>(offset));
  return reply;
}

}  // namespace vliw5::analysis
