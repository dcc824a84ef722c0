#pragma once

#include <deque>
#include <vector>

#include "sim/timing/fabric.hpp"
#include "sim/timing/memory/tags.hpp"

namespace vliw5::timing {

// A texture unit with its L1, or the vertex cache. It takes whole clauses in order of arrival, looks up a fetch's
// lines when that fetch's turn comes, and returns clauses in the same order: a hit waits behind an earlier miss.
class TextureUnit : public Block {
 public:
  TextureUnit(Fabric& fabric, int index, Tags& l1);
  std::string state() const override;

 private:
  struct Clause {
    Job* job;
    Cycle ready;      // Once lines_out is 0, when its last data can leave.
    uint32_t cycles;  // Of all its fetches.
    uint32_t lines_out = 0;
  };
  struct Miss {
    Clause* clause;
    uint32_t cycles_after;  // Of the clause's fetches from this one on.
  };
  struct Cost {
    uint32_t cycles;
    uint64_t* counter;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  Cycle next_fetch() const;
  void begin_clause(Job* job);
  void fetch(Cycle now);
  // Each returns false if the line must wait for a free miss.
  bool look_up(uint32_t line, uint64_t wavefront, Cycle now);
  bool pass_on(uint32_t line, uint64_t wavefront, Cycle now);
  void ask_l2(const LineRead& request, Cycle now);
  void count(uint32_t line, uint64_t wavefront, events::CacheOutcome outcome, Cycle now);
  void fill(Cycle now);
  void return_clauses();
  Cost cost(const Job::Instruction& instruction) const;

  Fabric& fabric_;
  const int index_;
  const bool vertex_;
  Tags& l1_;
  Inbox<Job*>& jobs_;
  Inbox<Fill>& fills_;
  const uint32_t address_cycles_;
  const Ticks line_ticks_;

  std::deque<Clause> clauses_;
  Clause* current_ = nullptr;  // The last of them, until all its fetches have had their turn.
  std::vector<Cost> costs_;    // Of its fetches.
  uint32_t instruction_ = 0, line_ = 0, cycles_left_ = 0;
  Cycle free_ = 0;
  bool stalled_ = false;  // Since free_.
  Cycle last_return_ = 0;
  Port miss_port_;
  std::vector<Miss> misses_;
};

}  // namespace vliw5::timing
