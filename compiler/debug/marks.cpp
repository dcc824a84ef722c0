// What is done to the function so that its values can be found again in the machine code.
#include <algorithm>

#include "compiler/debug/describe.hpp"
#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"

namespace vliw5::compiler::debug {
namespace {

using namespace ir;
using Real = DebugNotes::Real;

bool is_arithmetic(const Instruction& instruction) {
  using enum isa::AluOp;
  const isa::AluOp op = instruction.op;
  return op != NOP && op != MOV && op != CNDE_INT && op != CNDGT_INT && op != CNDGE_INT;
}

// By what makes each value or reads it. A move or a select passes the type on.
std::vector<Real> real_values(const Function& function) {
  std::vector<Real> reals(function.value_count());
  for (const Instruction& instruction : function.code) {
    for (size_t i = 0; i < instruction.sources.size() && is_arithmetic(instruction); ++i) {
      const Role role = source_role(instruction.op, i);
      if (instruction.sources[i].is_value() && (role == Role::single || role == Role::high_word))
        reals[instruction.sources[i].id] = role == Role::single ? Real::single : Real::high_word;
    }
    if (!instruction.uses_alu() || instruction.results.empty() || instruction.results.back() == no_value) continue;
    Real& result = reals[instruction.results.back()];
    if (is_arithmetic(instruction)) {
      const isa::ValueType type = info(instruction.op).result;
      if (type == isa::ValueType::f32) result = Real::single;
      if (type == isa::ValueType::f64) result = Real::high_word;
      continue;
    }
    const size_t condition = instruction.sources.size() == 3 ? 1 : 0;
    for (const Operand source : std::span(instruction.sources).subspan(condition))
      if (source.is_value()) result = std::max(result, reals[source.id]);
  }
  return reals;
}

// The real values that another line reads, or that go to memory, a variable or a join.
std::vector<Real> handed_on(const Function& function, const Info& info) {
  const std::vector<Real> reals = real_values(function);
  const std::vector<uint32_t> defined_at = definitions(function);
  std::vector<Real> handed(reals.size());
  for (const Instruction& reader : function.code)
    for_each_operand(reader, [&](Operand operand) {
      if (!operand.is_value()) return;
      const bool other_line = info.lines[function.code[defined_at[operand.id]].line] != info.lines[reader.line];
      if (other_line || reader.writes || !reader.arguments.empty()) handed[operand.id] = reals[operand.id];
    });
  return handed;
}

}  // namespace

void number_steps(Function& function, Info& info) {
  info.lines = {0};
  const std::vector<uint32_t>& source_lines = function.debug_notes.source_lines;
  for (Instruction& instruction : function.code) {
    const uint32_t line = std::exchange(instruction.line, static_cast<uint32_t>(info.lines.size()));
    info.lines.push_back(source_lines.empty() ? line : source_lines[line]);
  }
}

void keep_assignments(Function& function) {
  std::vector<Instruction> code;
  for (Instruction& instruction : function.code) {
    for (size_t i = 0; i < instruction.results.size() && instruction.kind == Kind::set; ++i)
      if (function.debug_notes.follows(instruction.results[i]))
        code.push_back({.op = isa::AluOp::MOV,
                        .space = space::all,
                        .writes = true,
                        .transfer = instruction.results[i],
                        .line = instruction.line,
                        .sources = {instruction.sources[i]}});
    code.push_back(std::move(instruction));
  }
  function.code = std::move(code);
  function.debug_notes.named.clear();
}

bool moves_work(std::string_view pass) {
  return pass == "if-convert" || pass == "counters" || pass == "pair" || pass == "hoist";
}

void mark_results(Function& function, const Info& info) {
  function.debug_notes.reals = handed_on(function, info);
  function.debug_notes.marks.resize(1);
  for (Instruction& instruction : function.code) {
    instruction.mark = static_cast<uint32_t>(function.debug_notes.marks.size());
    function.debug_notes.marks.push_back({instruction.results});
  }
}

}  // namespace vliw5::compiler::debug
