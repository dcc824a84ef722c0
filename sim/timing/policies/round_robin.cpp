#include "sim/timing/policies/policies.hpp"

namespace vliw5::timing {
namespace {

// Takes the slots in turn, keeping one place for ALU clauses and one for the rest.
class RoundRobin : public Scheduler {
 public:
  RoundRobin() { ready_by_age_ = false; }

  size_t pick(WavefrontViews ready, WavefrontViews /*resident*/) override {
    int& turn = ready[0]->next.unit == exec::Unit::alu ? alu_turn_ : other_turn_;
    const size_t chosen = least(ready, [&](const WavefrontView& w) { return static_cast<unsigned>(w.slot - turn); });
    turn = ready[chosen]->slot + 1;
    return chosen;
  }

 private:
  int alu_turn_ = 0, other_turn_ = 0;
};

const Register<RoundRobin> round_robin("round-robin", {.stateless = true});

}  // namespace
}  // namespace vliw5::timing
