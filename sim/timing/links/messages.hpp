#pragma once

#include <cstdint>
#include <vector>

#include "sim/events/observer.hpp"
#include "sim/exec/step.hpp"
#include "sim/timing/extension/cache_access.hpp"

// What blocks send to each other. A request has a `tag`, which comes back in its Response, and a `requester`, which the
// port fills in.
namespace vliw5::timing {

struct Response {
  uint32_t tag;
  bool acknowledgement = false;  // The second response to a job that is `acknowledged`.
};

// Dispatcher to SIMD. The response comes when the group has finished.
struct GroupRequest {
  uint64_t group;
  uint64_t launched_before;  // Groups.
  uint32_t tag;
  uint16_t simd;
  uint16_t requester = 0;
};

// The part of one instruction that falls in one cache line.
struct Line {
  uint32_t number;  // Device address / cache.line_bytes.
  uint16_t lanes;
  uint16_t conflicts;  // Of an atomic: the lanes on its busiest dword, but for the first.
  bool operator==(const Line&) const = default;
};

// The fetches, writes or data-share accesses of one step. Its SIMD lends it to a unit until the first response.
struct Job {
  struct Instruction {
    exec::AccessKind kind;
    bool filtered;
    uint8_t bytes_per_lane;
    uint8_t quad_repeats;  // Extra turns for quads of lanes that touch more than l1.quad_lines lines.
    uint32_t lines_end;    // Its lines follow those of the instruction before.
  };

  uint32_t id = 0;
  uint8_t responses_due = 0;
  bool data_share = false;        // LDS or GDS.
  bool code = false;              // Its lines are an ALU clause.
  bool acknowledged = false;      // A second response follows when the channels have taken every line.
  bool reads = false;             // It is complete only when memory has answered.
  bool reports_accesses = false;  // The texture unit is to fill in `accesses`.
  uint32_t bank_cycles = 0;       // GDS.
  events::StepEvent step;
  std::vector<Instruction> instructions;
  std::vector<Line> lines;
  std::vector<CacheAccess> accesses;
};

// SIMD to a texture unit, the vertex cache, an export unit, the GDS or an instruction cache.
struct JobRequest {
  Job* job;
  uint32_t tag;
  uint16_t requester = 0;
};

// L1 to L2.
struct LineRead {
  enum class Kind : uint8_t { demand, uncached, prefetch };
  uint32_t wavefront;
  uint32_t line;
  uint32_t evicted;  // The line that gave way to it in L1, or no_line.
  uint16_t tag;
  Kind kind;
  uint8_t requester = 0;
};

// Export unit to a channel's write path.
struct LineWrite {
  uint32_t wavefront;
  uint32_t line;
  uint16_t tag, bytes;
  uint8_t lanes, conflicts;
  exec::AccessKind kind;
  uint8_t requester = 0;
};

}  // namespace vliw5::timing
