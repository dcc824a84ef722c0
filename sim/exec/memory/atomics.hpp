#pragma once

#include "sim/exec/step.hpp"

namespace vliw5::exec {

// The read-modify-writes of the LDS, the GDS and the RATs. Up to `mskor`, the values are those of LDS_OP.
enum class Atomic : uint8_t {
  add,
  sub,
  rsub,
  inc,
  dec,
  min_int,
  max_int,
  min_uint,
  max_uint,
  bit_and,
  bit_or,
  bit_xor,
  mskor,  // Clears the bits of the first operand, then sets those of the second.
  exchange,
  exchange_flushed,
  compare_int,
  compare_float,
  compare_flushed,  // Stores the second if the old value equals the first.
  read,
};

// Updates the dword at each lane's byte offset, from the lowest lane up, and gives what each found.
void apply_atomic(Atomic atomic, std::byte* memory, const Lanes& offsets, LaneMask lanes, const Lanes& first,
                  const Lanes& second, Lanes& old);

constexpr bool adds(Atomic atomic) { return atomic == Atomic::add || atomic == Atomic::sub; }

constexpr uint32_t flush_denormal(uint32_t bits) { return bits & 0x7F800000 ? bits : bits & 0x80000000; }

}  // namespace vliw5::exec
