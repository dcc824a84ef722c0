#include <fmt/core.h>

#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"
#include "support/errors.hpp"

namespace vliw5::compiler::ir {
namespace {

size_t expected_sources(const Instruction& instruction) {
  if (instruction.uses_alu()) return source_count(instruction.op);
  if (instruction.kind == Kind::fetch) return isa::channels;
  if (instruction.kind == Kind::transfer) return index_source + isa::channels;
  return instruction.sources.size();
}

class Validator {
 public:
  Validator(const Function& function, const std::string& pass) : function_(function), pass_(pass) {}

  void check_nesting() const {
    std::vector<Kind> open;
    int loops = 0;
    for (const Instruction& instruction : function_.code) {
      const Kind kind = instruction.kind;
      if (instruction.closes_scope()) {
        const Kind opener = kind == Kind::else_ ? Kind::if_ : kind == Kind::endif ? Kind::else_ : Kind::loop;
        require(!open.empty() && open.back() == opener, instruction, "closes the wrong block");
        open.pop_back();
      }
      if (instruction.opens_scope()) open.push_back(kind);
      loops += (kind == Kind::loop) - (kind == Kind::endloop);
      require(!instruction.is_jump() || loops > 0, instruction, "is in no loop");
    }
    require(open.empty() && function_.code.back().kind == Kind::end, function_.code.back(), "is not a proper end");
  }

  void check_operands() const {
    for (const Instruction& instruction : function_.code) {
      require(instruction.sources.size() == expected_sources(instruction), instruction,
              "has the wrong number of sources");
      for (const Operand source : instruction.sources)
        require(source.exists() || !instruction.uses_alu(), instruction, "lacks a source");
    }
  }

  void check_edges() const {
    for (const Join& join : Flow(function_.code).joins)
      for (const uint32_t edge : join.edges)
        require(function_.code[edge].arguments.size() == function_.code[join.position].results.size(),
                function_.code[edge], "does not match its join");
  }

  void check_single_assignment() const {
    std::vector<bool> defined(function_.value_count());
    for (const Instruction& instruction : function_.code) {
      for_each_operand(instruction, [&](Operand operand) {
        require(operand.kind != Operand::Kind::variable, instruction, "reads a variable");
        require(!operand.is_value() || defined[operand.id], instruction, "reads a value before its definition");
      });
      for (const Value result : instruction.results) {
        if (result == no_value) continue;
        require(!defined[result], instruction, "defines a value again");
        defined[result] = true;
      }
    }
  }

 private:
  void require(bool holds, const Instruction& instruction, const char* fault) const {
    if (holds) return;
    throw InternalError(fmt::format("after the compiler's {} pass, '{}' from line {} {}", pass_,
                                    print(function_, instruction), instruction.line, fault));
  }

  const Function& function_;
  const std::string& pass_;
};

}  // namespace

void validate(const Function& function, bool single_assignment, const std::string& pass) {
  const Validator validator(function, pass);
  validator.check_nesting();
  validator.check_operands();
  validator.check_edges();
  if (single_assignment) validator.check_single_assignment();
}

}  // namespace vliw5::compiler::ir
