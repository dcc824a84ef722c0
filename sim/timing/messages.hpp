#pragma once

#include <cstdint>
#include <vector>

#include "sim/events/observer.hpp"
#include "sim/exec/step.hpp"

// What blocks send to each other.
namespace vliw5::timing {

// The part of one instruction that falls in one cache line.
struct Line {
  uint32_t number = 0;  // Device address / cache.line_bytes.
  uint16_t lanes = 0;
  uint16_t conflicts = 0;  // Of an atomic: the lanes on its busiest dword, but for the first.
  bool operator==(const Line&) const = default;
};

// The fetches, writes or data-share accesses of one step, on their way through a unit.
struct Job {
  struct Instruction {
    exec::AccessKind kind = exec::AccessKind::none;
    bool filtered = false;
    uint32_t bytes_per_lane = 0;
    uint32_t quad_repeats = 0;  // Extra turns for quads of lanes that touch more than l1.quad_lines lines.
    uint32_t lines_end = 0;     // Its lines follow those of the instruction before.
  };

  events::StepEvent step;
  std::vector<Instruction> instructions;
  std::vector<Line> lines;
  uint32_t bank_cycles = 0;   // LDS and GDS.
  bool data_share = false;    // LDS or GDS.
  bool acknowledged = false;  // A second Completion follows when the channels have taken every line.
  bool reads = false;         // A memory instruction that is complete only when the channels have answered.
  uint32_t lines_out = 0;     // For an export unit's own use.
  int holders = 1;            // Its completions to come, and an export unit that has lines of it out.
};

// To a SIMD. Its arrival includes the clause switch that follows.
struct Completion {
  enum class Of : uint8_t { fetch, write, data_share, acknowledgement };
  Job* job;
  int slot;
  Of of;
};

// L1 to L2.
struct LineRead {
  uint64_t wavefront;
  uint32_t line;
  uint16_t miss;  // Comes back in the Fill.
  uint8_t unit;
  bool uncached;
};

// Export unit to a channel's write path. The job comes back as the acknowledgement.
struct LineWrite {
  Job* job;
  uint32_t line;
  uint16_t bytes;
  uint8_t lanes, conflicts, engine;
  exec::AccessKind kind;
};

struct Fill {
  static constexpr uint16_t written = 0xFFFF;  // Answers a write.
  uint16_t miss;
};

// L2 or a write path to a DRAM channel.
struct DramRequest {
  uint32_t line;
  uint16_t miss;  // Fill::written for a write.
  bool from_l2;

  bool write() const { return miss == Fill::written; }
};

}  // namespace vliw5::timing
