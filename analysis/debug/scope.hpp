#pragma once

#include <unordered_map>

#include "analysis/debug/stop.hpp"

namespace vliw5::analysis {

// Thrown where a name is right, but has no value to show.
struct NoValue {
  std::string reason;
};
constexpr const char *optimised_away = "optimised away", *not_computed = "not computed yet",
                     *not_assigned = "not assigned yet";

// The copies that are taken of one wavefront's values; see compiler/debug/info.hpp.
struct Recorded {
  std::array<uint32_t, isa::wavefront_lanes> words{};
  exec::LaneMask lanes = 0;
};
using Records = std::unordered_map<uint32_t, Recorded>;

// All that can be seen from where a wavefront is.
struct Scope {
  const ProgramText& program;
  exec::Inspection launch;
  Position at;
  Records& records;
  bool prefers_buffers = false;  // So that o0 is the image, and not the IL register that goes there.

  uint32_t step() const { return at.step ? *at.step : step_at(program, at); }
  uint32_t line() const { return program.steps ? program.symbols.info.lines[step()] : 0; }

  // Null for what exists only within a clause, if it holds nothing or the wavefront is in none.
  const exec::Lanes* find_register(Storage storage) const;
  // Throws NoValue.
  uint32_t read(Storage storage, int lane) const;
  void take_copies(Site site, compiler::debug::Probe::Time time, exec::LaneMask lanes) const;
};

}  // namespace vliw5::analysis
