#include "frontend_il/parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "frontend_il/compiler.hpp"
#include "frontend_il/parse/declarations.hpp"
#include "frontend_il/parse/instructions.hpp"
#include "isa/metadata_text.hpp"
#include "support/text.hpp"

namespace vliw5::il {
namespace {

constexpr size_t max_text_bytes = 16U << 20;
constexpr size_t max_nesting = 128;

// Gathers instructions into their blocks, and blocks into main, functions and macros.
class Parser {
 public:
  explicit Parser(Module& module) : module_(module) {}

  void parse_line(Scanner in) {
    while (!in.at_end()) {
      const Place place = in.place();
      if (ended_) in.fail(place, "text after 'end'; a file holds one program");
      if (in.rest().starts_with("il_")) {
        parse_header(in);
      } else {
        if (module_.header.line == 0 && !macro_ && !in.rest().starts_with("mdef"))
          in.expected("the program's header, il_ps_2_0 or il_cs_2_0");
        if (!parse_declaration(in, module_.declared, macro_ ? macro_literals_ : literals_)) add(parse_instruction(in));
      }
      // AMD's parser went by tokens, and real programs have lost the line break between two instructions.
      if (!in.at_end() && !peek_spelling(in) && !in.rest().starts_with("dcl_")) in.expected("the end of the line");
    }
  }

  void finish() {
    const Place last{static_cast<int>(module_.lines.size()), 0};
    require_closed_macro();
    if (module_.header.line == 0) module_.fail(last, "expected the program's header, il_ps_2_0 or il_cs_2_0");
    close_routine();
    if (!ended_) module_.fail(last, "expected 'end' before the end of the file");
    resolve(module_.main, literals_);
    for (auto& [label, body] : module_.functions) resolve(body, literals_);
    module_.for_each_routine([&](const std::vector<Instruction>& body) { check_calls(body); });
  }

 private:
  struct OpenBlock {
    Instruction instruction;
    bool in_else = false;
    std::set<uint64_t> cases;
  };

  void parse_header(Scanner& in) {
    if (module_.header.line != 0 || macro_) in.fail(in.place(), "a program has one header, outside its macros");
    module_.header = in.place();
    in.advance(3);
    const std::string_view stage = in.letters();
    if (stage != "ps" && stage != "cs" && stage != "vs" && stage != "gs" && stage != "hs" && stage != "ds")
      in.fail(module_.header, "expected the program's header, il_ps_2_0 or il_cs_2_0");
    module_.stage = stage == "ps" ? Stage::pixel : stage == "cs" ? Stage::compute : Stage::graphics;
    in.advance(in.peek_word().size());
  }

  std::vector<Instruction>& current_block(const Instruction& next) {
    if (!open_.empty())
      return open_.back().in_else ? open_.back().instruction.else_body : open_.back().instruction.body;
    if (macro_) return macro_->body;
    if (!routine_) module_.fail(next.place, "expected 'func' or 'end'; this instruction is in no function");
    return *routine_;
  }

  void add(Instruction instruction) {
    using enum Opcode;
    if (++instructions_ > max_instructions)
      module_.fail(instruction.place, fmt::format("a program has at most {} instructions", max_instructions));
    switch (instruction.op) {
      case if_:
      case whileloop:
      case loop:
      case switch_: return open_block(std::move(instruction));
      case else_: return begin_else(instruction);
      case endif: return close_block(instruction, if_, if_);
      case endloop: return close_block(instruction, whileloop, loop);
      case endswitch: return close_block(instruction, switch_, switch_);
      case func: return begin_function(instruction);
      case mdef: return begin_macro(instruction);
      case mend: return end_macro(instruction);
      case end: ended_ = true; [[fallthrough]];
      case endmain:
      case endfunc: return close_routine();
      case nop: return;
      case case_:
      case default_: check_case(instruction); break;
      case break_:
      case continue_: check_inside_loop(instruction); break;
      default: break;
    }
    current_block(instruction).push_back(std::move(instruction));
  }

  void open_block(Instruction instruction) {
    if (open_.size() == max_nesting)
      module_.fail(instruction.place, fmt::format("blocks nest more than {} deep", max_nesting));
    open_.push_back({std::move(instruction)});
  }

