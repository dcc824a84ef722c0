#include "frontend_il/parse/instructions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "frontend_il/parse/operands.hpp"
#include "support/text.hpp"

namespace vliw5::il {
namespace {

constexpr uint32_t max_macro_arguments = 256;

// Real IL that has no meaning in a kernel, or that needs state which no launch can bind.
constexpr std::string_view graphics_only[] = {"sample_c",
                                              "sample_ext",
                                              "sample_l_ext",
                                              "sample_b_ext",
                                              "sample_g_ext",
                                              "load_ext",
                                              "load_fptr",
                                              "fetch4po",
                                              "fetch4_po",
                                              "fetch4_ext",
                                              "sampleinfo",
                                              "samplepos",
                                              "texldb",
                                              "texldd",
                                              "texldms",
                                              "texweight",
                                              "project",
                                              "noise",
                                              "emit",
                                              "cut",
                                              "eval_",
                                              "hs_",
                                              "endphase",
                                              "memexport",
                                              "memimport",
                                              "scatter",
                                              "fcall",
                                              "initv",
                                              "init_shared_registers"};

void parse_offsets(Scanner& in, Instruction& instruction) {
  in.expect('(');
  size_t axis = 0;
  do {
    in.skip_blanks();
    const Place place = in.place();
    const float halves = 2 * in.real();
    if (!(halves >= -128 && halves <= 127) || halves != std::floor(halves))
      in.fail(place, "expected a texel offset from -64 to 63.5, in steps of 0.5");
    instruction.offset_half_texels[axis++] = static_cast<int8_t>(halves);
  } while (axis < 3 && in.accept(','));
  in.expect(')');
}

void parse_zeroop(Scanner& in, Instruction& instruction) {
  const size_t index = in.choice_in_parentheses("a result for zero", {"zero", "fltmax", "infinity", "inf_else_max"});
  instruction.zeroop = static_cast<ZeroOp>(std::min<size_t>(index, 2));
}

void parse_compare_value(Scanner& in, Instruction& instruction) {
  in.expect('(');
  instruction.compare_value = in.real();
  in.expect(')');
}

void parse_matrix(Scanner& in, Instruction& instruction) {
  const std::vector<std::string> shapes = {"4x4", "4x3", "3x4", "3x3", "3x2"};
  const std::string& shape = shapes[in.choice_in_parentheses("a shape", shapes)];
  instruction.matrix_columns = static_cast<uint8_t>(shape[0] - '0');
  instruction.matrix_rows = static_cast<uint8_t>(shape[2] - '0');
}

void parse_coordinate_type(Scanner& in, Instruction& instruction) {
  const size_t index = in.choice_in_parentheses("a coordinate type", {"unknown", "normalized", "unnormalized"});
  if (index != 0) instruction.normalized = index == 1;
}

void parse_id(Scanner& in, Instruction& instruction) { instruction.id = in.number_in_parentheses("an id", 255); }

struct OptionName {
  std::string_view name;
  uint32_t option;
  void (*parse_argument)(Scanner&, Instruction&) = nullptr;
};

constexpr OptionName option_names[] = {
    {"_ieee", option::ieee},
    {"_zeroop", option::zeroop, parse_zeroop},
    {"_relop", option::relop,
     [](Scanner& in, Instruction& i) {
       i.relop = static_cast<Relop>(in.choice_in_parentheses("a comparison", {"eq", "ne", "lt", "le", "gt", "ge"}));
     }},
    {"_cmpval", option::cmpval, parse_compare_value},
    {"_nrm3", option::nrm3},
    {"_nrm4", option::nrm4},
    {"_normalize", option::normalize},
    {"_matrix", option::matrix, parse_matrix},
    {"_fine", option::fine},
    {"_id", option::id, parse_id},
    {"_resource", option::id, parse_id},
    {"_sampler", option::sampler,
     [](Scanner& in, Instruction& i) { i.sampler = in.number_in_parentheses("a sampler", 17); }},
    {"_stage", option::stage,
     [](Scanner& in, Instruction& i) { i.id = i.sampler = in.number_in_parentheses("a stage", 17); }},
    {"_shadowmode", option::offset, [](Scanner& in, Instruction&) { in.choice_in_parentheses("a mode", {"never"}); }},
    {"_aoffimmi", option::offset, parse_offsets},
    {"_addroffimmi", option::offset, parse_offsets},
    {"_coordtype", option::coordtype, parse_coordinate_type},
    {"_compselect", option::compselect,
     [](Scanner& in, Instruction& i) {
       i.component = in.choice_in_parentheses("a channel", {"x", "y", "z", "w", "r", "g", "b", "a"}) % 4;
     }},
    {"_uint", option::uint},
    {"_uav", option::uav},
    {"_cached", option::caching, [](Scanner&, Instruction& i) { i.cached = true; }},
    {"_uncached", option::caching},
    {"_aligned", option::caching},
    {"_size", option::size,
     [](Scanner& in, Instruction& i) {
       i.size_bytes = 1U << in.choice_in_parentheses("a size", {"byte", "short", "dword"});
     }},
    {"_arena", option::arena},
    {"_neighborexch", option::neighbor_exchange},
    {"_sharingmode", option::sharing_mode,
     [](Scanner& in, Instruction& i) { i.lds_absolute = in.choice_in_parentheses("a mode", {"rel", "abs"}) == 1; }},
    {"_loffset", option::lds_offset,
     [](Scanner& in, Instruction& i) { i.lds_offset = in.number_in_parentheses("an offset in dwords", 60); }},
    {"_rep", option::repeat},
    {"_repeat", option::repeat},
    {"_threads", option::fence_threads},
    {"_lds", option::fence_lds},
    {"_memory", option::fence_memory},
    {"_mem_write_only", option::fence_memory},
    {"_mem_read_only", option::fence_memory},
    {"_sr", option::fence_sr},
    {"_gds", option::fence_gds},
    {"_in", option::macro_in,
     [](Scanner& in, Instruction& i) { i.macro_inputs = in.number_in_parentheses("a count", max_macro_arguments); }},
    {"_out", option::macro_out,
     [](Scanner& in, Instruction& i) { i.macro_outputs = in.number_in_parentheses("a count", max_macro_arguments); }},
    {"_outline", option::outline},
};

bool parse_result_modifier(Scanner& in, Instruction& instruction) {
  // Nothing here is ever refactored, so every instruction is precise.
  if (in.accept_word("_prec") || in.accept_word("_precmask")) {
    if (in.peek() != '(') return true;
    in.take_while("(xyzw_");
    in.expect(')');
    return true;
  }
  const char type = instruction.spelling->result_type();
  if (type != 'f' && type != 'b' && type != 'd') return false;
  if (in.accept_word("_sat")) return instruction.saturate = true;
  constexpr std::pair<std::string_view, int8_t> scales[] = {{"_x2", 1},  {"_x4", 2},  {"_x8", 3},
                                                            {"_d2", -1}, {"_d4", -2}, {"_d8", -3}};
  for (const auto& [name, log2] : scales) {
    if (!in.accept_word(name)) continue;
    instruction.scale_log2 = log2;
    return true;
  }
  return false;
}

// A name that starts with d is most likely meant for doubles, which a float instruction would silently misread.
bool may_be_meant(const Spelling& spelling, std::string_view word) {
  if (!word.starts_with('d') || spelling.needs == Needs::doubles) return true;
  return spelling.name.starts_with('d') && word.substr(0, word.find('_')).size() <= spelling.name.size();
}

[[noreturn]] void fail_unknown_name(Scanner& in, Place place, std::string_view word) {
  word = word.substr(0, 64);
  for (const std::string_view prefix : graphics_only)
    if (word.starts_with(prefix))
      in.fail(place, fmt::format("'{}' is not supported in a pixel or compute kernel", word));
  const Spelling* single = word.starts_with('d') ? find_spelling(word.substr(1)) : nullptr;
  if (single && single->result_type() == 'f')
    in.fail(place, fmt::format("unknown instruction '{}': IL has '{}' only for floats", word, single->name));
  std::vector<std::string> names;
  for (const Spelling& spelling : spellings()) {
    if (!may_be_meant(spelling, word)) continue;
    names.push_back(spelling.name);
    if (word.find('_') == std::string_view::npos) continue;
    for (const OptionName& known : option_names)
      if (spelling.options & known.option) names.push_back(spelling.name + std::string(known.name));
  }
  in.fail(place, fmt::format("unknown instruction '{}'{}", word, suggestion(word, names)));
}

void parse_option(Scanner& in, Instruction& instruction, std::string_view word) {
  if (parse_result_modifier(in, instruction)) return;
  std::vector<std::string> allowed;
  for (const OptionName& known : option_names) {
    if (!(instruction.spelling->options & known.option)) continue;
    if (in.accept_word(known.name)) {
      instruction.options |= known.option;
      if (known.parse_argument) known.parse_argument(in, instruction);
      return;
    }
    allowed.emplace_back(known.name);
  }
  if (in.place().column < instruction.place.column + static_cast<int>(word.size()))
    fail_unknown_name(in, instruction.place, word);
  in.expected(fmt::format("an option of '{}': {}", instruction.spelling->name, fmt::join(allowed, ", ")));
}

void require_options(Scanner& in, const Instruction& instruction) {
  const uint32_t missing = instruction.spelling->options & ~instruction.options;
  for (const OptionName& known : option_names)
    if (missing & known.option & (option::relop | option::matrix | option::stage))
      in.expected(fmt::format("{}(...) after '{}'", known.name, instruction.spelling->name));
  if (missing & option::id)
    in.expected(instruction.spelling->options & (option::sampler | option::uint) ? "_resource(N)" : "_id(N)");
  if (instruction.op == Opcode::fence && instruction.options == 0)
    in.expected("what to fence: _threads, _lds, _memory, _sr or _gds");
}

void parse_operand_list(Scanner& in, std::vector<Operand>& list, Operand (*parse_one)(Scanner&)) {
  in.expect('(');
  if (in.accept(')')) return;
  do {
    if (list.size() == max_macro_arguments)
      in.fail(in.place(), fmt::format("a macro has at most {} inputs, and as many outputs", max_macro_arguments));
    list.push_back(parse_one(in));
  } while (in.accept(','));
  in.expect(')');
}

void parse_operands(Scanner& in, Instruction& instruction) {
  const Spelling& spelling = *instruction.spelling;
  const size_t results = spelling.result_type() ? 1 : 0, count = results + spelling.source_types().size();
  const auto fail_count = [&] {
    in.fail(in.place(), fmt::format("'{}' takes {} operand{}", spelling.name, count, count == 1 ? "" : "s"));
  };
  instruction.sources.reserve(count - results);
  for (size_t i = 0; i < count; ++i) {
    if (in.at_end()) fail_count();
    if (i > 0) in.expect(',');
    if (i < results)
      instruction.results.push_back(parse_destination(in));
    else
      instruction.sources.push_back(parse_source(in));
  }
  if (in.accept(',') && instruction.op != Opcode::call) fail_count();
  if (results && (spelling.result_type() == 'm') != (instruction.results[0].kind == RegisterKind::mem))
    in.fail(instruction.results[0].place,
            spelling.result_type() == 'm' ? "expected 'mem' and a write mask" : "only a store can write to 'mem'");
}

}  // namespace

const Spelling* peek_spelling(const Scanner& in) {
  constexpr size_t longest_name = 32;
  std::string_view word = in.peek_word().substr(0, longest_name);
  while (true) {
    if (const Spelling* spelling = find_spelling(word)) return spelling;
    const size_t underscore = word.rfind('_');
    if (underscore == std::string_view::npos) return nullptr;
    word = word.substr(0, underscore);
  }
}

std::vector<std::string> options_of(const Spelling& spelling) {
  std::vector<std::string> names;
  for (const OptionName& known : option_names)
    if (spelling.options & known.option)
      names.push_back(std::string(known.name) + (known.parse_argument ? "(...)" : ""));
  return names;
}

Instruction parse_instruction(Scanner& in) {
  Instruction instruction;
  instruction.place = in.place();
  const std::string_view word = in.peek_word();
  if (word.empty()) in.expected("an instruction");
  instruction.spelling = peek_spelling(in);
  if (!instruction.spelling) fail_unknown_name(in, instruction.place, word);
  const Opcode op = instruction.op = instruction.spelling->op;
  in.advance(instruction.spelling->name.size());

  if (op == Opcode::mdef || op == Opcode::mcall) instruction.label = in.number_in_parentheses("a macro's number");
  for (in.skip_blanks(); in.peek() == '_'; in.skip_blanks()) parse_option(in, instruction, word);
  require_options(in, instruction);

  if (op == Opcode::mcall) {
    in.accept(',');
    parse_operand_list(in, instruction.results, parse_destination);
    in.accept(',');
    parse_operand_list(in, instruction.sources, parse_source);
    return instruction;
  }
  parse_operands(in, instruction);
  if (op == Opcode::call || op == Opcode::func) instruction.label = in.number("a function's number");
  if (op == Opcode::case_) instruction.label = in.literal();
  return instruction;
}

}  // namespace vliw5::il
