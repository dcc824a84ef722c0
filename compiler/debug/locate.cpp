// Finds the marked values in the scheduled code.
#include <algorithm>
#include <set>

#include "compiler/debug/describe.hpp"
#include "compiler/ir/words.hpp"

namespace vliw5::compiler::debug {
namespace {

using namespace ir;
using Time = Probe::Time;

// Each takes 256 bytes for every resident wavefront. The values past this count as optimised away.
constexpr size_t most_records = 8192;

class Locator {
 public:
  Locator(const backend::Attempt& attempt, const isa::Code& code, Info& info)
      : attempt_(attempt), code_(code), info_(info), in_registers_(attempt.function.value_count()) {
    for (const DebugNotes::Assignment& assignment : notes_.assignments)
      if (assignment.value.is_value()) wanted_.insert(assignment.value.id);
    for (const Instruction& instruction : attempt.function.code)
      for (const Value result : instruction.results)
        if (result != no_value) in_registers_[result] = true;
  }

  void run() {
    for (size_t position = 0; position < attempt_.function.code.size(); ++position)
      visit(attempt_.function.code[position], notes_.emitted[position]);
    for (const auto& [step, variable, value] : notes_.assignments)
      info_.variables[variable].push_back({step, value.is_value() ? record_of(value) : storage_of(value)});
  }

 private:
  void visit(const Instruction& instruction, DebugNotes::Emitted after) {
    const DebugNotes::Mark& mark = notes_.marks[instruction.mark];
    if (instruction.is_control() || instruction.kind == Kind::input) {
      const std::vector<Value>& holders = instruction.is_control() ? mark.carriers : instruction.results;
      for (size_t i = 0; i < holders.size(); ++i)
        if (holders[i] != no_value && in_registers_[holders[i]])
          record(mark.results[i], Time::arrival, site(after.instructions, 0), register_of(holders[i]));
      return;
    }
    if (after.instructions == 0) return;
    const Site here = site(after.instructions - 1, std::max(after.bundles, 1U) - 1);
    if (instruction.is_keep()) return record_variable(instruction, here);
    if (info(instruction.op).has(isa::flag::pushes_a)) queued_ = mark.results;
    if (is_pop(instruction))
      return note_result(queued_[instruction.sources[0].id == isa::sel::lds_pop_b], instruction, 0, here);
    for (size_t i = 0; i < std::min(mark.results.size(), instruction.results.size()); ++i)
      note_result(mark.results[i], instruction, i, here);
  }

  // An ALU_EXTENDED is part of the clause after it.
  Site site(uint32_t cf, uint32_t bundle) const {
    return {cf < code_.cf.size() && code_.cf[cf].op == isa::CfOp::ALU_EXTENDED ? cf + 1 : cf, bundle};
  }

  void note_result(Value value, const Instruction& instruction, size_t index, Site here) {
    if (value == no_value) return;
    const Value holder = instruction.results[index];
    const Storage from = holder != no_value
                             ? register_of(holder)
                             : Storage{Storage::Kind::forwarded, static_cast<uint32_t>(instruction.slot + index)};
    record(value, Time::completion, here, from);
    if (value < notes_.reals.size() && notes_.reals[value] != DebugNotes::Real::no)
      info_.real_results.insert({here, {from, notes_.reals[value] == DebugNotes::Real::high_word, instruction.line}});
  }

  void record(Value value, Time time, Site at, Storage from) {
    if (!wanted_.contains(value) || info_.ready_from.size() == most_records) return;
    info_.probes.insert({at, {time, from, value}});
    info_.ready_from[value] = {at.cf, at.bundle + (time == Time::completion ? 1 : 0)};
  }

  void record_variable(const Instruction& keep, Site here) {
    const uint32_t variable = keep.transfer;
    info_.probes.insert({here, {Time::issue, storage_of(keep.sources[0]), variable}});
    info_.variables[variable] = {{0, {Storage::Kind::record, variable}}};
  }

  Storage register_of(Value id) const {
    return {Storage::Kind::gpr,
            uint32_t{attempt_.allocation.gprs[id]} * isa::channels + attempt_.placement.channel(id)};
  }

  Storage record_of(Operand value) const {
    if (!info_.ready_from.contains(value.id)) return {Storage::Kind::optimised_away};
    return {Storage::Kind::record, value.id, value.neg, value.abs};
  }

  Storage storage_of(Operand operand) const {
    const auto with_modifiers = [&](Storage storage) {
      return Storage{storage.kind, storage.id, operand.neg, operand.abs};
    };
    switch (operand.kind) {
      case Operand::Kind::value: return with_modifiers(register_of(operand.id));
      case Operand::Kind::literal: return with_modifiers({Storage::Kind::literal, operand.id});
      case Operand::Kind::constant: return with_modifiers({Storage::Kind::constant, operand.id});
      case Operand::Kind::forwarded: return with_modifiers({Storage::Kind::forwarded, operand.id});
      default: return {Storage::Kind::optimised_away};
    }
  }

  const backend::Attempt& attempt_;
  const DebugNotes& notes_ = attempt_.function.debug_notes;
  const isa::Code& code_;
  Info& info_;
  std::set<Value> wanted_;
  std::vector<bool> in_registers_;  // Not those that were spilled.
  std::vector<Value> queued_;       // By the last read of the LDS.
};

}  // namespace

void locate_values(const backend::Attempt& attempt, const isa::Code& code, Info& info) {
  Locator(attempt, code, info).run();
}

}  // namespace vliw5::compiler::debug
