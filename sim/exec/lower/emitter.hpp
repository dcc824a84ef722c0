#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/exec/alu/behaviours.hpp"
#include "sim/exec/lower/lowered.hpp"

namespace vliw5::exec {

// Only a micro-op without one may be dropped.
enum class Effect : uint8_t { none, state, reads_any_gpr, writes_any_gpr };

// Collects the micro-ops of one clause after another, and names the places that they use.
class Emitter {
 public:
  Emitter(Lowered& lowered, const config::Config& config) : lowered_(lowered), config_(config) {}

  const Recipe& recipe(isa::AluOp op);

  LanesRef constant(const Constant& constant);
  LanesRef literal(uint32_t bits) { return constant({.value = bits}); }
  LanesRef clause_temporary(int index) { return temporary(index); }
  LanesRef address_register(int channel) { return temporary(first_address + channel); }
  LanesRef predicate() { return temporary(predicate_name); }
  LanesRef clause_global() { return temporary(clause_global_name); }
  LanesRef queue_entry(int index) { return temporary(first_queue_entry + index); }
  // Lasts for this bundle and the next, as PV and PS must.
  LanesRef scratch() { return temporary(first_scratch + 2 * scratch_used_++ + parity_); }

  void emit(const MicroOp& op, Effect effect = Effect::none);
  // Arithmetic follows `mode`.
  void emit(MicroOp op, arithmetic::Mode mode);
  // An opcode with one result that does not depend on the mode.
  LanesRef emit(isa::AluOp op, LanesRef out, std::initializer_list<LanesRef> in);
  uint32_t site(const Site& site);

  void begin_segment();
  void end_bundle();
  // Moves the clause's micro-ops into its segments, without those that nothing reads.
  void end_clause(Clause& clause);

 private:
  struct Pending {
    MicroOp op;
    Effect effect;
    uint32_t bundle;
  };
  static constexpr int first_address = 64, predicate_name = 68, clause_global_name = 69, first_scratch = 70,
                       first_queue_entry = 256;

  LanesRef temporary(int name);
  bool take_over_move(std::span<Pending> earlier, const MicroOp& move);
  void drop_dead(Clause& clause);

  Lowered& lowered_;
  const config::Config& config_;
  std::array<std::optional<Recipe>, isa::alu_op_count> recipes_;
  std::unordered_map<uint64_t, uint32_t> constants_;
  std::vector<LanesRef> temporaries_;  // By name; numbered as first used, which keeps them close together.
  std::vector<std::vector<Pending>> segments_;
  uint32_t control_word_ = 0, bundle_ = 0;
  int scratch_used_ = 0, parity_ = 0;
};

}  // namespace vliw5::exec
