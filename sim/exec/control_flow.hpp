#pragma once

#include "isa/code.hpp"
#include "sim/exec/wavefront.hpp"

// The control-flow stack and the active mask (EG 3.6 and 3.7, as read in docs/conformance.md).
namespace vliw5::exec {

struct Context;
struct LaunchState;

constexpr uint32_t no_jump = ~0U;

constexpr LaneMask whole_quads(LaneMask lanes) {
  constexpr LaneMask first_of_each = 0x1111111111111111;
  return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & first_of_each) * 0xF;
}

// The lanes that an instruction works on: the active ones, after its condition and its pixel modes.
LaneMask passing_lanes(const LaunchState& launch, const Wavefront& wavefront, const isa::CfInstruction& cf);

// Runs an instruction that has no clause, and gives the address that it jumps to.
uint32_t run_control(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf);

// The stack work around an ALU clause.
// Makes every valid lane active, but for those that have left a loop.
void reactivate(Wavefront& wavefront, const isa::CfInstruction& cf);

void enter_alu_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf);
void leave_alu_clause(Context& context, Wavefront& wavefront, const isa::CfInstruction& cf);

// For a program that does not state it: how deep its text nests.
int estimate_stack_entries(const isa::Code& code);

}  // namespace vliw5::exec
