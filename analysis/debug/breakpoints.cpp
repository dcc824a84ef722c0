#include "analysis/debug/breakpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <set>

#include "analysis/debug/names.hpp"
#include "sim/exec/lane_tools.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

const std::vector<std::string> kind_names = {"cf", "bundle", "line", "cycle", "thread", "nan", "write", "if"};
constexpr uint64_t any_number = INT64_MAX;

void require_code_at(uint64_t line, const ProgramText& program) {
  const isa::Code& code = program.kernel->code;
  std::set<uint64_t> lines;
  for (uint32_t address = 0; address < code.cf.size(); ++address) {
    for (const uint32_t each : lines_at(code, address, std::nullopt)) lines.insert(each);
    for (uint32_t bundle = 0; bundle < code.cf[address].bundles.size(); ++bundle)
      for (const uint32_t each : lines_at(code, address, bundle)) lines.insert(each);
  }
  if (lines.empty()) throw InputError("this program has no line numbers");
  const auto next = lines.lower_bound(line);
  if (next == lines.end())
    throw InputError(fmt::format("no code comes from line {}; the last is {}", line, *lines.rbegin()));
  const char* hint = program.steps && program.optimised ? ". With --no-optimise, each statement has code" : "";
  if (*next != line) throw InputError(fmt::format("no code comes from line {}; the next is {}{}", line, *next, hint));
}

std::string take_word(std::vector<std::string>& words, const char* what) {
  if (words.empty()) throw InputError(fmt::format("expected {} at the end", what));
  std::string word = to_lower(words.front());
  words.erase(words.begin());
  return word;
}

bool starts_with_number(const std::vector<std::string>& words) {
  return !words.empty() && std::isdigit(static_cast<unsigned char>(words[0][0]));
}

}  // namespace

void Breakpoints::Breakpoint::read_place(std::vector<std::string>& words, const Scope& scope) {
  if (starts_with_number(words)) words.insert(words.begin(), "line");
  text = fmt::format("{}", fmt::join(words, " "));
  const std::string name = words.empty() ? "" : to_lower(words[0]);
  const auto found = std::ranges::find(kind_names, name);
  if (found == kind_names.end())
    throw InputError(fmt::format("expected one of {}{}", fmt::join(kind_names, ", "), suggestion(name, kind_names)));
  kind = static_cast<Kind>(found - kind_names.begin());
  if (kind == Kind::thread || kind == Kind::anywhere) return;  // The filter of that name says the rest.
  words.erase(words.begin());
  if (kind == Kind::nan) return;
  if (kind == Kind::write) return read_address(words, scope);
  const uint64_t counts[] = {scope.program.kernel->code.cf.size(), scope.program.numbers.back(), any_number,
                             any_number};
  const uint64_t count = counts[static_cast<size_t>(kind)];
  if (count == 0) throw InputError("this program has no bundles");
  place = in_context(name, [&] { return parse_count(take_word(words, "a number"), 0, count - 1); });
  if (kind == Kind::line) require_code_at(place, scope.program);
}

void Breakpoints::Breakpoint::read_address(std::vector<std::string>& words, const Scope& scope) {
  if (starts_with_number(words)) {
    written = words[0];
    place = device_address(scope, static_cast<uint32_t>(parse_count(take_word(words, "an address"), 0, UINT32_MAX)));
    end = place + 1;
    return;
  }
  const Expression expression(words);
  Object object = memory_of(scope, expression);
  if (!object.address) throw InputError(expression.text() + " is not in device memory");
  written = expression.text();
  place = end = *object.address + object.offset;
  const std::vector<Cell> cells = object.type.kind == DataType::Kind::vector ? cells_of(object) : std::vector<Cell>();
  if (!cells.empty()) place = *object.address + std::ranges::min(cells, {}, &Cell::offset).offset;
  for (const Cell& cell : cells) end = std::max<uint64_t>(end, *object.address + cell.offset + cell.bytes);
  if (cells.empty()) end += object.type.bytes;
}

void Breakpoints::Breakpoint::read_filters(std::vector<std::string>& words, const Scope& scope) {
  while (!words.empty()) {
    const std::string word = take_word(words, "a word");
    if (word == "wavefront")
      wavefront = parse_count(take_word(words, "its number"), 0, any_number);
    else if (word == "thread")
      thread = parse_thread(take_word(words, "X or X,Y"), scope.launch.geometry());
    else if (word == "if")
      condition.emplace(words).check(scope);
    else
      throw InputError(fmt::format("expected 'wavefront N', 'thread X,Y' or 'if CONDITION', not '{}'", word));
  }
}

// A line's bundles in a row count as one visit, and a loop's next trip as another.
bool Breakpoints::Breakpoint::arrives_at_line(const Scope& scope) {
  const std::vector<uint32_t> lines = statements_at(scope.program, scope.at);
  if (std::ranges::count(lines, place) == 0) {
    if (!lines.empty() || scope.at.ended) visits.erase(scope.at.number);
    return false;
  }
  const auto [visit, is_new] = visits.try_emplace(scope.at.number);
  return std::exchange(visit->second, scope.at.site()) >= scope.at.site() || is_new;
}

