#include "frontend_il/parse/operands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace vliw5::il {
namespace {

constexpr int max_index_depth = 4;

struct RegisterName {
  std::string_view name;
  RegisterKind kind;
  bool numbered = false, indexed = false, readable = true, writable = false;
};

using enum RegisterKind;
constexpr RegisterName register_names[] = {
    {.name = "r", .kind = temporary, .numbered = true, .writable = true},
    {.name = "l", .kind = literal, .numbered = true},
    {.name = "cb", .kind = constant_buffer, .numbered = true, .indexed = true},
    {.name = "g", .kind = global, .indexed = true, .writable = true},
    {.name = "x", .kind = indexed, .numbered = true, .indexed = true, .writable = true},
    {.name = "sr", .kind = shared, .numbered = true, .writable = true},
    {.name = "o", .kind = output, .numbered = true, .writable = true},
    {.name = "oC", .kind = output, .numbered = true, .writable = true},
    {.name = "in", .kind = macro_in, .numbered = true, .writable = true},
    {.name = "out", .kind = macro_out, .numbered = true, .writable = true},
    {.name = "mem", .kind = mem, .readable = false, .writable = true},
    {.name = "v", .kind = input, .numbered = true},
    {.name = "c", .kind = literal, .numbered = true},
    {.name = "i", .kind = literal, .numbered = true},
    {.name = "b", .kind = literal, .numbered = true},
    {"vWinCoord", input},
    {"vAbsTid", absolute_id},
    {"vAbsTidFlat", absolute_id_flat},
    {"vaTid", absolute_id_flat},
    {"vTidInGrp", id_in_group},
    {"vTidInGrpFlat", id_in_group_flat},
    {"vTid", id_in_group_flat},
    {"vThreadGrpId", group_id},
    {"vThreadGrpIdFlat", group_id_flat},
    {"vTGroupid", group_id_flat},
    {"Tmr", timer},
};

const RegisterName& parse_name(Scanner& in) {
  in.skip_blanks();
  const Place start = in.place();
  const std::string_view name = in.letters().substr(0, 64);
  if (name.empty()) in.expected("a register");
  for (const RegisterName& known : register_names)
    if (known.name.size() == name.size() && to_lower(known.name) == name) return known;
  std::vector<std::string> names;
  for (const RegisterName& known : register_names) names.emplace_back(known.name);
  in.fail(start, fmt::format("'{}' is not a register of a pixel or compute kernel{}", name, suggestion(name, names)));
}

Operand parse_source(Scanner& in, int depth);

void parse_index(Scanner& in, Operand& operand, int depth) {
  in.expect('[');
  if (depth == max_index_depth) in.fail(in.place(), fmt::format("indices nest more than {} deep", max_index_depth));
  uint32_t offset = 0;
  bool negative = in.accept('-');
  do {
    in.skip_blanks();
    if (in.peek() >= '0' && in.peek() <= '9') {
      const uint32_t term = in.number("an index");
      offset += negative ? 0 - term : term;
    } else if (negative || !operand.index.empty()) {
      in.expected("a number");
    } else {
      operand.index.push_back(parse_source(in, depth + 1));
    }
    negative = in.accept('-');
  } while (negative || in.accept('+'));
  operand.offset = static_cast<int32_t>(offset);
  in.expect(']');
}

Operand parse_named(Scanner& in, const RegisterName& name, int depth) {
  Operand operand;
  operand.place = in.place();
  operand.place.column -= static_cast<int>(name.name.size());
  operand.kind = name.kind;
  if (in.peek() >= '0' && in.peek() <= '9')
    operand.number = in.number("a register number", (1U << literal_letter_shift) - 1);
  else if (name.numbered)
    in.fail(in.place(), fmt::format("expected a number after '{}'", name.name));
  if (name.kind == literal) operand.number |= static_cast<uint32_t>(name.name[0]) << literal_letter_shift;
  if (name.indexed) parse_index(in, operand, depth);
  return operand;
}

// Channels are xyzw or rgba. The first letter decides, as a word may follow with no blank between.
std::string_view channel_letters(const Scanner& in) {
  const size_t first = in.rest().find_first_not_of("01_");
  const bool colours = first < 4 && std::string_view("rgba").find(in.rest()[first]) != std::string_view::npos;
  return colours ? "rgba01" : "xyzw01";
}

void parse_swizzle(Scanner& in, Operand& operand) {
  const std::string_view letters = channel_letters(in);
  size_t count = 0;
  for (; count < 4; ++count, in.advance(1)) {
    const bool blank =
        in.peek() == '_' && in.peek_word().substr(0, 3).find_first_not_of("_xyzw01") == std::string_view::npos;
    const size_t letter = blank ? count : letters.find(in.peek());
    if (letter == std::string_view::npos) break;
    operand.select[count] = static_cast<Select>(letter);
  }
  if (count == 0) in.expected("a swizzle of x, y, z, w, 0 and 1");
  std::fill(operand.select.begin() + count, operand.select.end(), operand.select[count - 1]);
}

uint8_t parse_negated_positions(Scanner& in) {
  if (in.peek() != '(') return 0xF;
  in.expect('(');
  in.skip_blanks();
  const std::string_view letters = channel_letters(in).substr(0, 4);
  uint8_t positions = 0;
  for (const char c : in.take_while(letters)) positions |= 1U << letters.find(c);
  if (positions == 0) in.expected("the channels to negate");
  in.expect(')');
  return positions;
}

void parse_modifier(Scanner& in, Operand& operand) {
  if (in.accept_word("_neg"))
    operand.neg |= parse_negated_positions(in);
  else if (in.accept_word("_abs"))
    operand.abs = true;
  else if (in.accept_word("_invert"))
    operand.invert = true;
  else if (in.accept_word("_bias"))
    operand.bias = true;
  else if (in.accept_word("_x2"))
    operand.x2 = true;
  else if (in.accept_word("_bx2"))
    operand.bias = operand.x2 = true;
  else if (in.accept_word("_sign"))
    operand.sign = true;
  else if (in.accept_word("_sat"))
    operand.saturate = true;
  else if (in.accept_word("_divcomp"))
    operand.divide_by = static_cast<uint8_t>(1 + in.choice_in_parentheses("a channel", {"y", "z", "w"}));
  else
    in.expected("a source modifier: _neg, _abs, _invert, _bias, _x2, _bx2, _sign, _sat or _divcomp");
}

Operand parse_source(Scanner& in, int depth) {
  const RegisterName& name = parse_name(in);
  Operand operand = parse_named(in, name, depth);
  if (!name.readable) in.fail(operand.place, fmt::format("'{}' cannot be read", name.name));
  while (in.peek() == '_') parse_modifier(in, operand);
  if (in.peek() == '.') {
    in.advance(1);
    parse_swizzle(in, operand);
  }
  while (in.peek() == '_') parse_modifier(in, operand);
  return operand;
}

// A letter moves to its own channel; _, 0 and 1 take the next one.
void parse_mask(Scanner& in, Operand& operand) {
  const std::string_view letters = channel_letters(in);
  operand.select.fill(Select::skip);
  const Place start = in.place();
  for (size_t next = 0;; in.advance(1)) {
    const size_t letter = in.peek() == '_' ? static_cast<size_t>(Select::skip) : letters.find(in.peek());
    if (letter == std::string_view::npos) break;
    const size_t channel = letter < 4 ? letter : next;
    const auto taken = [](Select select) { return select != Select::skip; };
    if (channel >= 4 || std::any_of(operand.select.begin() + channel, operand.select.end(), taken))
      in.fail(in.place(), "a write mask names at most four channels, in the order x, y, z, w");
    operand.select[channel] = static_cast<Select>(letter);
    next = channel + 1;
  }
  if (in.place().column == start.column) in.expected("a write mask of x, y, z, w, _, 0 and 1");
}

}  // namespace

Operand parse_register(Scanner& in) { return parse_named(in, parse_name(in), 0); }

Operand parse_source(Scanner& in) { return parse_source(in, 0); }

Operand parse_destination(Scanner& in) {
  const RegisterName& name = parse_name(in);
  Operand operand = parse_named(in, name, 0);
  if (!name.writable) in.fail(operand.place, fmt::format("'{}' cannot be written", name.name));
  if (in.peek() == '.') {
    in.advance(1);
    parse_mask(in, operand);
  }
  return operand;
}

}  // namespace vliw5::il
