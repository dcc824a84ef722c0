#include "compiler/ir/flow.hpp"
#include "compiler/passes/passes.hpp"

namespace vliw5::compiler::passes {
namespace {

using namespace ir;

// The mark phase of mark and sweep: what an effect or a branch depends on.
class Marker {
 public:
  Marker(const Function& function, const Flow& flow)
      : wanted(function.value_count()),
        unneeded(function.code.size(), true),
        code_(function.code),
        definitions_(definitions(function)),
        join_at_(code_.size()),
        columns_(function.value_count()) {
    for (const Join& join : flow.joins) {
      join_at_[join.position] = &join;
      const std::vector<Value>& results = code_[join.position].results;
      for (uint32_t column = 0; column < results.size(); ++column) columns_[results[column]] = column;
    }
    for (uint32_t i = 0; i < code_.size(); ++i)
      if (code_[i].has_effect() || code_[i].kind == Kind::input) need(i);
    while (!work_.empty()) {
      const Value id = work_.back();
      work_.pop_back();
      if (const Join* join = join_at_[definitions_[id]])
        for (const uint32_t edge : join->edges) want(code_[edge].arguments[columns_[id]]);
      need(definitions_[id]);
    }
  }

  std::vector<bool> wanted, unneeded;

 private:
  void need(uint32_t position) {
    if (!unneeded[position]) return;
    unneeded[position] = false;
    for (const Operand source : code_[position].sources) want(source);
  }

  void want(Operand operand) {
    if (!operand.is_value() || wanted[operand.id]) return;
    wanted[operand.id] = true;
    work_.push_back(operand.id);
  }

  const std::vector<Instruction>& code_;
  const std::vector<uint32_t> definitions_;
  std::vector<const Join*> join_at_;
  std::vector<uint32_t> columns_;
  std::vector<Value> work_;
};

}  // namespace

void remove_dead_code(Function& function) {
  const Flow flow(function.code);
  const Marker marker(function, flow);
  for (Instruction& instruction : function.code)
    for (Value& result : instruction.results)
      if (result != no_value && !marker.wanted[result]) result = no_value;
  drop_unwanted_columns(function.code, flow);
  for (size_t i = 0; i < function.code.size(); ++i)
    if (marker.unneeded[i]) function.code[i].kind = Kind::erased;
  remove_erased(function.code);
}

}  // namespace vliw5::compiler::passes
