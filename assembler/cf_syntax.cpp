#include "assembler/cf_syntax.hpp"

#include <fmt/core.h>

#include "assembler/assembler.hpp"
#include "assembler/export_syntax.hpp"
#include "assembler/fetch_syntax.hpp"
#include "isa/check.hpp"
#include "isa/operands.hpp"

namespace vliw5::assembler {
namespace {

using namespace isa;

constexpr std::string_view conditions[] = {"ACTIVE", "FALSE", "BOOL", "NOT_BOOL"};
constexpr std::string_view window_names[] = {"KCACHE0", "KCACHE1", "KCACHE2", "KCACHE3"};
constexpr std::string_view window_index_names[] = {"KCACHE0_INDEX", "KCACHE1_INDEX", "KCACHE2_INDEX", "KCACHE3_INDEX"};
constexpr int last_buffer = constant_buffers - 1, last_buffer_constant = constants_per_buffer - 1;
constexpr int last_cf_constant = loop_constants - 1;

bool strip_suffix(std::string_view& word, std::string_view suffix) {
  const bool found = word.ends_with(suffix);
  if (found) word.remove_suffix(suffix.size());
  return found;
}

std::optional<RatOp> find_rat_op(std::string_view word) {
  if (word.starts_with("ATOMIC_")) word.remove_prefix(word.find('_') + 1);
  return word == "STORE" ? RatOp::STORE_RAW : find_op<RatOp>(word);
}

bool is_pop(CfOp op) { return without_whole_quads(op) == CfOp::POP; }
bool names_loop_constant(CfOp op) { return starts_loop(op) || op == CfOp::LOOP_END; }

// KCACHE0(CB1:16-47), and KCACHE0(CB1:16-47+AL) for the lock that follows the loop index.
KcacheWindow read_window(Scanner& scanner, KcacheWindow window) {
  scanner.expect("(");
  const auto buffer = scanner.numbered("CB", last_buffer);
  if (!buffer) scanner.expected("a constant buffer such as CB0");
  scanner.expect(":");
  const size_t start = scanner.position();
  const int64_t first = scanner.integer(0, last_buffer_constant);
  scanner.expect("-");
  const int64_t count = scanner.integer(0, last_buffer_constant + kcache_line_constants) + 1 - first;
  if (first % kcache_line_constants || count < 1 || count > kcache_window_constants)
    Scanner::fail_at(start, "a kcache window starts at a multiple of 16, and holds 16 or 32 constants");
  window.buffer = static_cast<uint8_t>(*buffer);
  window.line = static_cast<uint8_t>(first / kcache_line_constants);
  window.mode = count > kcache_line_constants ? KcacheMode::two_lines : KcacheMode::one_line;
  if (scanner.accept("+")) {
    scanner.expect("AL");
    window.mode = KcacheMode::loop_indexed;
  }
  scanner.expect(")");
  return window;
}

void window_flags(Flags& flags, std::array<KcacheWindow, 2>& windows, size_t first_name, Generation generation) {
  for (size_t i = 0; i < windows.size(); ++i) {
    KcacheWindow& window = windows[i];
    const std::string_view name = window_names[first_name + i];
    if (flags.writing() && window.mode != KcacheMode::none) {
      const int first = window.line * kcache_line_constants;
      const int count = window.mode == KcacheMode::one_line ? kcache_line_constants : kcache_window_constants;
      flags.put(name, fmt::format("CB{}:{}-{}{}", window.buffer, first, first + count - 1,
                                  window.mode == KcacheMode::loop_indexed ? "+AL" : ""));
    }
    if (flags.custom(name)) window = read_window(flags.scanner(), window);
    if (features(generation).indexed_resources)
      flags.choice(window_index_names[first_name + i], window.index_mode, cf_index_names);
  }
}

void clause_flags(Flags& flags, CfLine& line) {
  const auto optional_number = [&](std::string_view names, std::optional<uint32_t>& field) {
    uint32_t value = field.value_or(0);
    if (flags.number(names, value, field ? -1 : 0)) field = value;
  };
  optional_number("ADDR", line.cf.clause_address);
  optional_number("CNT", line.count);
}

void alu_clause_flags(Flags& flags, CfLine& line, Generation generation) {
  clause_flags(flags, line);
  window_flags(flags, line.cf.kcache, 0, generation);
  if (features(generation).kcache_windows > 2) window_flags(flags, line.upper_windows, 2, generation);
  flags.word(features(generation).alternate_constants ? "ALT_CONST USES_WATERFALL" : "USES_WATERFALL",
             line.cf.uses_waterfall);
}

void target_flag(Flags& flags, CfLine& line) {
  const CfOp op = line.cf.op;
  if (flags.writing() && op != CfOp::WAIT_ACK && (info(op).has(flag::jumps) || line.cf.target))
    flags.put(starts_loop(op)        ? "FAIL_JUMP_ADDR"
              : op == CfOp::LOOP_END ? "PASS_JUMP_ADDR"
                                     : "ADDR",
              std::to_string(line.cf.target));
  if (!flags.custom("ADDR FAIL_JUMP_ADDR PASS_JUMP_ADDR")) return;
  Scanner& scanner = flags.scanner();
  if (!info(op).has(flag::jumps)) {
    line.cf.target = static_cast<uint32_t>(scanner.integer_in_brackets(0, UINT32_MAX));
    return;
  }
  scanner.expect("(");
  line.target = scanner.at_digit() ? std::to_string(scanner.integer(0, UINT32_MAX)) : std::string(scanner.word());
  if (line.target.empty()) scanner.expected("a CF number or a label");
  scanner.expect(")");
}

// The fields of CF_WORD1, which fetch clauses have too.
void flow_flags(Flags& flags, CfLine& line, Generation generation) {
  CfInstruction& cf = line.cf;
  const bool wide = features(generation).wide_cf_fields;
  line.pop_count_stated |= flags.number("POP_CNT POP_COUNT", cf.pop_count, is_pop(cf.op) ? -1 : 0);
  if (info(cf.op).format == CfFormat::plain) {
    target_flag(flags, line);
    flags.number(wide ? "CNT CALL_CNT" : "CNT", cf.count);
  }
  flags.choice("CND COND", cf.condition, conditions);
  flags.number("CF_CONST", cf.cf_const, names_loop_constant(cf.op) ? cf.cf_const : 0);
  if (!wide) flags.number("CALL_CNT", cf.call_count);
  if (wide && cf.op != CfOp::GLOBAL_WAVE_SYNC) flags.number("JUMPTABLE_SEL", cf.jumptable_sel);
}

void read_plain_operands(Scanner& scanner, CfLine& line) {
  CfInstruction& cf = line.cf;
  if (const auto constant = scanner.numbered("I", last_cf_constant)) cf.cf_const = static_cast<uint8_t>(*constant);
  if (is_pop(cf.op)) cf.pop_count = 1;
  if (is_pop(cf.op) && scanner.peek() == '(')
    cf.pop_count = static_cast<uint8_t>(scanner.integer_in_brackets(0, UINT8_MAX));
  if (cf.op == CfOp::WAIT_ACK && scanner.accept_word("OUTSTANDING_ACKS")) {
    scanner.expect("<=");
    cf.target = static_cast<uint32_t>(scanner.integer(0, UINT32_MAX));
  }
}

bool has_whole_quad_bit(CfFormat format, const Features& has) {
  switch (format) {
    case CfFormat::alu_clause: return true;
    case CfFormat::alu_extended: return false;
    case CfFormat::plain:
    case CfFormat::fetch_clause: return has.whole_quad_bit;
    default: return !has.wide_cf_fields;  // There an export's bit is MARK.
  }
}

std::string format_head(const CfInstruction& cf, Generation generation) {
  const std::string name(info(cf.op).name);
  switch (info(cf.op).format) {
    case CfFormat::alu_clause:
    case CfFormat::alu_extended:
    case CfFormat::fetch_clause: return name + ":";
    case CfFormat::plain: break;
    default: return format_export(cf, generation);
  }
  if (cf.op == CfOp::WAIT_ACK) return fmt::format("{}: Outstanding_acks <= {}", name, cf.target);
  return names_loop_constant(cf.op) ? fmt::format("{} i{}", name, cf.cf_const) : name;
}

}  // namespace

std::optional<CfName> find_cf_name(std::string_view word) {
  const auto format_of = [](std::optional<CfOp> op) { return op ? info(*op).format : CfFormat::plain; };
  if (const auto op = find_op<CfOp>(word); op && format_of(op) != CfFormat::rat) return CfName{*op};
  constexpr size_t longest_name = 64;
  if (word.size() > longest_name) return std::nullopt;
  strip_suffix(word, "__NI");  // Marks the RAT ops that came with Cayman's family, Northern Islands.
  const bool acknowledged = strip_suffix(word, "_ACK");
  for (size_t cut = word.find('_'); cut != word.npos; cut = word.find('_', cut + 1)) {
    const auto op = find_op<CfOp>(word.substr(0, cut));
    if (const auto rat_op = find_rat_op(word.substr(cut + 1)); rat_op && format_of(op) == CfFormat::rat)
      return CfName{.op = *op, .rat_op = *rat_op, .acknowledged = acknowledged};
  }
  const bool indexed = strip_suffix(word, "_IND"), reads = strip_suffix(word, "_READ");
  const bool writes = !reads && strip_suffix(word, "_WRITE");
  const auto op = find_op<CfOp>(word);
  if (format_of(op) != CfFormat::memory) return std::nullopt;
  return CfName{*op, RatOp::NOP, reads, writes, indexed, acknowledged};
}

std::vector<std::string> instruction_names() {
  std::vector<std::string> names = {"END_OF_PROGRAM"};
  for (const std::string& name : spellings_of<FetchOp>()) names.push_back(name);
  for (const std::string& name : spellings_of<CfOp>()) {
    const CfFormat format = info(*find_op<CfOp>(name)).format;
    if (format == CfFormat::rat)
      for (const OpInfo& op : rat_ops) names.push_back(fmt::format("{}_{}", name, op.name));
    else if (format == CfFormat::memory)
      for (const char* suffix : {"_WRITE", "_WRITE_IND", "_WRITE_IND_ACK", "_READ_IND"}) names.push_back(name + suffix);
    else
      names.push_back(name);
  }
  return names;
}

void cf_flags(Flags& flags, CfLine& line, Generation generation) {
  CfInstruction& cf = line.cf;
  const CfFormat format = info(cf.op).format;
  const bool alu = format == CfFormat::alu_clause || format == CfFormat::alu_extended;
  const bool exports = format >= CfFormat::swizzled_export;
  if (format == CfFormat::alu_clause) alu_clause_flags(flags, line, generation);
  if (format == CfFormat::alu_extended) window_flags(flags, cf.kcache, 2, generation);
  if (format == CfFormat::fetch_clause) clause_flags(flags, line);
  if (exports) export_flags(flags, cf, generation);
  if (!alu && !exports) flow_flags(flags, line, generation);
  flags.word("NO_BARRIER", cf.barrier, false);
  if (flags.custom("BARRIER")) cf.barrier = true;
  const Features& has = features(generation);
  if (has_whole_quad_bit(format, has)) flags.word("WHOLE_QUAD WHOLE_QUAD_MODE WQM", cf.whole_quad_mode);
  if (!alu) flags.word(has.wide_cf_fields ? "VPM VALID_PIX" : "VALID_PIX VPM", cf.valid_pixel_mode);
  if (!alu && flags.custom("END_OF_PROGRAM")) cf.end_of_program = true;
  flags.odd_bits(cf.odd_bits, 2);
}

CfLine read_cf(Scanner& scanner, const CfName& name, Generation generation) {
  CfLine line{{.op = name.op, .end_of_program = name.op == CfOp::END}};
  const Flags::List list = [&](Flags& flags) { cf_flags(flags, line, generation); };
  const CfOpInfo& op = info(name.op);
  scanner.word();
  scanner.accept(":");
  if (op.format >= CfFormat::swizzled_export) read_export(scanner, name, line.cf, generation);
  if (op.format == CfFormat::plain) read_plain_operands(scanner, line);
  if (op.has(flag::jumps) && !scanner.peek_word().empty() && !Flags::starts(scanner, list)) {
    const size_t start = scanner.position();
    const std::string_view word = scanner.word();
    if (scanner.peek() == '(')
      scanner.rewind(start);
    else
      line.target = word;
  }
  Flags::read(scanner, op.name, list);
  return line;
}

std::string format_cf(const CfInstruction& cf, Generation generation) {
  CfLine line{cf};
  if (const uint32_t count = clause_length(cf, generation)) line.count = count;
  return format_head(cf, generation) + Flags::write([&](Flags& flags) { cf_flags(flags, line, generation); });
}

}  // namespace vliw5::assembler
