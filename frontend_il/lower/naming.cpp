// Tells the compiler which of its variables the user can name.
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "frontend_il/lower/context.hpp"
#include "frontend_il/symbols.hpp"
#include "support/text.hpp"

namespace vliw5::il {
namespace {

using compiler::debug::Storage;

DataType::Kind kind_of_letter(char letter) {
  using enum DataType::Kind;
  return letter == 'f' ? real : letter == 'd' ? half_of_double : letter == 'i' || letter == 'l' ? signed_integer : bits;
}

// IL that the user wrote.
class RegisterNamer {
 public:
  explicit RegisterNamer(const Context& context) : context_(context) {
    survey(context.module.main, 0);
    for (const auto& [label, body] : context.module.functions) survey(body, 0);
    for (const auto& [label, macro] : context.module.macros)
      if (!macro.body.empty()) survey(macro.body, macro.body.front().place.line);
  }

  std::vector<Symbol> symbols() {
    const std::vector<uint32_t> steps = first_steps();
    std::vector<Symbol> all;
    for (uint32_t index = 0; index < steps.size(); ++index) {
      const auto [kind, number, element] = context_.variable_names[index];
      Symbol& shared = by_name_[register_name(kind, number)];
      if (kind == RegisterKind::indexed) {
        shared.words.resize(size_t{context_.module.declared.indexed_arrays.at(number)} * isa::channels);
        fill(shared, element * isa::channels, Storage::Kind::variable, index * isa::channels, isa::channels);
      } else if (kind != RegisterKind::mem) {
        all.push_back(instance(shared, kind, index * isa::channels, steps[index]));
      }
    }
    for (const auto& [number, base] : context_.scratch_bases())
      fill(by_name_[register_name(RegisterKind::indexed, number)], 0, Storage::Kind::scratch, base * isa::channels,
           context_.module.declared.indexed_arrays.at(number) * isa::channels);
    for (const auto& [name, symbol] : by_name_)
      if (!symbol.words.empty()) all.push_back(symbol);
    return all;
  }

 private:
  static void fill(Symbol& symbol, uint32_t first, Storage::Kind kind, uint32_t id, uint32_t count) {
    symbol.words.resize(std::max<size_t>(symbol.words.size(), first + count));
    for (uint32_t i = 0; i < count; ++i) symbol.words[first + i] = {kind, id + i};
  }

  // Each call of a macro has temporaries of its own.
  Symbol instance(Symbol symbol, RegisterKind kind, uint32_t variable, uint32_t step) {
    fill(symbol, 0, Storage::Kind::variable, variable, isa::channels);
    symbol.first_step = step;
    if (kind != RegisterKind::temporary || step == 0) return symbol;
    symbol.first_line = macro_of_line_[context_.function.code[step - 1].line];
    if (symbol.first_line != 0) symbol.last_line = macro_ends_[symbol.first_line];
    return symbol;
  }

  // Where each register is first written, or 0.
  std::vector<uint32_t> first_steps() const {
    std::vector<uint32_t> steps(context_.variable_names.size());
    for (auto step = static_cast<uint32_t>(context_.function.code.size()); step > 0; --step)
      if (const ir::Instruction& set = context_.function.code[step - 1]; set.kind == ir::Kind::set)
        for (const uint32_t variable : set.results) steps[variable / isa::channels] = step;
    return steps;
  }

  // A macro goes by its first line.
  void survey(const std::vector<Instruction>& block, uint32_t macro) {
    for (const Instruction& instruction : block) {
      const auto line = static_cast<uint32_t>(instruction.place.line);
      macro_of_line_[line] = macro;
      macro_ends_[macro] = line;
      const std::string_view letters = instruction.spelling->source_types();
      for (size_t i = 0; i < instruction.sources.size(); ++i)
        note_source(instruction.sources[i], line, i < letters.size() ? letters[i] : 'b');
      for (const Operand& result : instruction.results) note_result(result, line, instruction.spelling->result_type());
      survey(instruction.body, macro);
      survey(instruction.else_body, macro);
    }
  }

