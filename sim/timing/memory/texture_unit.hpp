#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "sim/timing/links/link.hpp"
#include "sim/timing/memory/prefetch_unit.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// A texture unit with its L1, or the vertex cache. It takes whole clauses in order of arrival, looks up a fetch's
// lines when that fetch's turn comes, and returns clauses in the same order: a hit waits behind an earlier miss.
class TextureUnit : public Block {
 public:
  // The vertex cache follows the texture units in `index`.
  TextureUnit(Stage& stage, const RunContext& context, int index, Cache& l1);
  std::string state() const override;
  void close_counters(Cycle end) override;

  ResponderPorts<JobRequest> simds{*this};
  RequesterPorts<LineRead> memory{*this};  // To the slice that each line belongs to.

 private:
  struct Clause {
    JobRequest request;
    Cycle ready;      // Once no line is awaited, when its last data can leave.
    uint32_t cycles;  // Of all its fetches.
    uint32_t lines_awaited = 0;
  };
  // The first clause that waits for an MSHR's line. Later ones return after it, so they need no record.
  struct Target {
    Clause* clause;         // Null for a prefetch that nothing has asked for yet.
    uint32_t cycles_after;  // Of the clause's fetches from the one that waits on.
  };
  struct Cost {
    uint32_t cycles;
    uint64_t* counter;
  };

  Cycle advance(Cycle now, Cycle horizon) override;
  Cycle next_fetch() const;
  Cost cost(const Job::Instruction& instruction) const;
  void begin_clause(const JobRequest& request);
  void fetch(Cycle now);
  void return_clauses();

  // Each returns false if the line must wait for a free MSHR.
  bool read_cached(uint32_t line, uint32_t wavefront, Cycle now);
  bool read_uncached(uint32_t line, uint32_t wavefront, Cycle now);
  void await(Mshr mshr);
  void send_miss(const LineRead& request, Cycle now);
  void fill(Cycle now);

  void count(uint32_t line, events::CacheOutcome outcome, uint32_t evicted, Cycle now);
  [[gnu::noinline]] void publish(uint32_t line, events::CacheOutcome outcome, uint32_t evicted, Cycle now);
  PrefetchUnit::Hooks prefetch_hooks();

  const RunContext& context_;
  const int index_;
  const bool vertex_;
  Cache& l1_;
  const std::unique_ptr<PrefetchUnit> prefetcher_;
  const uint32_t address_cycles_;
  std::array<uint32_t, isa::register_bytes + 1> data_cycles_{};  // By the bytes of a lane.
  const Ticks line_ticks_;

  std::deque<Clause> clauses_;
  Clause* current_ = nullptr;  // The last of them, until all its fetches have had their turn.
  std::vector<Cost> costs_;    // Of its fetches.
  uint32_t instruction_ = 0, line_ = 0, cycles_left_ = 0;
  bool watched_ = false;  // An observer, a prefetcher or a scheduler wants to see its accesses.
  Cycle free_ = 0;
  bool stalled_ = false;  // Since free_.
  Cycle last_return_ = 0;
  Server miss_path_;
  std::vector<Target> targets_;  // By MSHR.
};

}  // namespace vliw5::timing
