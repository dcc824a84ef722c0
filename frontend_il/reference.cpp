#include "frontend_il/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "frontend_il/opcodes.hpp"
#include "frontend_il/parse/instructions.hpp"
#include "support/errors.hpp"

namespace vliw5::il {
namespace {

std::string_view operand_type(char letter) {
  switch (letter) {
    case 'f': return "float";
    case 'i': return "int";
    case 'b': return "any";
    case 'd': return "double";
    case 'l': return "long";
    case 'm': return "mem";
    default: throw InternalError("an IL signature has an unknown letter");
  }
}

std::string_view chips_with(Needs needs) {
  switch (needs) {
    case Needs::any: return "All";
    case Needs::pixel: return "All, in a pixel kernel";
    case Needs::doubles: return "With doubles";
    case Needs::r700: return "From R700";
    case Needs::lds: return "With an LDS";
    case Needs::banked_lds:
    case Needs::evergreen: return "From Evergreen";
  }
  throw InternalError("an IL instruction has unknown needs");
}

std::string_view condition_of(Test test) {
  switch (test) {
    case Test::always: return "";
    case Test::nonzero: return ", if a.x is not 0";
    case Test::zero: return ", if a.x is 0";
    case Test::relop: return ", if a.x and b.x compare as _relop says";
  }
  throw InternalError("an IL instruction has an unknown test");
}

bool same_form(const Spelling& first, const Spelling& second) {
  return first.op == second.op && first.signature == second.signature && first.options == second.options &&
         first.test == second.test;
}

std::string reference_row(const Spelling& form, std::string_view meaning) {
  std::vector<std::string> names, options;
  std::vector<std::string_view> sources;
  for (const Spelling& spelling : spellings())
    if (same_form(spelling, form)) names.push_back("`" + spelling.name + "`");
  for (const std::string& option : options_of(form)) options.push_back("`" + option + "`");
  for (const char letter : form.source_types()) sources.push_back(operand_type(letter));
  return fmt::format("| {} | {} | {} | {} | {}{} | {} |\n", fmt::join(names, ", "),
                     form.result_type() ? operand_type(form.result_type()) : "", fmt::join(sources, ", "),
                     fmt::join(options, " "), meaning, condition_of(form.test), chips_with(form.needs));
}

// Spellings that are used alike share a row.
std::string reference_rows(Opcode op, std::string_view meaning) {
  std::string rows;
  for (const Spelling& spelling : spellings()) {
    if (spelling.op != op) continue;
    const auto first =
        std::ranges::find_if(spellings(), [&](const Spelling& other) { return same_form(other, spelling); });
    if (&*first == &spelling) rows += reference_row(spelling, meaning);
  }
  return rows;
}

std::string reference_heading(std::string_view title, std::string_view note) {
  return fmt::format(
      "\n## {}\n\n{}\n\n| Instruction | Result | Sources | Options | Meaning | Chips |\n|---|---|---|---|---|---|\n",
      title, note);
}

}  // namespace

std::string reference_tables() {
  std::string text;
#define IL_GROUP(title, note) text += reference_heading(title, note);
#define IL_OP(name, signature, options, needs, meaning) text += reference_rows(Opcode::name, meaning);
#include "frontend_il/opcodes.inc"
#undef IL_OP
#undef IL_GROUP
  return text;
}

}  // namespace vliw5::il
