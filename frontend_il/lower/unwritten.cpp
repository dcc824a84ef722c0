// One pass forwards. Each value carries a taint: the reads of unwritten channels that it came from.
#include "frontend_il/lower/unwritten.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace vliw5::il {
namespace {

namespace ir = compiler::ir;
using ir::Kind;
using Taint = uint32_t;  // In UnwrittenReads::taints_.
constexpr Taint clean = 0, unwritten = UINT32_MAX;

class UnwrittenReads {
 public:
  UnwrittenReads(const ir::Function& function, std::span<const VariableName> registers)
      : code_(function.code),
        registers_(registers),
        variables_(function.variables, unwritten),
        values_(function.value_count()),
        first_write_(function.variables, UINT32_MAX) {
    for (auto at = static_cast<uint32_t>(code_.size()); at-- > 0;)
      if (code_[at].kind == Kind::set)
        for (const uint32_t variable : code_[at].results) first_write_[variable] = at;
  }

  void warn(Warnings& warnings) {
    for (at_ = 0; at_ < code_.size(); ++at_) visit(code_[at_]);
    for (const auto& [line, by_register] : found_) {
      std::string names;
      for (const auto& [index, channels] : by_register) names += (names.empty() ? "" : " and ") + name(index, channels);
      warnings.add(static_cast<int>(line),
                   fmt::format("{} {} never written before this read, and the value reaches a result; it is taken as 0",
                               names, by_register.size() > 1 ? "were" : "was"));
    }
  }

 private:
  // A read, or the union of two taints.
  struct TaintSource {
    uint32_t line = 0, variable = 0;
    Taint first = clean, second = clean;
    bool reported = false;
  };
  using Assignments = std::vector<std::pair<uint32_t, Taint>>;
  struct Branch {
    Assignments replaced;  // In the open arm, with what the variables held.
    Assignments of_first_arm;
  };

  void visit(const ir::Instruction& instruction) {
    if (instruction.kind == Kind::set) {
      std::array<Taint, isa::channels> taints{};
      for (size_t i = 0; i < instruction.sources.size(); ++i) taints[i] = read(instruction, i);
      for (size_t i = 0; i < instruction.sources.size(); ++i) assign(instruction.results[i], taints[i]);
      return;
    }
    Taint taint = clean;
    for (size_t i = 0; i < instruction.sources.size(); ++i) taint = join(taint, read(instruction, i));
    for (const ir::Value result : instruction.results)
      if (result != ir::no_value) values_[result] = taint;
    if (instruction.has_effect()) report(taint);
    follow_control(instruction.kind);
  }

  void follow_control(Kind kind) {
    if (kind == Kind::if_) branches_.emplace_back();
    if (kind == Kind::else_) branches_.back().of_first_arm = undo_arm();
    if (kind == Kind::endif) end_branch();
    if (kind == Kind::loop && at_ >= loop_end_) enter_outermost_loop();
  }

  void enter_outermost_loop() {
    loop_end_ = at_;
    for (int depth = 1; depth > 0;) {
      const Kind kind = code_[++loop_end_].kind;
      depth += (kind == Kind::loop) - (kind == Kind::endloop);
    }
    branches_outside_loop_ = branches_.size();
  }

  // Gives what the arm assigned, and puts back what was there before it.
  Assignments undo_arm() {
    Assignments replaced = std::exchange(branches_.back().replaced, {}), assigned;
    std::ranges::stable_sort(replaced, {}, &Assignments::value_type::first);
    for (const auto& [variable, before] : replaced)
      if (assigned.empty() || assigned.back().first != variable)
        assigned.emplace_back(variable, std::exchange(variables_[variable], before));
    return assigned;
  }

  // What either arm wrote counts as written: the program may know which one ran.
  void end_branch() {
    const Assignments second = undo_arm(), first = std::move(branches_.back().of_first_arm);
    branches_.pop_back();
    for (const auto& [variable, taint] : second) assign(variable, taint);
    for (const auto& [variable, taint] : first) {
      const bool in_both = std::ranges::binary_search(second, variable, {}, &Assignments::value_type::first);
      assign(variable, in_both ? join(taint, variables_[variable]) : taint);
    }
  }