  Symbol& symbol_of(const Operand& operand) {
    const std::string name = register_name(operand.kind, operand.number);
    by_name_[name].name = name;
    return by_name_[name];
  }

  void note_source(const Operand& source, uint32_t line, char letter) {
    for (const Operand& index : source.index) note_source(index, line, 'i');
    Symbol& symbol = symbol_of(source);
    for (size_t c = 0; c < (letter == 'd' ? 2 : isa::channels) && letter != 'b'; ++c)
      if (source.select[c] <= Select::w)
        symbol.uses[static_cast<size_t>(source.select[c])].try_emplace(line, kind_of_letter(letter));
    if (source.kind == RegisterKind::literal && symbol.words.empty())
      for (const uint32_t bits : source.bits) symbol.words.push_back({Storage::Kind::literal, bits});
  }

  // It counts from the next line on.
  void note_result(const Operand& result, uint32_t line, char letter) {
    for (const Operand& index : result.index) note_source(index, line, 'i');
    for (size_t c = 0; c < isa::channels; ++c)
      if (takes(result, c) && letter != 'b') symbol_of(result).uses[c][line + 1] = kind_of_letter(letter);
    symbol_of(result);
  }

  const Context& context_;
  std::map<std::string, Symbol> by_name_;
  std::map<uint32_t, uint32_t> macro_of_line_, macro_ends_;
};

// A front end describes each variable in a comment, and moves each value that it takes into registers of its own:
//   ;variable NAME FIRST_LINE LAST_LINE TYPE [WORD...]
// A TYPE is "KIND BYTES COUNT PARTS" and then "NAME OFFSET TYPE" for each part. A WORD is "r N" for a register,
// "literal BITS", or "passed DWORD" for a word of cb1.
class VariableReader {
 public:
  explicit VariableReader(const Context& context) {
    for (uint32_t index = 0; index < context.variable_names.size(); ++index)
      if (context.variable_names[index].kind == RegisterKind::temporary)
        variables_[context.variable_names[index].number] = index * isa::channels;
  }

  Symbol read(std::istream& in) const {
    Symbol symbol;
    in >> symbol.name >> symbol.first_line >> symbol.last_line;
    read_type(in, symbol.type);
    uint32_t number = 0;
    for (std::string word; in >> word >> number;) {
      if (word == "literal") symbol.words.push_back({Storage::Kind::literal, number});
      if (word == "passed") symbol.passed.push_back({Storage::Kind::constant, ir::constant(1, 0, number).id});
      const auto first = variables_.find(number);
      for (uint32_t c = 0; c < isa::channels && word == "r"; ++c)
        symbol.words.push_back(first == variables_.end() ? Storage{}
                                                         : Storage{Storage::Kind::variable, first->second + c});
    }
    return symbol;
  }

 private:
  static void read_type(std::istream& in, DataType& type) {
    int kind = 0;
    size_t parts = 0;
    in >> kind >> type.bytes >> type.count >> parts;
    type.kind = static_cast<DataType::Kind>(kind);
    type.parts.resize(parts);
    for (DataType& part : type.parts) read_type(in >> part.name >> part.offset, part);
  }

  std::map<uint32_t, uint32_t> variables_;
};

std::vector<Symbol> described_variables(const Context& context) {
  constexpr std::string_view mark = ";variable ";
  const VariableReader reader(context);
  std::vector<Symbol> all;
  for (const std::string& line : context.module.lines) {
    if (!line.starts_with(mark)) continue;
    std::istringstream in(line.substr(mark.size()));
    all.push_back(reader.read(in));
  }
  return all;
}

}  // namespace

void name_variables(Context& context, Symbols& symbols) {
  const Origin* origin = context.module.origin;
  symbols.are_registers = !origin;
  symbols.all = origin ? described_variables(context) : RegisterNamer(context).symbols();
  ir::DebugNotes& notes = context.function.debug_notes;
  notes.named.resize(context.function.variables);
  for (const Symbol& symbol : symbols.all)
    for (const Storage word : symbol.words)
      if (word.kind == Storage::Kind::variable) notes.named[word.id] = true;
  if (origin) notes.source_lines = origin->lines;
}

}  // namespace vliw5::il
