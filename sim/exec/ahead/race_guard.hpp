#pragma once

#include <chrono>

#include "sim/exec/ahead/footprint.hpp"
#include "sim/exec/ahead/pending_sums.hpp"
#include "sim/exec/ahead/window_finder.hpp"
#include "sim/exec/wavefront.hpp"

namespace vliw5::exec {

// Stops one host thread before any access whose result could depend on the order of the wavefronts, by throwing Race or
// WrongGuess. Every lane of `offsets` must hold the byte offset of an active lane.
class RaceGuard {
 public:
  // With `guesses`, it reserves the regions that seem only to be read, or only to be added to.
  RaceGuard(std::deque<Region>& regions, bool guesses);

  void follow(const Wavefront& wavefront, Footprint& of_its_group);
  void end_group();

  void touch_memory(Use use, const std::byte* memory, const Lanes& offsets, uint32_t bytes);
  void touch_lds(Use use, const Lanes& offsets, uint32_t bytes);
  // No two wavefronts share a pixel, so these writes have only to be undoable.
  void touch_pixels(const std::byte* memory, Range offsets, uint32_t bytes);

  // Does the adds that touch_memory() has let pass. Those to a reserved region may wait for flush_sums().
  void add(std::byte* memory, const Lanes& offsets, LaneMask lanes, const Lanes& addends);
  void flush_sums() { sums_.flush(); }

  std::chrono::nanoseconds cost() const { return cost_; }  // Roughly, of guarding memory so far.

 private:
  struct Watched {
    Region* region;
    uint64_t signs_of_one_use = 0;
  };
  void note_sign_of_one_use(Watched& watched, uint64_t weight) const;
  Watched* find(const std::byte* memory);

  std::vector<Watched> watched_;
  const bool guesses_;
  WindowFinder windows_;
  Footprint* footprint_ = nullptr;
  uint32_t wavefront_ = 0;
  bool alone_ = false;  // In its group.
  PendingSums sums_;
  std::chrono::nanoseconds cost_{};
};

}  // namespace vliw5::exec
