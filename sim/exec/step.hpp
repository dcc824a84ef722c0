#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "isa/target.hpp"
#include "sim/exec/bindings.hpp"

// What timing learns from execution. A step is one CF instruction with its clause, or one segment of an ALU clause
// that holds a GROUP_BARRIER.
namespace vliw5::exec {

using LaneMask = uint64_t;

struct alignas(64) Lanes : std::array<uint32_t, isa::wavefront_lanes> {
  // Were it trivial, GCC 12 would align the temporary of `x = f()` to only 16 bytes, and vector code in f would fault.
  constexpr ~Lanes() {}  // NOLINT(modernize-use-equals-default)
};

enum class Unit : uint8_t {
  control,  // Jumps, loops, pushes and pops; also any clause that no lane is active for.
  alu,
  texture,  // A fetch clause through the texture cache.
  vertex,   // A fetch clause through the vertex cache.
  gds,
  memory,    // Pixel exports, memory writes, RAT instructions, and R6xx's memory reads.
  wait_ack,  // Waits for earlier writes that asked for an acknowledgement.
};

// What a wavefront will do next.
struct Next {
  Unit unit = Unit::control;
  uint32_t cf_address = 0;
  bool barrier = true;                       // The CF word's bit: wait for all earlier instructions of this wavefront.
  uint32_t allowed_acks = 0;                 // wait_ack: how many may stay outstanding.
  std::span<const uint32_t> constant_lines;  // alu: device addresses of the 256-byte kcache lines that it locks.
  // It uses nothing but the wavefront's own state and memory that the launch never writes, so its time cannot matter.
  bool independent = false;
};

enum class AccessKind : uint8_t {
  sample,         // An image, through the caches.
  buffer_read,    // Through the caches.
  uncached_read,  // Global buffer, scratch, return buffers, and resources marked uncached.
  pixel_write,
  buffer_write,    // Global buffer, scratch, and Evergreen's FastPath.
  complete_write,  // Evergreen's CompletePath: typed and sub-dword stores.
  atomic,          // CompletePath too.
  lds,             // R700's, in a fetch clause.
  gds,
  none,  // A fetch that needs the unit but no memory.
};

// One fetch, export or memory instruction of one wavefront.
struct Access {
  AccessKind kind = AccessKind::none;
  LaneMask lanes = 0;
  uint32_t bytes_per_lane = 0;
  bool filtered = false;      // Bilinear: each lane reads the 2 x 2 texels from (x, y), clamped or wrapped.
  bool acknowledged = false;  // A write that WAIT_ACK waits for.
  bool returns = false;       // An atomic that also writes the old value to the return buffer.
  bool broadcast = false, waterfall = false;  // lds.
  // With an image, (x, y) is each lane's texel, inside the image; slice z starts at row z * height.
  // Without, x is each lane's device byte address (for gds, its offset there). Inactive lanes hold anything.
  const Image* image = nullptr;
  Lanes x, y;
};

// One bundle's use of Evergreen's LDS.
struct LdsUse {
  uint32_t pass = 0;    // Counted from the start of the step, stalls included.
  uint16_t cycles = 0;  // Of the banks: the busiest bank's accesses, summed over the two half-wavefronts.
  bool atomic = false;
  bool returns = false;  // It leaves a result in the queue.
};

// What a step added to the launch's Work.
struct Receipt {
  uint32_t cf_address = 0, lanes = 0;
  bool complete = false;  // It did not fault.
  std::array<int32_t, 11> amounts{};
};

// What a step did. The spans last until the next step of any wavefront.
struct Outcome {
  uint32_t passes = 0;        // alu: turns that the wavefront takes on its half of the SIMD, stalls included.
  uint32_t stall_passes = 0;  // Those that issue nothing: waits for AR, or for a result under the issue rule.
  std::span<const LdsUse> lds;
  std::span<const Access> accesses;  // In program order.
  bool mid_clause = false;           // The step ended at a barrier; the next one continues the clause.
  bool waits_for_group = false;      // It may not step again until its group is released.
  bool releases_group = false;       // It was the last to reach the barrier, so all may go on.
  bool finished = false;             // The program has ended.
};

}  // namespace vliw5::exec
