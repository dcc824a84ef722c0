#pragma once

#include <array>
#include <vector>

#include "sim/events/counters.hpp"
#include "sim/exec/step.hpp"
#include "sim/timing/run_context.hpp"

namespace vliw5::timing {

// For which a wavefront keeps its half after a barrier. One that is alone in its group has none to wait for.
uint32_t barrier_passes(const config::Config& config, int group_wavefronts);

// The XYZW+T pipeline of one SIMD, with Evergreen's LDS banks (OpenCL guide 4.14).
//
// Time is cut into passes of lanes / units cycles, which go to the even and the odd half in turn. A half stays with
// one wavefront for a segment: an ALU clause, or its part up to a barrier. A segment's end is therefore known when it
// starts, except that both halves queue for the same LDS banks.
class AluPipe {
 public:
  AluPipe(const RunContext& context, events::Counters& counters, int simd, int group_wavefronts);

  bool busy(int half) const { return ends_[half] != never; }
  // A segment that starts on the other half may put this off, by competing for the banks.
  Cycle end(int half) const { return ends_[half]; }

  int half_at(Cycle cycle) const { return static_cast<int>(cycle >> pass_shift_ & 1); }
  bool can_start(Cycle now) const { return cycle_in_pass(now) == 0 && !busy(half_at(now)); }
  // The first cycle from `from` in which a half that is now idle could start a segment.
  Cycle next_start(Cycle from) const;
  // How many of the cycles in [from, to) belong to a half.
  Cycle cycles_of(int half, Cycle from, Cycle to) const { return cycles_before(half, to) - cycles_before(half, from); }

  void start(int half, Cycle now, const exec::Outcome& outcome);
  // When observed, call before start().
  void watch(const events::StepEvent& step) { watched_[step.half].step = step; }
  // Frees a half, at its end or when the run is cut short, and charges its cycles.
  void finish(int half, Cycle now);
  void close_counters();

 private:
  struct alignas(64) Half {
    Cycle start = 0;
    uint32_t passes = 0, stall_passes = 0;
    uint32_t barrier_passes = 0;             // For which it stays held after those.
    std::vector<exec::LdsUse> lds_accesses;  // The first `lds_count` are this segment's.
    size_t lds_count = 0;
  };
  // What observers are told of a half.
  struct Watched {
    events::StepEvent step;
    std::vector<Cycle> stalls;  // The total LDS stall after each access.
  };
  // The banks, and how far each half has got through its accesses.
  struct LdsState {
    std::array<size_t, 2> served{};
    std::array<Cycle, 2> stall{};  // By which the half's later passes are put off.
    Cycle banks_free = 0, last_issue = 0;
    Cycle busy_cycles = 0, conflict_cycles = 0;
  };

  Cycle cycle_in_pass(Cycle cycle) const { return cycle & (pass_cycles_ - 1); }
  Cycle cycles_before(int half, Cycle cycle) const {
    const Cycle whole_passes = ((cycle >> pass_shift_) + 1 - half) / 2;
    return (whole_passes << pass_shift_) + (half_at(cycle) == half ? cycle_in_pass(cycle) : 0);
  }
  // When a pass of the half's segment would issue if the LDS never stalled it.
  Cycle unstalled_issue(const Half& half, uint32_t pass) const { return half.start + pass * issue_interval_; }
  Cycle unstalled_end(const Half& half) const { return unstalled_issue(half, half.passes + half.barrier_passes); }

  Cycle next_lds_issue(const LdsState& lds, int half) const;
  template <class OnAccess>
  void serve_lds(LdsState& lds, Cycle before, OnAccess on_access) const;
  void commit_lds(Cycle before);
  void report_lds(int half, Cycle start, Cycle cycles);
  void predict_ends();
  void report(int half, Cycle now);

  const RunContext& context_;
  events::Counters& counters_;
  const int simd_;
  const Cycle pass_cycles_;     // A power of two.
  const Cycle issue_interval_;  // Between two passes of one wavefront.
  const int pass_shift_;
  const uint32_t barrier_passes_;
  std::array<Cycle, 2> ends_{never, never};
  LdsState lds_;       // As far as no later segment can change it.
  LdsState forecast_;  // When the present segments have ended, unless another starts meanwhile.
  std::array<Half, 2> halves_;
  std::array<Watched, 2> watched_;
  std::vector<Cycle> issue_cycles_;
};

}  // namespace vliw5::timing
