#include "frontend_spirv/emit/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/errors.hpp"

namespace vliw5::spirv {

void refuse_choice() {
  throw InputError("the choice of a resource or a variable must be known when the shader is compiled");
}

Context::Context(const Module& source, const EntryPoint& entry, const Dialect& language, const isa::Target& chip)
    : module(source), function(source.function(entry.function)), dialect(language), target(chip) {
  metadata.name = entry.name;
  const auto note = [&](const Instruction& user) { operand_words_.insert(user.operands.begin(), user.operands.end()); };
  for (const auto& [label, block] : function.blocks) {
    for (const Instruction& instruction : block.phis) note(instruction);
    for (const Instruction& instruction : block.body) note(instruction);
    note(block.exit);
  }
}

const Context::Value& Context::value(Id id) {
  if (const auto constant = module.constants.find(id); constant != module.constants.end() && !values_.contains(id)) {
    Value& made = values_[id] = {constant->second.type};
    for (const uint32_t bits : constant->second.words) made.words.push_back(literal(bits));
  }
  const auto found = values_.find(id);
  if (found == values_.end() && pointers.contains(id)) refuse_choice();
  expect(found != values_.end(), "a value is used before it is defined");
  spend(found->second.words.size());
  return found->second;
}

Number Context::number(Id id, Reading reading) {
  const auto& [type, words] = value(id);
  expect(type->scalar.has_value(), "an operand is not a number");
  const Number typed{this, *type->scalar, words};
  if (reading == Reading::as_typed || is_real(typed.scalar)) return typed;
  return reading == Reading::as_signed ? typed.as_signed() : typed.as_unsigned();
}

Numbers Context::columns(Id matrix) {
  const Number all = number(matrix);
  const size_t count = value(matrix).type->count, rows = all.size() / count;
  Numbers columns;
  for (size_t c = 0; c < count; ++c) columns.push_back(all.slice(c * rows, rows));
  return columns;
}

void Context::define(const Instruction& instruction, Words words) {
  const Type& type = module.type(instruction.type);
  if (words.size() != type.words || words.size() > max_value_words)
    malformed(fmt::format("the result of an Op{} does not fill its type",
                          name_in("Op", static_cast<uint32_t>(instruction.op))));
  spend(words.size());
  if (is_copied && !std::ranges::all_of(words, &Word::is_literal)) {
    Words& home = homes_[instruction.id];
    if (home.size() != words.size()) home = out.new_registers(words.size());
    out.move(home, words);
    words = home;
  }
  values_[instruction.id] = {&type, std::move(words)};
}

void Context::spend(size_t words) {
  constexpr size_t most_words = 4'000'000;
  if ((spent_ += words + 1) > most_words)
    throw InputError(
        fmt::format("with calls inlined, the shader passes the limit of {} words of operands", most_words));
}

const Pointer& Context::pointer(Id id) const {
  const auto found = pointers.find(id);
  if (found == pointers.end()) refuse_choice();
  return found->second;
}

const Layout& Context::add_layout(const Type& type, Packing packing) {
  spend(size_t{16} * type.nodes);
  return layouts_.emplace_back(lay_out(module, type, packing));
}

void Context::settle_memories() {
  for (Memory* memory : std::exchange(unsettled, {})) memory->settle();
}

uint32_t Context::take_port(const std::string& family, uint32_t count, std::string_view what) {
  if (ports_[family] == count) throw InputError(fmt::format("a shader uses at most {} {}", count, what));
  return ports_[family]++;
}

isa::Variable& Context::add_variable(isa::Variable variable) {
  spend(variable.name.size());
  return variables.emplace_back(std::move(variable));
}

}  // namespace vliw5::spirv
