#include "assembler/operands.hpp"

#include <fmt/core.h>

#include <bit>
#include <climits>
#include <vector>

#include "isa/operands.hpp"
#include "support/text.hpp"

namespace vliw5::assembler {
namespace {

using namespace isa;

constexpr int last_gpr = addressable_gprs - 1, last_temporary = 7, last_constant = 255, last_parameter = 63;

struct NamedSource {
  uint16_t select;
  std::string_view name;  // The manuals put ALU_SRC_ before it.
};
constexpr std::string_view manual_prefix = "ALU_SRC_";
// clang-format off
constexpr NamedSource named_sources[] = {
    {217, "LDS_BASE_ADDR"}, {218, "LDS_SIZE"}, {225, "CLAUSE_GLOBAL"},
    {219, "LDS_OQ_A"}, {220, "LDS_OQ_B"}, {221, "LDS_OQ_A_POP"}, {222, "LDS_OQ_B_POP"}, {223, "LDS_DIRECT_A"},
    {224, "LDS_DIRECT_B"}, {227, "TIME_HI"}, {228, "TIME_LO"}, {229, "MASK_HI"}, {230, "MASK_LO"}, {231, "HW_WAVE_ID"},
    {232, "SIMD_ID"}, {233, "SE_ID"}, {234, "HW_THREADGRP_ID"}, {235, "WAVE_ID_IN_GRP"}, {236, "NUM_THREADGRP_WAVES"},
    {237, "HW_ALU_ODD"}, {238, "LOOP_IDX"}, {240, "PARAM_BASE_ADDR"}, {241, "NEW_PRIM_MASK"}, {242, "PRIM_MASK_HI"},
    {243, "PRIM_MASK_LO"}, {244, "1_DBL_L"}, {245, "1_DBL_M"}, {246, "0_5_DBL_L"}, {247, "0_5_DBL_M"}, {248, "0"},
    {249, "1"}, {250, "1_INT"}, {251, "M_1_INT"}, {252, "0_5"}};
// clang-format on

// By IndexMode. The last two show only in illegal code, since shared registers are written SR.
constexpr std::string_view index_names[] = {"AR.x", "AR.y", "AR.z", "AR.w", "AL", "shared", "shared+AR.x"};

std::optional<int> read_gpr(Scanner& scanner) {
  if (const auto temporary = scanner.numbered("T", last_temporary)) return last_gpr - *temporary;
  return scanner.numbered("R", last_gpr);
}

std::optional<IndexMode> read_index_name(Scanner& scanner) {
  if (scanner.accept_word("AL")) return IndexMode::loop;
  if (scanner.accept_word("AR") || scanner.accept_word("A0"))
    return static_cast<IndexMode>(scanner.channel().value_or(0));
  return std::nullopt;
}

void set_index(Operand& operand, IndexMode mode) {
  operand.source.rel = true;
  operand.index_mode = mode;
}

// [3], [AL+3] or [3+AR.x].
int read_subscript(Scanner& scanner, Operand& operand, int most) {
  int base = 0;
  scanner.expect("[");
  do {
    if (const auto mode = operand.source.rel ? std::nullopt : read_index_name(scanner))
      set_index(operand, *mode);
    else
      base += static_cast<int>(scanner.integer(0, most - base));
  } while (scanner.accept("+"));
  scanner.expect("]");
  return base;
}

void read_index_suffix(Scanner& scanner, Operand& operand) {
  if (!scanner.accept("[")) return;
  const size_t start = scanner.position();
  const auto mode = read_index_name(scanner);
  if (!mode) scanner.expected("AR.x or AL");
  const bool shared = operand.index_mode == IndexMode::shared;
  if (operand.source.rel && !(shared && mode == IndexMode::ar_x))
    Scanner::fail_at(start, "this operand cannot take that index");
  set_index(operand, shared ? IndexMode::shared_ar_x : *mode);
  scanner.expect("]");
}

bool read_any_register(Scanner& scanner, Operand& operand) {
  std::optional<int> gpr = read_gpr(scanner);
  if (!gpr && scanner.accept_word("R")) gpr = read_subscript(scanner, operand, last_gpr);
  if (!gpr && (gpr = scanner.numbered("SR", last_gpr))) set_index(operand, IndexMode::shared);
  if (!gpr) return false;
  operand.source.sel = static_cast<uint16_t>(*gpr);
  read_index_suffix(scanner, operand);
  return true;
}

bool read_constant(Scanner& scanner, Operand& operand, Generation generation) {
  const size_t start = scanner.position();
  const Features& has = features(generation);
  std::optional<int> constant = scanner.numbered("C", last_constant);
  if (!constant && scanner.accept_word("C")) constant = read_subscript(scanner, operand, last_constant);
  if (constant) {
    if (!has.constant_file)
      Scanner::fail_at(start, "from Evergreen on, a chip has no constant file; lock a constant buffer and read KC0[n]");
    operand.source.sel = static_cast<uint16_t>(sel::constant_file + *constant);
  } else if (const auto window = scanner.numbered("KC", has.kcache_windows - 1)) {
    operand.source.sel = kcache_select({*window, read_subscript(scanner, operand, kcache_window_constants - 1)});
  } else if (const auto parameter = has.constant_file ? std::nullopt : scanner.numbered("PARAM", last_parameter)) {
    operand.source.sel = static_cast<uint16_t>(sel::parameter + *parameter);
  } else {
    return false;
  }
  read_index_suffix(scanner, operand);
  return true;
}

// PV, PV12 or PV(12). The number only repeats that of the bundle before.
bool read_forwarded(Scanner& scanner, std::string_view name) {
  if (scanner.numbered(name, INT_MAX)) return true;
  if (!scanner.accept_word(name)) return false;
  if (scanner.rest().size() > 1 && scanner.peek() == '(' && scanner.rest()[1] != 'P' && scanner.rest()[1] != '!')
    scanner.integer_in_brackets(0, INT_MAX);
  return true;
}

// QA, QB.pop or QA[12].pop.
std::optional<uint16_t> read_queue(Scanner& scanner) {
  const bool b = scanner.accept_word("QB");
  if (!b && !scanner.accept_word("QA")) return std::nullopt;
  if (scanner.accept("[")) {
    scanner.integer(0, INT_MAX);
    scanner.expect("]");
  }
  return (scanner.accept(".POP") ? sel::lds_pop_a : sel::lds_queue_a) + b;
}

uint16_t read_named_source(Scanner& scanner) {
  if (scanner.accept_word("SEL")) return static_cast<uint16_t>(scanner.integer_in_brackets(0, 511));
  std::string_view name = scanner.peek_word();
  if (name.empty()) scanner.expected("an operand");
  const std::string typed = quoted(name);
  if (name.starts_with(manual_prefix)) name.remove_prefix(manual_prefix.size());
  std::vector<std::string> known = {"R0", "T0", "SR0", "C0", "KC0", "PV", "PS", "QA", "QB"};
  for (const NamedSource& source : named_sources) {
    if (source.name == name) {
      scanner.word();
      return source.select;
    }
    known.emplace_back(source.name);
  }
  scanner.fail(fmt::format("unknown operand {}{}", typed, suggestion(name, known)));
}

bool at_number(Scanner& scanner) {
  const size_t start = scanner.position();
  scanner.accept("-");
  const bool found = scanner.at_digit() || scanner.peek() == '.';
  scanner.rewind(start);
  return found;
}

struct Number {
  uint32_t bits;
  bool hexadecimal;
};

Number read_number(Scanner& scanner, NumberUse use) {
  const std::string_view text = scanner.rest().substr(scanner.peek() == '-');
  const bool hexadecimal = text.starts_with("0X");
  const size_t end = text.find_first_not_of("0123456789");
  const bool fraction = end != text.npos && std::string_view(".EF").find(text[end]) != text.npos;
  if (!hexadecimal && (fraction || use == NumberUse::arithmetic))
    return {std::bit_cast<uint32_t>(scanner.real()), false};
  return {static_cast<uint32_t>(scanner.integer(INT32_MIN, UINT32_MAX)), hexadecimal};
}

// Hexadecimal always takes a literal dword, as in AMD's listings.
void read_bare_number(Scanner& scanner, Operand& operand, NumberUse use) {
  const bool minus = scanner.peek() == '-';
  if (use != NumberUse::integer && scanner.rest().starts_with("-0X")) operand.source.neg = scanner.accept("-");
  const Number number = read_number(scanner, use);
  operand.source.sel = sel::literal;
  operand.literal = number.bits;
  if (number.hexadecimal) return;
  operand.negative_float = minus && use == NumberUse::arithmetic;
  for (const InlineConstant& constant : inline_constants) {
    const bool negated =
        minus && constant.is_float && use != NumberUse::integer && number.bits == (constant.bits | sign_bit);
    if (number.bits != constant.bits && !negated) continue;
    operand.source.sel = constant.select;
    operand.source.neg = negated;
  }
}

// (0x40A00000, 5.0f): what follows the comma is only a comment.
void read_bracketed_literal(Scanner& scanner, Operand& operand, NumberUse use) {
  if (!at_number(scanner)) scanner.expected("a number");
  operand.source.sel = sel::literal;
  operand.literal = read_number(scanner, use).bits;
  if (scanner.accept(","))
    scanner.rewind(scanner.position() + std::min(scanner.rest().find(')'), scanner.rest().size()));
  scanner.expect(")");
}

void read_value(Scanner& scanner, Operand& operand, NumberUse use, Generation generation) {
  if (at_number(scanner)) return read_bare_number(scanner, operand, use);
  if (scanner.accept("(")) return read_bracketed_literal(scanner, operand, use);
  if (read_any_register(scanner, operand) || read_constant(scanner, operand, generation)) return;
  if (read_forwarded(scanner, "PV"))
    operand.source.sel = sel::pv;
  else if (read_forwarded(scanner, "PS"))
    operand.source.sel = sel::ps;
  else if (const auto queue = read_queue(scanner))
    operand.source.sel = *queue;
  else
    operand.source.sel = read_named_source(scanner);
}

void read_channel(Scanner& scanner, Operand& operand) {
  if (const auto channel = operand.channel_stated ? std::nullopt : scanner.channel()) {
    operand.source.chan = *channel;
    operand.channel_stated = true;
  }
}

std::string format_addressed(const Operand& operand, Generation generation) {
  const Source& source = operand.source;
  const bool shared = source.rel && operand.index_mode >= IndexMode::shared && is_gpr(source.sel);
  std::string text;
  if (is_gpr(source.sel))
    text = fmt::format("{}R{}", shared ? "S" : "", source.sel);
  else if (const auto entry = kcache_entry(source.sel, generation))
    text = fmt::format("KC{}[{}]", entry->window, entry->index);
  else if (is_constant_file(source.sel, generation))
    text = fmt::format("C{}", source.sel - sel::constant_file);
  else if (source.sel >= sel::parameter)
    text = fmt::format("Param{}", source.sel - sel::parameter);
  else
    text = fmt::format("SEL({})", source.sel);
  if (shared) return operand.index_mode == IndexMode::shared ? text : text + "[AR.x]";
  return source.rel ? fmt::format("{}[{}]", text, index_names[static_cast<size_t>(operand.index_mode)]) : text;
}

// As a number only where that reads back as the same operand.
std::string format_inline(const Source& source, NumberUse use) {
  constexpr std::string_view queues[] = {"QA", "QB", "QA.pop", "QB.pop"};
  if (source.sel >= sel::lds_queue_a && source.sel <= sel::lds_pop_b)
    return std::string(queues[source.sel - sel::lds_queue_a]);
  for (const InlineConstant& constant : inline_constants) {
    const bool reads_back =
        constant.is_float ? !source.neg || use != NumberUse::integer : !source.neg && use != NumberUse::arithmetic;
    if (constant.select == source.sel && reads_back) return std::string(constant.text);
  }
  for (const NamedSource& named : named_sources)
    if (named.select == source.sel) return fmt::format("{}{}", manual_prefix, named.name);
  return fmt::format("SEL({})", source.sel);
}

std::string format_value(const Operand& operand, NumberUse use, Generation generation, int previous) {
  const Source& source = operand.source;
  const char channel = slot_letters[source.chan % channels];
  const std::string number = previous < 0 ? "" : std::to_string(previous);
  if (source.sel == sel::pv) return fmt::format("PV{}.{}", number, channel);
  if (source.sel == sel::ps) return "PS" + number;
  if (source.sel == sel::literal) {
    const bool small = operand.literal + 0x800000 < 0x1000000;  // As a float, a denormal or a NaN.
    const std::string value = use == NumberUse::integer || small
                                  ? std::to_string(static_cast<int32_t>(operand.literal))
                                  : fmt::format("{:#}f", std::bit_cast<float>(operand.literal));
    return fmt::format("(0x{:08X}, {}).{}", operand.literal, value, channel);
  }
  if (source.sel >= sel::kcache_end && source.sel < sel::ps) return format_inline(source, use);
  return fmt::format("{}.{}", format_addressed(operand, generation), channel);
}

}  // namespace

Operand read_source(Scanner& scanner, NumberUse use, Generation generation) {
  Operand operand;
  const size_t start = scanner.position();
  const bool minus = !at_number(scanner) && scanner.accept("-");
  operand.source.abs = scanner.accept("|");
  read_value(scanner, operand, use, generation);
  read_channel(scanner, operand);
  if (operand.source.abs) {
    scanner.expect("|");
    read_channel(scanner, operand);
    operand.source.neg = false;
  }
  operand.source.neg ^= minus;
  const uint16_t select = operand.source.sel;
  if (has_channels(select) && !operand.channel_stated)
    Scanner::fail_at(start, "this operand needs a channel: .x, .y, .z or .w");
  if (!has_channels(select) && select != sel::literal) operand.source.chan = 0;
  return operand;
}

Operand read_destination(Scanner& scanner) {
  Operand operand;
  if (!read_any_register(scanner, operand)) scanner.expected("a destination register or ____");
  read_channel(scanner, operand);
  return operand;
}

std::string format_source(const Operand& operand, NumberUse use, Generation generation, int previous) {
  const std::string_view bar = operand.source.abs ? "|" : "";
  return fmt::format("{}{}{}{}", operand.source.neg ? "-" : "", bar, format_value(operand, use, generation, previous),
                     bar);
}

bool at_register(Scanner& scanner) {
  const size_t start = scanner.position();
  Operand operand;
  const bool found = read_any_register(scanner, operand);
  scanner.rewind(start);
  return found;
}

Register read_register(Scanner& scanner) {
  const size_t start = scanner.position();
  Operand operand;
  if (!read_any_register(scanner, operand)) scanner.expected("a register");
  const auto gpr = static_cast<uint8_t>(operand.source.sel);
  if (!operand.source.rel) return {gpr, 0};
  if (operand.index_mode == IndexMode::loop) return {gpr, 1};
  if (operand.index_mode == IndexMode::shared) return {gpr, 2};
  Scanner::fail_at(start, "outside ALU clauses, only AL can index a register");
}

std::string format_register(Register reg) {
  return fmt::format("{}R{}{}", reg.rel == 2 ? "S" : "", reg.gpr, reg.rel == 1 ? "[AL]" : "");
}

Pointer read_pointer(Scanner& scanner) {
  if (!scanner.accept_word("DWORD_PTR") && !scanner.accept_word("VEC_PTR"))
    scanner.expected("DWORD_PTR[...] or VEC_PTR[...]");
  scanner.expect("[");
  Pointer pointer;
  do {
    if (scanner.at_digit() || pointer.index) {
      pointer.base += static_cast<uint16_t>(scanner.integer(0, UINT16_MAX - pointer.base));
    } else {
      pointer.index = read_register(scanner);
      pointer.channel = scanner.channel().value_or(0);
    }
  } while (scanner.accept("+"));
  scanner.expect("]");
  return pointer;
}

std::string format_pointer(const Pointer& pointer, bool in_vectors) {
  const std::string index =
      pointer.index ? fmt::format("+{}.{}", format_register(*pointer.index), slot_letters[pointer.channel % channels])
                    : "";
  return fmt::format("{}_PTR[{}{}]", in_vectors ? "VEC" : "DWORD", pointer.base, index);
}

}  // namespace vliw5::assembler