  OpenBlock& innermost(const Instruction& word, Opcode opener, Opcode other_opener) {
    if (open_.empty()) module_.fail(word.place, fmt::format("'{}' is in no block", word.spelling->name));
    const Instruction& open = open_.back().instruction;
    if (open.op != opener && open.op != other_opener)
      module_.fail(word.place, fmt::format("'{}' does not belong to the '{}' of line {}", word.spelling->name,
                                           open.spelling->name, open.place.line));
    return open_.back();
  }

  void begin_else(const Instruction& word) {
    OpenBlock& block = innermost(word, Opcode::if_, Opcode::if_);
    if (block.in_else) module_.fail(word.place, "expected 'endif'; this if already has an 'else'");
    block.in_else = true;
  }

  void close_block(const Instruction& word, Opcode opener, Opcode other_opener) {
    Instruction block = std::move(innermost(word, opener, other_opener).instruction);
    open_.pop_back();
    current_block(block).push_back(std::move(block));
  }

  void check_case(const Instruction& word) {
    const uint64_t key = word.op == Opcode::case_ ? word.label : UINT64_MAX;
    if (!innermost(word, Opcode::switch_, Opcode::switch_).cases.insert(key).second)
      module_.fail(word.place, "the switch already has this label");
  }

  void check_inside_loop(const Instruction& word) const {
    const auto takes_it = [&](const OpenBlock& block) {
      return block.instruction.op != Opcode::if_ &&
             (block.instruction.op != Opcode::switch_ || word.op == Opcode::break_);
    };
    if (std::none_of(open_.begin(), open_.end(), takes_it))
      module_.fail(word.place, fmt::format("'{}' is in no loop", word.spelling->name));
  }

  void require_closed_blocks() const {
    if (open_.empty()) return;
    const Instruction& open = open_.back().instruction;
    const char* closer = open.op == Opcode::if_ ? "endif" : open.op == Opcode::switch_ ? "endswitch" : "endloop";
    module_.fail(open.place, fmt::format("this '{}' has no '{}'", open.spelling->name, closer));
  }

  void require_closed_macro() const {
    if (macro_) module_.fail(macro_place_, "this macro has no 'mend'");
  }

  void close_routine() {
    require_closed_blocks();
    require_closed_macro();
    routine_ = nullptr;
  }

  void begin_function(const Instruction& word) {
    close_routine();
    const auto [function, is_new] = module_.functions.try_emplace(word.label);
    if (!is_new) module_.fail(word.place, fmt::format("function {} is already defined", word.label));
    routine_ = &function->second;
  }

  void begin_macro(const Instruction& word) {
    require_closed_blocks();
    require_closed_macro();
    const auto [macro, is_new] = module_.macros.try_emplace(word.label, Macro{word.macro_inputs, word.macro_outputs});
    if (!is_new) module_.fail(word.place, fmt::format("macro {} is already defined", word.label));
    macro_ = &macro->second;
    macro_place_ = word.place;
  }

  void end_macro(const Instruction& word) {
    require_closed_blocks();
    if (!macro_) module_.fail(word.place, "'mend' is in no macro");
    resolve(macro_->body, macro_literals_);
    macro_ = nullptr;
    macro_literals_ = {};
  }

  void resolve(Operand& operand, const Literals& literals) const {
    literals.resolve(operand, module_);
    const bool input = operand.kind == RegisterKind::macro_in;
    if (!input && operand.kind != RegisterKind::macro_out) return;
    if (!macro_) module_.fail(operand.place, "only a macro has in and out registers");
    const uint32_t count = input ? macro_->inputs : macro_->outputs;
    if (operand.number >= count)
      module_.fail(operand.place, fmt::format("the macro declares _{}({})", input ? "in" : "out", count));
  }

  void resolve(std::vector<Instruction>& block, const Literals& literals) const {
    for (Instruction& instruction : block) {
      for (Operand& operand : instruction.results) resolve(operand, literals);
      for (Operand& operand : instruction.sources) resolve(operand, literals);
      resolve(instruction.body, literals);
      resolve(instruction.else_body, literals);
    }
  }

  void check_calls(const std::vector<Instruction>& block) const {
    for (const Instruction& instruction : block) {
      if (instruction.op == Opcode::call && !module_.functions.contains(instruction.label))
        module_.fail(instruction.place, fmt::format("there is no 'func {}'", instruction.label));
      if (instruction.op == Opcode::mcall) check_macro_call(instruction);
      check_calls(instruction.body);
      check_calls(instruction.else_body);
    }
  }

