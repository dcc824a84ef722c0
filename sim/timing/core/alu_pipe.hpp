#pragma once

#include <array>
#include <vector>

#include "sim/timing/fabric.hpp"

namespace vliw5::timing {

// The XYZW+T pipeline of one SIMD, with Evergreen's LDS banks. The even and odd halves issue passes in turn, and each
// stays with one wavefront for a whole segment of a clause (OpenCL guide 4.14).
class AluPipe {
 public:
  AluPipe(Fabric& fabric, int simd);

  bool busy(int half) const { return halves_[half].end != never; }
  // A segment that starts on the other half may put this off, by competing for the banks.
  Cycle end(int half) const { return halves_[half].end; }

  int half_at(Cycle cycle) const { return static_cast<int>(cycle >> pass_shift_ & 1); }
  bool can_start(Cycle now) const { return (now & (pass_cycles_ - 1)) == 0 && !busy(half_at(now)); }
  // The first cycle from `from` in which a half that is now idle could start a segment.
  Cycle next_start(Cycle from) const;
  // How many of the cycles in [from, to) belong to a half.
  Cycle share(int half, Cycle from, Cycle to) const { return share_before(half, to) - share_before(half, from); }

  void start(const events::StepEvent& step, const exec::Outcome& outcome);
  // Frees a half, at its end or when the run is cut short, and charges its cycles.
  void finish(int half, Cycle now);

 private:
  struct Half {
    events::StepEvent step;
    Cycle end = never;
    uint32_t passes = 0, stall_passes = 0;
    std::vector<exec::LdsUse> uses;
    size_t use_count = 0;
    std::vector<Cycle> delays;  // When observed: the total delay after each use.
  };
  // How far both halves have got through their LDS uses.
  struct Progress {
    std::array<size_t, 2> used{};
    std::array<Cycle, 2> delay{};
    Cycle banks_free = 0;
  };

  Cycle share_before(int half, Cycle cycle) const {
    const Cycle turns = cycle >> pass_shift_;
    return ((turns + 1 - half) >> 1 << pass_shift_) + (half_at(cycle) == half ? cycle & (pass_cycles_ - 1) : 0);
  }
  Cycle next_use(const Progress& progress, int half) const;
  template <class OnUse>
  void use_banks(Progress& progress, Cycle before, OnUse on_use) const;
  void commit_uses(Cycle before);
  void report(const Half& half, Cycle now);

  Fabric& fabric_;
  const int simd_;
  const Cycle pass_cycles_, turn_cycles_;
  const int pass_shift_;
  std::array<Half, 2> halves_;
  Progress committed_;
  std::vector<Cycle> issue_cycles_;
};

}  // namespace vliw5::timing
