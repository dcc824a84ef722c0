#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/document.hpp"
#include "frontend_il/symbols.hpp"
#include "sim/exec/decoded.hpp"
#include "sim/exec/inspection.hpp"
#include "sim/exec/wavefront.hpp"
#include "sim/kernel.hpp"

namespace vliw5::analysis {

using compiler::debug::Site;
using compiler::debug::Storage;

// The words of a command after its name.
using Words = std::span<const std::string>;

// The running kernel's code, as the user names its parts.
struct ProgramText {
  const exec::DecodedKernel* kernel = nullptr;
  std::vector<uint32_t> numbers;  // See first_numbers().
  std::vector<std::string> source;
  il::Symbols symbols;
  std::optional<isa::Code> steps;  // Of a compiled kernel: its code, with the steps of `symbols` for lines.
  bool optimised = false;

  // All but the first two.
  void read_source(const Kernel& loaded);
};

// The operation that has just run, at a stop for a NaN or a write.
struct Cause {
  Site site;
  uint32_t line = 0;
};

// Where one wavefront is. What stands there has not run yet.
struct Position {
  const exec::Wavefront* wavefront = nullptr;
  uint64_t number = 0;
  uint32_t cf = 0;
  std::optional<uint32_t> bundle;  // Within the clause, for the wavefront that stopped in one.
  bool ended = false;
  std::optional<uint32_t> step;  // Variables are shown as they are before it. By default, the first that runs next.
  std::optional<int> lane;       // Of the thread that the user follows.
  std::optional<Cause> cause;

  bool starts_instruction() const { return !ended && bundle.value_or(0) == 0; }
  Site site() const { return {ended ? UINT32_MAX : cf, bundle.value_or(0)}; }
  exec::LaneMask lanes() const { return wavefront->covered & (ended ? ~exec::LaneMask{0} : wavefront->running); }
  // The one that is followed, or else the first that runs.
  int chosen_lane() const;
};

// The source lines of what runs next: a bundle, or a CF instruction with its fetches.
std::vector<uint32_t> lines_at(const isa::Code& code, uint32_t cf, std::optional<uint32_t> bundle);
// Likewise, but without the instructions that only close a compiled block, which carry the line that opened it.
std::vector<uint32_t> statements_at(const ProgramText& program, const Position& at);
// For a compiled kernel. With `line`, the first step there that comes from it.
uint32_t step_at(const ProgramText& program, const Position& at, uint32_t line = 0);

// A thread's place in the grid.
using ThreadId = std::array<uint32_t, 3>;
// From "5" or "5,3". Throws InputError, also for one outside the grid.
ThreadId parse_thread(const std::string& text, const exec::Geometry& geometry);
std::string thread_text(const exec::Geometry& geometry, const exec::Wavefront& wavefront, int lane);
std::optional<int> lane_of(const exec::Wavefront& wavefront, ThreadId thread);

}  // namespace vliw5::analysis
