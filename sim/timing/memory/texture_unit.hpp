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
  // The vertex cache follows the texture units in `index`. `reports_accesses` says whether any job may ask for them.
  TextureUnit(Stage& stage, const RunContext& context, int index, Cache& l1, bool reports_accesses);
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

  // With `Plain`, the cache and the address map are the usual ones, and nothing watches.
  template <bool Plain>
  static constexpr Organisation known = Plain ? Organisation::one_wide_set : Organisation::any;

  Cycle advance(Cycle now, Cycle horizon) override;
  template <bool Plain>
  [[gnu::flatten, gnu::noinline]] Cycle run(Cycle horizon);
  Cost cost(const Job::Instruction& instruction) const;
  void begin_clause(const JobRequest& request);
  void begin_fetch();
  void end_fetch();
  void return_clauses();

  // Each stops at a line that must wait for a free MSHR.
  template <bool Plain>
  void read_cached(Cycle horizon);
  template <bool Plain>
  void read_uncached(Cycle horizon);
  bool stalled() const { return line_ != lines_end_; }
  template <bool Plain>
  bool wait_for_mshr(Cycle horizon);
  void await(Mshr mshr);
  template <bool Plain>
  void send_miss(const LineRead& request, Cycle now);
  void take_fills(Cycle before);
  void take_fill(Cycle now);

  [[gnu::noinline]] void publish(uint32_t line, events::CacheOutcome outcome, uint32_t evicted = no_line);
  PrefetchUnit::Hooks prefetch_hooks();

  const RunContext& context_;
  Cache& l1_;
  Cycle free_ = 0;  // While stalled, when the stall began.
  // The lines that the fetch under way has yet to look up.
  const Line *line_ = nullptr, *lines_end_ = nullptr;
  const Job::Instruction* instruction_ = nullptr;
  Clause* current_ = nullptr;  // The last clause, until all its fetches have had their turn.
  uint32_t cycles_left_ = 0;   // Of those.
  uint32_t wavefront_ = 0;
  Server miss_path_;
  const Ticks line_ticks_;
  std::vector<Target> targets_;  // By MSHR.

  const int index_;
  const bool vertex_;
  const std::unique_ptr<PrefetchUnit> prefetcher_;
  const bool plain_;
  const uint32_t address_cycles_;
  std::array<uint32_t, isa::register_bytes + 1> data_cycles_{};  // By the bytes of a lane.
  std::deque<Clause> clauses_;
  Cycle last_return_ = 0;
};

}  // namespace vliw5::timing
