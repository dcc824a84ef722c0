#pragma once

#include <exception>
#include <memory>
#include <variant>
#include <vector>

#include "sim/exec/ahead/crew.hpp"
#include "sim/timing/split/lockstep.hpp"
#include "sim/timing/split/mailbox.hpp"
#include "sim/timing/split/payoff.hpp"
#include "sim/timing/wiring.hpp"

namespace vliw5::timing {

// Lets a host thread that has nothing to execute run the far side of the crossbar: L2, the write paths and DRAM.
//
// Nothing crosses in less than the links' latency, so both sides can work through a window of that length at once. The
// chip is split only for intervals, and no result depends on when.
class SplitRun {
 public:
  static bool suits(const WiredChip& chip);
  // An `eager` one splits the chip whenever it can, whether or not that pays.
  SplitRun(WiredChip& chip, exec::Crew& crew, Cycle last_cycle, bool eager);

  // Call now and then, to ask for a thread.
  void invite();
  bool has_partner() const { return wants_partner_ && meeting_->lockstep.partner_waits(); }
  // Call between activations, when it has a partner. Throws what a stage throws.
  void run_interval();

 private:
  // What one side has sent in a window, over the links `l2` and `write`.
  template <class Read, class Write>
  struct Report {
    MessageBatch<Read> reads;
    MessageBatch<Write> writes;
    Cycle next;  // When that side is next due; or, on its way to the partner, when the next window starts.

    bool empty() const { return reads.empty() && writes.empty(); }
    void deliver() const;
  };
  using NearReport = Report<LineRead, LineWrite>;
  using FarReport = Report<Response, Response>;

  template <class Read, class Write>
  struct alignas(host_line_bytes) Side {
    std::vector<Stage*> stages;
    Mailbox<Read> reads;
    Mailbox<Write> writes;
    Cycle window_start = 0;  // Nothing on either side is due before it.

    void part_from(const std::vector<Stage*>& others);
    void rejoin();
    Cycle next_due() const;
    Report<Read, Write> run_window(Cycle start, Cycle last_cycle);
  };

  // All that the threads tell each other fits one line of the host's cache.
  struct alignas(host_line_bytes) Meeting {
    Lockstep lockstep;
    std::variant<NearReport, FarReport, std::exception_ptr> report;
  };

  void run_windows(NearReport& near, FarReport& far);
  void run_far_window();
  Payoff::Moment now() const { return {Payoff::Clock::now(), near_.window_start}; }

  exec::Crew& crew_;
  const Cycle last_cycle_, window_;
  const bool eager_;
  const std::shared_ptr<Meeting> meeting_ = std::make_shared<Meeting>();  // An invitation may outlive the run.
  Side<Response, Response> far_;
  Side<LineRead, LineWrite> near_;
  Payoff payoff_{now()};
  bool wants_partner_ = false;
};

}  // namespace vliw5::timing
