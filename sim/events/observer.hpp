#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>

#include "sim/events/work.hpp"

// What the timing model tells its observers. Events of one kind from one block come in time order; blocks run up to a
// link's latency apart. Wavefronts are numbered from 0 in launch order.
namespace vliw5::events {

struct WavefrontEvent {
  Cycle cycle = 0;
  int simd = 0;
  int slot = 0;  // Its place on the SIMD, which a later wavefront reuses.
  uint64_t wavefront = 0, group = 0;
};

enum class StepKind : uint8_t { control, alu, texture, vertex, gds, memory, wait_ack };  // As exec::Unit.

// A CF instruction with its clause, or the part of an ALU clause up to a barrier.
struct StepEvent {
  Cycle start = 0, end = 0;  // `end` is known only in step_ended.
  int simd = 0, slot = 0;
  uint64_t wavefront = 0;
  uint32_t cf_address = 0;
  StepKind kind = StepKind::control;
  int half = 0;                        // alu: 0 is the even half of the SIMD.
  bool continues = false;              // alu: it follows a barrier in the same clause.
  uint32_t barrier_passes = 0;         // alu, in step_ended: its last turns, in which it kept its half at a barrier.
  std::span<const Cycle> pass_cycles;  // alu, in step_ended: when each pass issued, stall passes included.
};

enum class CacheLevel : uint8_t { kcache, l1, l2, read_write };
enum class CacheOutcome : uint8_t { hit, merge, miss, uncached };

struct CacheEvent {
  Cycle cycle = 0;
  CacheLevel level = CacheLevel::l1;
  int unit = 0;  // The SIMD, texture unit, slice or channel. The vertex cache follows the texture units.
  uint64_t wavefront = 0;
  uint64_t address = 0;  // Of the line.
  CacheOutcome outcome = CacheOutcome::hit;
};

struct DramEvent {
  Cycle arrival = 0, start = 0, end = 0;  // The last two bound the transfer.
  int channel = 0, bank = 0;
  uint64_t address = 0;
  bool write = false, row_hit = false;
};

struct LdsEvent {
  Cycle start = 0;
  int simd = 0;
  uint64_t wavefront = 0;
  uint32_t cycles = 0, conflict_cycles = 0;
};

// A launch in progress.
class Inspector {
 public:
  virtual ~Inspector() = default;
  // What each block holds and each wavefront waits for, a line each.
  virtual std::string describe() const = 0;
  // In launch_ended: what cut the run short, if anything did.
  virtual std::exception_ptr failure() const = 0;
};

// Observers cannot change the counters. One that throws stops the run.
class Observer {
 public:
  virtual ~Observer() = default;
  // Whether steps must start in time order over all SIMDs, as for one that stops and looks. That costs speed.
  virtual bool needs_strict_order() const { return true; }
  // If not, it may miss step_ended and the events of memory and the LDS, and the run is faster.
  virtual bool needs_every_event() const { return true; }
  virtual void launch_started(const Inspector& /*inspector*/) {}  // It lasts until launch_ended.
  virtual void launch_ended(Cycle /*cycles*/) {}                  // Also after a fault, a hang or the cycle limit.
  virtual void wavefront_started(const WavefrontEvent& /*event*/) {}
  virtual void wavefront_ended(const WavefrontEvent& /*event*/) {}
  virtual void step_started(const StepEvent& /*event*/) {}  // Just before it executes.
  virtual void step_ended(const StepEvent& /*event*/) {}
  virtual void cache_request(const CacheEvent& /*event*/) {}
  virtual void dram_transfer(const DramEvent& /*event*/) {}
  virtual void lds_access(const LdsEvent& /*event*/) {}
};

}  // namespace vliw5::events