  void assign(uint32_t variable, Taint taint) {
    if (!branches_.empty()) branches_.back().replaced.emplace_back(variable, variables_[variable]);
    variables_[variable] = taint;
  }

  Taint read(const ir::Instruction& instruction, size_t source) {
    const ir::Operand operand = instruction.sources[source];
    if (operand.is_value()) return values_[operand.id];
    if (operand.kind != ir::Operand::Kind::variable) return clean;
    if (variables_[operand.id] != unwritten) return variables_[operand.id];
    if (is_harmless(instruction, source)) return clean;
    taints_.push_back({instruction.line, operand.id});
    return static_cast<Taint>(taints_.size() - 1);
  }

  bool is_harmless(const ir::Instruction& instruction, size_t source) const {
    const uint32_t variable = instruction.sources[source].id;
    const RegisterKind kind = registers_[variable / isa::channels].kind;
    // An output may leave channels out.
    if (kind == RegisterKind::output && instruction.space == ir::space::pixels && instruction.writes) return true;
    // A guarded read may wait for an earlier iteration's write.
    if (at_ < loop_end_ && branches_.size() > branches_outside_loop_ && first_write_[variable] < loop_end_) return true;
    // A choice among an array's elements, or a move that keeps the old value where its condition fails.
    const bool chooses = source > 0 && info(instruction.op).name.starts_with("CND");
    const bool replaces =
        first_write_[variable] < code_.size() && code_[first_write_[variable]].line == instruction.line;
    return chooses && (kind == RegisterKind::indexed || replaces);
  }

  Taint join(Taint first, Taint second) {
    if (first == clean || first == second) return second;
    if (second == clean) return first;
    taints_.push_back({.first = first, .second = second});
    return static_cast<Taint>(taints_.size() - 1);
  }

  void report(Taint taint) {
    if (taint == clean) return;
    for (std::vector<Taint> waiting = {taint}; !waiting.empty();) {
      TaintSource& source = taints_[waiting.back()];
      waiting.pop_back();
      if (std::exchange(source.reported, true)) continue;
      if (source.first != clean)
        waiting.insert(waiting.end(), {source.first, source.second});
      else
        note(source);
    }
  }

  // Each call of a macro has its own registers, under the same names.
  void note(const TaintSource& read) {
    auto& by_register = found_[read.line];
    const uint32_t index = read.variable / isa::channels;
    const auto same = std::ranges::find_if(
        by_register, [&](const auto& entry) { return registers_[entry.first] == registers_[index]; });
    (same != by_register.end() ? same->second : by_register[index]) |= 1U << read.variable % isa::channels;
  }

  std::string name(uint32_t index, unsigned channels) const {
    const auto [kind, number, element] = registers_[index];
    std::string text = register_name(kind, number);
    if (kind == RegisterKind::indexed) text += fmt::format("[{}]", element);
    if (channels == 0xF) return text;
    text += '.';
    for (int c = 0; c < isa::channels; ++c)
      if (channels >> c & 1) text += "xyzw"[c];
    return text;
  }

  const std::vector<ir::Instruction>& code_;
  const std::span<const VariableName> registers_;
  std::vector<Taint> variables_, values_;
  std::vector<uint32_t> first_write_;
  std::vector<TaintSource> taints_{1};  // The first stands for `clean`.
  std::vector<Branch> branches_;
  size_t at_ = 0, loop_end_ = 0, branches_outside_loop_ = 0;
  std::map<uint32_t, std::map<uint32_t, unsigned>> found_;  // Channels, by line and register.
};

}  // namespace

std::string register_name(RegisterKind kind, uint32_t number) {
  const std::map<RegisterKind, const char*> prefixes = {
      {RegisterKind::temporary, "r"}, {RegisterKind::literal, "l"},   {RegisterKind::indexed, "x"},
      {RegisterKind::output, "o"},    {RegisterKind::macro_in, "in"}, {RegisterKind::macro_out, "out"}};
  return prefixes.contains(kind) ? fmt::format("{}{}", prefixes.at(kind), number) : "";
}

void warn_of_unwritten(const ir::Function& function, std::span<const VariableName> registers, Warnings& warnings) {
  UnwrittenReads(function, registers).warn(warnings);
}

}  // namespace vliw5::il
