#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/sampling/amount.hpp"

namespace vliw5::sampling {

// Work over time in one timed run. A wave is as many wavefronts as the chip holds.
class Pace {
 public:
  // The rate that the run settled to.
  struct Steady {
    Amount per_cycle;
    double warm_up_loss = 0;  // In cycles: what the start took beyond its work at that rate.
    double unrest = 0;        // By how much the rates of its two halves differ, as a share.
    double waves = 0;         // The whole ones that it followed the first for. With none, the first was never replaced.
    double waves_measured = 0, wave_cycles = 0;  // Of those after the warm-up.
  };

  Pace(uint64_t wavefronts, uint64_t wave) : wavefronts_(wavefronts), wave_(wave) {}

  void add(uint64_t cycle, const Amount& amount) { interval_at(cycle).amount += amount; }
  void end_wavefront(uint64_t cycle) { ++interval_at(cycle).ended; }

  // These leave out the last cycles, which not all SIMDs have reached, and the time in which the chip drains.
  uint64_t usable_cycles() const { return usable_intervals() << width_bits_; }
  bool has_changed_wave() const { return waves_ended() >= 0.5; }
  bool has_whole_wave() const { return waves_ended() >= 1.5; }
  bool drains() const { return usable_intervals() < complete_intervals(); }
  Steady steady() const;  // Throws Unsuitable if nothing is usable.

 private:
  struct Interval {
    Amount amount;
    uint64_t ended = 0;
  };

  Interval& interval_at(uint64_t cycle);
  size_t complete_intervals() const;
  size_t usable_intervals() const;
  double waves_ended() const;
  size_t end_of(double waves) const;
  Amount per_cycle(size_t from, size_t to) const;

  uint64_t wavefronts_, wave_;
  std::vector<Interval> intervals_;  // Of equal width, which doubles as the run goes on.
  int width_bits_ = 4;
};

}  // namespace vliw5::sampling
