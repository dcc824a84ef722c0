#include "assembler/alu_syntax.hpp"

#include <fmt/core.h>

#include "isa/operands.hpp"
#include "support/text.hpp"

namespace vliw5::assembler {
namespace {

using namespace isa;

constexpr std::string_view scales[] = {"", "*2", "*4", "/2"}, scaled_op_suffixes[] = {"", "_M2", "_M4", "_D2"};
constexpr std::string_view vector_swizzles[] = {"VEC_012", "VEC_021", "VEC_120", "VEC_102", "VEC_201", "VEC_210"};
constexpr std::string_view t_swizzles[] = {"SCL_210", "SCL_122", "SCL_212", "SCL_221"};
constexpr std::string_view mova_destinations[] = {
    "AR", "CF_PC", "CF_IDX0", "CF_IDX1", "CLAUSE_GLOBAL_0", "CLAUSE_GLOBAL_1", "CLAUSE_GLOBAL_2", "CLAUSE_GLOBAL_3"};
constexpr std::string_view unread_sources[] = {"SRC0", "SRC1", "SRC2"};

NumberUse number_use(AluOp op, int source) {
  const AluOpInfo& row = info(op);
  const bool selected = source > 0 && (op == AluOp::CNDE || op == AluOp::CNDGT || op == AluOp::CNDGE);
  if (row.source_types[source] == ValueType::i32) return NumberUse::integer;
  return row.source_types[source] == ValueType::f32 && op != AluOp::MOV && !selected ? NumberUse::arithmetic
                                                                                     : NumberUse::bits;
}

// Other tools print every source field of these, read or not.
bool takes_spare_operands(AluOp op) {
  return info(op).result == ValueType::none || info(op).has(flag::sets_predicate) || info(op).has(flag::chained) ||
         op == AluOp::MAX4 || op == AluOp::NOT_INT || op == AluOp::MOVA_GPR_INT || op == AluOp::FLT_TO_UINT4;
}

// Never a float operation for one on doubles.
std::string opcode_hint(std::string_view name) {
  const auto is_double = [](std::string_view word) { return word.find("64") != word.npos; };
  std::vector<std::string> known = spellings_of<AluOp>();
  if (is_double(name)) std::erase_if(known, [&](const std::string& word) { return !is_double(word); });
  return suggestion(name, known);
}

AluOp read_opcode(Scanner& scanner) {
  const std::string_view name = scanner.peek_word();
  if (name.empty()) scanner.expected("an ALU opcode");
  const auto op = find_op<AluOp>(name);
  if (!op) scanner.fail(fmt::format("unknown ALU opcode {}{}", quoted(name), opcode_hint(name)));
  scanner.word();
  return *op;
}

// Three-source ops have no scale field, but some have an opcode for each scale.
void read_scale(Scanner& scanner, AluInstruction& alu) {
  for (size_t i = 1; i < std::size(scales); ++i) {
    if (!scanner.accept(scales[i])) continue;
    const auto scaled = find_op<AluOp>(fmt::format("{}{}", info(alu.op).name, scaled_op_suffixes[i]));
    if (scaled)
      alu.op = *scaled;
    else
      alu.omod = static_cast<OutputModifier>(i);
    return;
  }
  if (scanner.peek() == '*' || scanner.peek() == '/') scanner.fail("the hardware's scales are *2, *4 and /2");
}

void read_predicate(Scanner& scanner, AluInstruction& alu) {
  if (scanner.accept("(P)")) alu.pred_sel = PredicateSelect::when_one;
  if (scanner.accept("(!P)")) alu.pred_sel = PredicateSelect::when_zero;
}

bool skip_queue_destination(Scanner& scanner) {
  const size_t start = scanner.position();
  if ((scanner.accept_word("QAB") || scanner.accept_word("QA")) && scanner.peek() != '.' && scanner.peek() != '[')
    return true;
  scanner.rewind(start);
  return false;
}

// Returns whether a destination was written. An op without a result needs none.
bool read_result(Scanner& scanner, AluLine& line) {
  const AluOpInfo& op = info(line.alu.op);
  line.alu.write = false;
  const std::string_view word = scanner.peek_word();
  if (!word.empty() && word.find_first_not_of('_') == word.npos) {
    scanner.word();
    scanner.channel();
    return true;
  }
  if (op.has(flag::lds)) return skip_queue_destination(scanner);
  if (op.has(flag::loads_ar) && (scanner.accept_word("AR") || scanner.accept_word("A0"))) {
    scanner.channel();
    return true;
  }
  if (op.result == ValueType::none && !at_register(scanner)) return false;
  line.alu.write = true;
  line.destination = read_destination(scanner);
  return true;
}

void read_sources(Scanner& scanner, AluLine& line, bool after_destination, Generation generation) {
  const AluOp op = line.alu.op;
  const int needed = info(op).sources, most = takes_spare_operands(op) ? encoded_sources(op) : needed;
  const auto miscounted = [&] {
    scanner.fail(fmt::format("{} takes {}{} source{}", info(op).name,
                             info(op).result == ValueType::none ? "" : "a destination and ", needed,
                             needed == 1 ? "" : "s"));
  };
  for (int i = 0;; ++i) {
    const bool separated = (i == 0 && !after_destination && needed > 0) || scanner.accept(",");
    if (i >= needed && (!separated || scanner.at_end() ||
                        Flags::starts(scanner, [&](Flags& flags) { alu_flags(flags, line, generation); })))
      return;
    if (i == most || scanner.at_end()) miscounted();
    if (!separated) scanner.expected("','");
    line.sources[i] = read_source(scanner, number_use(op, i), generation);
  }
}

void swizzle_flags(Flags& flags, AluLine& line) {
  for (size_t i = 0; i < std::size(vector_swizzles); ++i) {
    const bool is_set = i != 0 && line.alu.bank_swizzle == i;
    const bool as_t = line.slot == t_slot && i < std::size(t_swizzles);
    // Some tools print the vector name in slot t too.
    if (flags.custom(vector_swizzles[i], is_set && !as_t) || (as_t && flags.custom(t_swizzles[i], is_set))) {
      line.alu.bank_swizzle = static_cast<uint8_t>(i);
      line.swizzle_stated = true;
    }
  }
}

void mask_op_flags(Flags& flags, AluInstruction& alu) {
  flags.word("BREAK", alu.mask_op, MaskOp::break_loop);
  flags.word("CONTINUE", alu.mask_op, MaskOp::continue_loop);
  flags.word("KILL", alu.mask_op, MaskOp::kill);
}

// Fields that are encoded but have no effect, so that a disassembly loses nothing.
void idle_field_flags(Flags& flags, AluLine& line, Generation generation) {
  const auto idle_operand = [&](std::string_view name, Operand& operand, bool shown) {
    if (flags.writing() && shown) flags.put(name, format_source(operand, NumberUse::bits, generation, -1));
    if (!flags.custom(name)) return false;
    flags.scanner().expect("(");
    operand =
        name == "DST" ? read_destination(flags.scanner()) : read_source(flags.scanner(), NumberUse::bits, generation);
    flags.scanner().expect(")");
    return true;
  };
  Operand destination = line.destination.value_or(Operand{});
  if (!line.alu.write && idle_operand("DST", destination, line.destination.has_value())) line.destination = destination;
  for (int i = info(line.alu.op).sources; i < encoded_sources(line.alu.op); ++i)
    idle_operand(unread_sources[i], line.sources[i], line.sources[i].source != Source{});
  flags.odd_bits(line.alu.odd_bits, 2);
}

void literal_flag(Flags& flags, AluLine& line) {
  if (const auto& all = line.literals; all && flags.writing())
    flags.put("LITERALS", fmt::format("0x{:X}, 0x{:X}, 0x{:X}, 0x{:X}", (*all)[0], (*all)[1], (*all)[2], (*all)[3]));
  if (!flags.custom("LITERALS")) return;
  line.literals.emplace();
  flags.scanner().expect("(");
  for (uint32_t& literal : *line.literals) {
    literal = static_cast<uint32_t>(flags.scanner().integer(INT32_MIN, UINT32_MAX));
    if (!flags.scanner().accept(",")) break;
  }
  flags.scanner().expect(")");
}

bool has_unshown_literal(const Bundle& bundle) {
  std::array<uint32_t, 4> unshown = bundle.literals;
  for (const auto& alu : bundle.slots)
    for (int i = 0; alu && i < encoded_sources(alu->op); ++i)
      if (alu->src[i].sel == sel::literal) unshown[alu->src[i].chan % channels] = 0;
  return unshown != std::array<uint32_t, 4>{};
}

AluLine line_of(const Bundle& bundle, int slot, Generation generation) {
  const AluInstruction& alu = *bundle.slots[slot];
  AluLine line{slot, alu};
  for (size_t i = 0; i < alu.src.size(); ++i)
    line.sources[i] = {alu.src[i], alu.index_mode, bundle.literals[alu.src[i].chan % channels]};
  const int usual_channel = slot == t_slot ? masked_t_channel(bundle, generation) : slot;
  if (alu.write || alu.dst_gpr != 0 || alu.dst_rel || alu.dst_chan != usual_channel)
    line.destination = {{.sel = alu.dst_gpr, .chan = alu.dst_chan, .rel = alu.dst_rel}, alu.index_mode};
  line.no_update = info(alu.op).has(flag::sets_predicate) && !alu.update_exec_mask && !alu.update_pred;
  bool first = true;
  for (int i = 0; i < slot; ++i) first &= !bundle.slots[i];
  if (first && has_unshown_literal(bundle)) line.literals = bundle.literals;
  return line;
}

void clear_idle_fields(AluLine& line) {
  std::fill(line.sources.begin() + info(line.alu.op).sources, line.sources.end(), Operand{});
  if (!line.alu.write) line.destination.reset();
  line.alu.odd_bits = {};
}

std::string format_result(const AluLine& line, Generation generation) {
  const AluOpInfo& op = info(line.alu.op);
  if (op.has(flag::pushes_a)) return op.has(flag::pushes_b) ? "QAB" : "QA";
  return line.alu.write && !op.has(flag::lds) ? format_source(*line.destination, NumberUse::bits, generation, -1)
                                              : "____";
}

}  // namespace

int masked_t_channel(const Bundle& bundle, Generation generation) {
  if (slots(bundle.slots[t_slot]->op, generation) != t_slot_only)
    for (int slot = 0; slot < channels; ++slot)
      if (bundle.slots[slot]) return slot;
  return 0;
}

void alu_flags(Flags& flags, AluLine& line, Generation generation) {
  AluInstruction& alu = line.alu;
  if (info(alu.op).has(flag::lds)) flags.number("OFFSET IDX_OFFSET", alu.lds_offset);
  swizzle_flags(flags, line);
  flags.word("CLAMP", alu.clamp);
  flags.word("UPDATE_EXEC_MASK UPDATE_EXECUTE_MASK", alu.update_exec_mask);
  flags.word("UPDATE_PRED", alu.update_pred);
  flags.word("NO_UPDATE", line.no_update);
  flags.word("PRED_SEL_ZERO (!P)", alu.pred_sel, PredicateSelect::when_zero);
  flags.word("PRED_SEL_ONE (P)", alu.pred_sel, PredicateSelect::when_one);
  if (flags.custom("PRED_SEL_OFF")) alu.pred_sel = PredicateSelect::always;
  if (features(generation).mask_ops) mask_op_flags(flags, alu);
  if (features(generation).mova_destinations && alu.op == AluOp::MOVA_INT)
    flags.choice("MOVA_DST", alu.mova_destination, mova_destinations);
  if (features(generation).fog_merge && encoded_sources(alu.op) == 2) flags.word("FOG_MERGE FOGMERGE", alu.fog_merge);
  literal_flag(flags, line);
  idle_field_flags(flags, line, generation);
}

AluLine read_alu(Scanner& scanner, int slot, Generation generation) {
  AluLine line{slot};
  read_predicate(scanner, line.alu);
  line.alu.op = read_opcode(scanner);
  read_scale(scanner, line.alu);
  scanner.accept(":");
  read_predicate(scanner, line.alu);
  read_sources(scanner, line, read_result(scanner, line), generation);
  if (line.alu.op == AluOp::MOVA_INT && line.alu.write && features(generation).mova_destinations)
    scanner.fail("here MOVA_INT writes no register; give it ____, and MOVA_DST if it is not to load AR");
  Flags::read(scanner, info(line.alu.op).name, [&](Flags& flags) { alu_flags(flags, line, generation); });
  return line;
}

std::string format_slot(const Bundle& bundle, int slot, Generation generation, SlotStyle style) {
  AluLine line = line_of(bundle, slot, generation);
  if (!style.idle_fields) clear_idle_fields(line);
  const AluOpInfo& op = info(line.alu.op);
  const std::string name = fmt::format("{}{}", op.name, scales[static_cast<size_t>(line.alu.omod)]);
  std::string text = fmt::format("{:{}} {}", name, style.name_width, format_result(line, generation));
  for (int i = 0; i < op.sources; ++i)
    text += ", " + format_source(line.sources[i], number_use(line.alu.op, i), generation, style.previous);
  return text + Flags::write([&](Flags& flags) { alu_flags(flags, line, generation); });
}

}  // namespace vliw5::assembler
