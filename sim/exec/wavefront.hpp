#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/exec/excerpt.hpp"
#include "sim/exec/step.hpp"

namespace vliw5::exec {

struct Group;

struct Loop {
  uint64_t remaining = 0;
  int32_t index = 0, step = 0;         // aL.
  LaneMask broken = 0, continued = 0;  // Lanes that left the loop, or this iteration.
};

struct StackFrame {
  enum class Kind : uint8_t { push, loop, call };
  Kind kind = Kind::push;
  uint8_t size = 1;  // In sub-entries.
  uint32_t return_address = 0;
  LaneMask active = 0;
  Loop outer;
};

// Each lane's place in the grid.
struct Positions {
  const std::array<Lanes, 3>* in_group = nullptr;  // The launch's, which all groups share.
  std::array<uint32_t, 3> of_group{};

  std::array<uint32_t, 3> of_lane(int lane) const {
    const auto& [x, y, z] = *in_group;
    return {of_group[0] + x[lane], of_group[1] + y[lane], of_group[2] + z[lane]};
  }
  Lanes along(size_t axis) const;
};

// The state of one resident wavefront.
struct Wavefront {
  Next next;
  uint32_t segment = 0;  // Of the ALU clause at next.cf_address.
  LaneMask running = 0;  // The lanes that the next step works on.
  LaneMask active = 0;
  LaneMask valid = 0;    // Covered, and not killed.
  LaneMask staying = 0;  // Lanes that no mask-updating PRED_SET of this clause has failed.
  bool finished = false, at_barrier = false;
  uint32_t barrier_address = 0, barrier_line = 0;
  std::vector<Lanes> gprs;  // Four channels for each.
  Effort effort;

  Loop loop;
  std::vector<StackFrame> stack;
  uint32_t stack_used = 0, call_depth = 0;
  std::array<uint8_t, 3> cf_index{};  // By index mode, so the first stays 0.
  uint32_t lds_bytes = 0;

  Group* group = nullptr;
  uint32_t index_in_group = 0;
  uint32_t hardware_id = 0;  // Among its engine's resident wavefronts.
  LaneMask covered = 0;
  Positions positions;
  std::vector<Lanes> scratch, temporaries, texture_offsets, texture_gradients;
};

// A work-group; in pixel mode, one wavefront.
struct Group {
  std::vector<Wavefront*> members;
  std::vector<Wavefront> storage;
  std::vector<uint32_t> lds;
  uint64_t index = 0;
  std::array<uint32_t, 3> id{};
  uint32_t simd = 0, slot = 0;           // The slot numbers a SIMD's resident groups.
  uint32_t working = 0, at_barrier = 0;  // Wavefronts that have threads, and those of them that wait.
  const Wavefront* ended = nullptr;      // One that had threads.
  GroupRecord* record = nullptr;         // In an excerpt.
};

}  // namespace vliw5::exec
