#include <fmt/format.h>

#include "compiler/ir/ir.hpp"
#include "isa/operands.hpp"

namespace vliw5::compiler::ir {
namespace {

std::string name(Operand operand) {
  using enum Operand::Kind;
  const char channel = isa::slot_letters[operand.channel()];
  switch (operand.kind) {
    case none: return "_";
    case value: return fmt::format("%{}", operand.id);
    case variable: return fmt::format("${}.{}", operand.index(), channel);
    case literal: return fmt::format("{:#x}", operand.id);
    case constant: return fmt::format("cb{}[{}].{}", operand.buffer(), operand.index(), channel);
    case shared: return fmt::format("sr{}.{}", operand.index(), channel);
    case special: return fmt::format("select{}", operand.id);
    case forwarded: return operand.id == isa::t_slot ? "PS" : fmt::format("PV.{}", channel);
  }
  return {};
}

std::string list(const std::vector<Operand>& operands) {
  std::string text;
  for (const Operand operand : operands) {
    const char* bar = operand.abs ? "|" : "";
    text += fmt::format("{}{}{}{}{}", text.empty() ? "" : ", ", operand.neg ? "-" : "", bar, name(operand), bar);
  }
  return text;
}

std::string mnemonic(const Function& function, const Instruction& instruction) {
  constexpr std::string_view kinds[] = {
      "",   "",     "",      "fence", "input",   "set",          "divide",          "require", "erased",
      "if", "else", "endif", "loop",  "endloop", "break_unless", "continue_unless", "end"};
  if (instruction.kind == Kind::fetch) {
    const isa::FetchInstruction& fetch = function.transfers[instruction.transfer].fetch;
    return fmt::format("{}({})", info(fetch.op).name, fetch.resource);
  }
  if (instruction.kind == Kind::transfer) {
    const Transfer& transfer = function.transfers[instruction.transfer];
    return fmt::format("{}({})", info(transfer.cf).name, transfer.out.array_base);
  }
  const std::string_view kind = kinds[static_cast<size_t>(instruction.kind)];
  if (!instruction.uses_alu()) return std::string(kind.substr(0, kind.find("_unless")));
  constexpr std::string_view scales[] = {"", "*2", "*4", "/2"};
  return fmt::format("{}{}{}{}{}", kind, kind.empty() ? "" : " ", info(instruction.op).name,
                     scales[static_cast<size_t>(instruction.omod)], instruction.clamp ? "_sat" : "");
}

}  // namespace

std::string print(const Function& function, const Instruction& instruction) {
  std::vector<Operand> results;
  const auto kind = instruction.kind == Kind::set ? Operand::Kind::variable : Operand::Kind::value;
  for (const Value result : instruction.results)
    results.push_back(result == no_value ? Operand{} : Operand{.kind = kind, .id = result});
  if (instruction.shared_result >= 0)
    results.push_back({.kind = Operand::Kind::shared, .id = static_cast<uint32_t>(instruction.shared_result)});
  std::string text = (results.empty() ? "" : list(results) + " = ") + mnemonic(function, instruction);
  if (!instruction.sources.empty()) text += " " + list(instruction.sources);
  if (!instruction.arguments.empty()) text += " with " + list(instruction.arguments);
  return text;
}

std::string print(const Function& function) {
  std::string text;
  size_t depth = 0;
  for (const Instruction& instruction : function.code) {
    depth -= instruction.closes_scope();
    text += fmt::format("{:5} {} {:{}}{}\n", instruction.line, instruction.joins_bundle ? '|' : ' ', "", 2 * depth,
                        print(function, instruction));
    depth += instruction.opens_scope();
  }
  return text;
}

}  // namespace vliw5::compiler::ir
