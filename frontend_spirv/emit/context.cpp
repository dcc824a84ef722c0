#include "frontend_spirv/emit/context.hpp"

#include "frontend_spirv/emit/memory.hpp"

namespace vliw5::spirv {

const Context::Value& Context::value(Id id) {
  const auto found = values_.find(id);
  if (found == values_.end() && pointers.contains(id)) refuse_choice();
  expect(found != values_.end(), "a value is used before it is defined");
  spend(found->second.words.size());
  return found->second;
}

Number Context::number(Id id) {
  const auto& [type, words] = value(id);
  expect(type->scalar.has_value(), "an operand is not a number");
  used_doubles |= type->scalar == Scalar::f64;
  return {&out, *type->scalar, words};
}

Numbers Context::columns(Id matrix) {
  const Number all = number(matrix);
  const size_t count = value(matrix).type->count, rows = all.size() / count;
  Numbers columns;
  for (size_t c = 0; c < count; ++c) columns.push_back(all.slice(c * rows, rows));
  return columns;
}

std::optional<Number> Context::evaluate(std::span<const Formula> table, uint32_t code, std::span<const Id> operands) {
  const auto has_code = [&](const Formula& f) { return std::ranges::count(f.codes, code) || f.unsigned_code == code; };
  const auto row = std::ranges::find_if(table, has_code);
  if (row == table.end()) return std::nullopt;
  const auto in = [&](size_t i) {
    const Number x = number(Instruction{.operands = operands}[i]);
    return is_real(x.scalar) ? x : row->unsigned_code == code ? x.as_unsigned() : x.as_signed();
  };
  if (const Unary* unary = std::get_if<Unary>(&row->how)) return (*unary)(in(0));
  if (const Binary* binary = std::get_if<Binary>(&row->how)) return (*binary)(in(0), in(1));
  if (const Ternary* ternary = std::get_if<Ternary>(&row->how)) return (*ternary)(in(0), in(1), in(2));
  return apply(std::get<Spellings>(row->how), {in(0)});
}

void Context::define(const Instruction& instruction, Words words) {
  if (instruction.id == 0 || pointers.contains(instruction.id)) return;
  const Type& type = module.type(instruction.type);
  if (type.words > max_value_words) throw InputError(fmt::format("a value has at most {} words", max_value_words));
  if (words.size() != type.words)
    malformed(fmt::format("the result of an Op{} does not fill its type", name_in("Op", instruction.op)));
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

void Context::settle_memories() {
  for (Memory* memory : std::exchange(unsettled, {})) memory->settle();
}

uint32_t Context::take_port(const Ports& family) {
  uint32_t& taken = ports_[family.prefix];
  if (taken == family.count) throw InputError(fmt::format("a shader uses at most {} {}", family.count, family.what));
  return taken++;
}

}  // namespace vliw5::spirv