bool Breakpoints::Breakpoint::is_reached(const Scope& scope, events::Cycle cycle) {
  const Position& at = scope.at;
  if (kind == Kind::cycle) return cycle >= place;
  if (kind == Kind::line) return arrives_at_line(scope);
  if (at.ended || kind == Kind::nan || kind == Kind::write) return false;
  if (kind == Kind::thread || kind == Kind::anywhere) return true;
  const isa::Code& code = scope.program.kernel->code;
  // An ALU_EXTENDED is part of the clause after it.
  if (kind == Kind::cf)
    return at.starts_instruction() &&
           (at.cf == place || (at.cf == place + 1 && code.cf[place].op == isa::CfOp::ALU_EXTENDED));
  const uint64_t first = scope.program.numbers[at.cf];
  return at.bundle ? place == first + *at.bundle : place >= first && place < first + code.cf[at.cf].fetches.size();
}

// To pass by a condition that cannot be tested would hide what the user looks for. So that stops, if it has a place.
std::optional<Hit> Breakpoints::Breakpoint::filter(const Scope& scope, exec::LaneMask lanes) const {
  if (wavefront.value_or(scope.at.number) != scope.at.number) return std::nullopt;
  Hit hit{id, scope.at};
  if (!thread && !condition && !scope.at.cause) return hit;
  if (thread) {
    const std::optional<int> lane = lane_of(*scope.at.wavefront, *thread);
    lanes &= lane ? exec::lane_bit(*lane) : 0;
  }
  for (; lanes; lanes &= lanes - 1) {
    hit.at.lane = std::countr_zero(lanes);
    try {
      if (!condition || condition->holds(scope, *hit.at.lane)) return hit;
    } catch (const NoValue& missing) {
      hit.remark = "its condition cannot be tested, since a value is " + missing.reason;
      if (kind != Kind::anywhere && missing.reason != not_assigned) return hit;
      hit.remark.clear();
    } catch (const InputError& error) {
      hit.remark = fmt::format("its condition cannot be tested: {}", error.what());
      return hit;
    }
  }
  return std::nullopt;
}

Document Breakpoints::add(Words words, const Scope& scope) {
  Breakpoint point;
  std::vector<std::string> rest(words.begin(), words.end());
  point.read_place(rest, scope);
  point.read_filters(rest, scope);
  point.id = ++last_id_;
  Document reply{.text = fmt::format("Breakpoint {} at {}\n", point.id, point.text)};
  if (point.kind == Kind::line && std::ranges::count(statements_at(scope.program, scope.at), point.place) > 0)
    reply.text += fmt::format("Wavefront {} is on that line now.\n", scope.at.number);
  reply.values.add("breakpoint", static_cast<int64_t>(point.id));
  all_.push_back(std::move(point));
  return reply;
}

Document Breakpoints::remove(Words words) {
  std::set<uint64_t> named;
  for (const std::string& word : words) {
    const uint64_t id = parse_count(word, 0, any_number);
    if (std::ranges::count(all_, id, &Breakpoint::id) == 0) throw InputError("there is no breakpoint " + word);
    named.insert(id);
  }
  std::erase_if(all_, [&](const Breakpoint& point) { return words.empty() || named.contains(point.id); });
  return list();
}

Document Breakpoints::list() const {
  Table table;
  for (const Breakpoint& point : all_) {
    Record& row = table.emplace_back();
    row.add("breakpoint", static_cast<int64_t>(point.id));
    row.add("at", point.text);
  }
  return {.tables = {{"breakpoints", table}}, .text = table.empty() ? "No breakpoints.\n" : table_text(table)};
}

std::optional<Hit> Breakpoints::before(const Scope& scope, events::Cycle cycle) {
  std::optional<Hit> first;
  std::set<uint64_t> spent;
  for (Breakpoint& point : all_) {
    if (!point.is_reached(scope, cycle)) continue;
    Scope there = scope;
    if (point.kind == Kind::line) there.at.step = step_at(scope.program, scope.at, static_cast<uint32_t>(point.place));
    const std::optional<Hit> hit = point.filter(there, scope.at.lanes());
    if (hit && (point.kind == Kind::cycle || point.kind == Kind::thread || point.kind == Kind::anywhere))
      spent.insert(point.id);
    if (!first) first = hit;
  }
  std::erase_if(all_, [&](const Breakpoint& point) { return spent.contains(point.id); });
  return first;
}

std::optional<Hit> Breakpoints::after(const Scope& scope, Site site, exec::LaneMask lanes) const {
  for (const Breakpoint& point : all_) {
    if (point.kind != Kind::nan && point.kind != Kind::write) continue;
    const bool is_nan = point.kind == Kind::nan;
    for (const Effect& effect :
         is_nan ? nans_made(scope, site, lanes) : writes_made(scope, site, point.place, point.end)) {
      Scope there = scope;
      there.at.step = effect.step;
      there.at.cause = {site, effect.line};
      std::optional<Hit> hit = point.filter(there, effect.lanes);
      if (!hit) continue;
      const std::string thread = thread_text(scope.launch.geometry(), *scope.at.wavefront, *hit->at.lane);
      const int others = std::popcount(effect.lanes) - 1;
      hit->remark =
          fmt::format("thread {}{} {}{}", thread, others > 0 ? fmt::format(" and {} more", others) : "",
                      is_nan ? "got a NaN" : "wrote " + point.written, hit->remark.empty() ? "" : "; " + hit->remark);
      return hit;
    }
  }
  return std::nullopt;
}

}  // namespace vliw5::analysis