  void check_macro_call(const Instruction& call) const {
    const auto found = module_.macros.find(call.label);
    if (found == module_.macros.end()) module_.fail(call.place, fmt::format("there is no 'mdef({})'", call.label));
    const Macro& macro = found->second;
    if (call.results.size() != macro.outputs || call.sources.size() != macro.inputs)
      module_.fail(call.place, fmt::format("macro {} declares _out({})_in({}), but the call has {} and {}", call.label,
                                           macro.outputs, macro.inputs, call.results.size(), call.sources.size()));
  }

  Module& module_;
  std::vector<Instruction>* routine_ = &module_.main;
  Macro* macro_ = nullptr;
  Place macro_place_;
  std::vector<OpenBlock> open_;
  Literals literals_, macro_literals_;
  size_t instructions_ = 0;
  bool ended_ = false;
};

// Of the header, where a C program has it in a string; or npos.
size_t quoted_header(std::string_view code) { return std::min(code.find("\"il_ps_"), code.find("\"il_cs_")); }

void refuse_c_strings(const Module& module, const std::vector<std::string>& code) {
  for (size_t i = 0; i < code.size() && !trim(code[i]).starts_with("il_"); ++i)
    if (const size_t column = quoted_header(code[i]); column != std::string::npos)
      module.fail({static_cast<int>(i + 1), static_cast<int>(column + 1)},
                  "this is IL inside a C string; remove the quotes, and put a line break for each \\n");
}

bool read_code_shapes(std::string_view setting, Module& module, Place place) {
  const size_t equals = setting.find('=');
  if (to_lower(trim(setting.substr(0, equals))) != "codeshapes") return false;
  const std::string shapes = to_lower(trim(setting.substr(equals + 1)));
  if (shapes != "amd" && shapes != "tight") module.fail(place, "vliw5:CodeShapes is 'amd' or 'tight'");
  module.amd_shapes = shapes == "amd";
  return true;
}

// What a launch must know and IL cannot declare, such as a kernel's arguments, has the keys of a listing's footer.
void read_metadata(Module& module) {
  constexpr std::string_view mark = ";vliw5:";
  for (size_t i = 0; i < module.lines.size(); ++i) {
    const std::string_view line = trim(module.lines[i]);
    if (to_lower(line.substr(0, mark.size())) != mark || line.find('=') == line.npos) continue;
    if (read_code_shapes(line.substr(mark.size()), module, {static_cast<int>(i + 1), 1})) continue;
    try {
      isa::read_metadata_line(line.substr(1), module.metadata);
    } catch (const InputError& error) {
      module.fail({static_cast<int>(i + 1), 1}, error.what());
    }
  }
}

}  // namespace

void Module::fail(Place place, const std::string& cause) const {
  if (origin) throw InputError({source_name, static_cast<int>(origin->lines.at(place.line))}, origin->context + cause);
  const bool known = place.line >= 1 && static_cast<size_t>(place.line) <= lines.size();
  throw InputError({source_name, place.line, place.column, known ? lines[place.line - 1] : ""}, cause);
}

Module parse(std::string_view text, const std::string& source_name, const Origin* origin) {
  Module module;
  module.origin = origin;
  module.source_name = source_name;
  if (text.size() > max_text_bytes) module.fail({}, fmt::format("an IL file has at most {} MiB", max_text_bytes >> 20));
  module.lines = source_lines(text, source_name);
  Parser parser(module);
  int line = 0;
  const std::vector<std::string> all_code = code_lines(module.lines);
  refuse_c_strings(module, all_code);
  for (const std::string& code : all_code) parser.parse_line(Scanner(module, code, ++line));
  parser.finish();
  read_metadata(module);
  return module;
}

bool is_il(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return false;  // Whoever reads it refuses UTF-16.
  for (const std::string& line : code_lines(source_lines(text.substr(0, max_line_bytes)))) {
    const std::string_view code = std::string_view(line).substr(std::min(line.find_first_not_of(' '), line.size()));
    if (code.starts_with("il_") || code.starts_with("dcl_") || code.starts_with("mdef(")) return true;
    if (quoted_header(code) != code.npos) return true;
  }
  return false;
}

}  // namespace vliw5::il
