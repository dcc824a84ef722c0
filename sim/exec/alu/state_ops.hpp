#pragma once

#include "sim/exec/alu/micro_op.hpp"

// Behaviours that touch more than their operands. The immediate of each is the index of its Site. A predicated one
// has a guard, and applies to the active lanes in which the guard is 0.
namespace vliw5::exec {

constexpr size_t guard_input = 7;

LaneMask guarded_lanes(const MicroOp& op, const Frame& frame);

// in[0] is a PRED_SET's flag (0 when true), or a KILL's result.
void update_active_mask(const MicroOp& op, Frame& frame);
// Cayman's, where the instruction says what becomes of the lanes that fail.
void apply_mask_op(const MicroOp& op, Frame& frame);
void kill_pixels(const MicroOp& op, Frame& frame);
// Takes the lanes that a predicate turned off out of the segment's counts.
void discount_predicated(const MicroOp& op, Frame& frame);

// in[0] is AR, where the index mode uses it. A write's value is in[1].
void read_indexed_register(const MicroOp& op, Frame& frame);
void write_indexed_register(const MicroOp& op, Frame& frame);
void read_indexed_constant(const MicroOp& op, Frame& frame);
// A bundle repeats for each different index in in[0].
void waterfall(const MicroOp& op, Frame& frame);

// The clock, the active mask and the hardware's ids.
void read_special(const MicroOp& op, Frame& frame);
// These take in[0] of the first active lane. CLAUSE_GLOBAL comes from in[1] and goes to out[0].
void set_cf_index(const MicroOp& op, Frame& frame);
void set_clause_global(const MicroOp& op, Frame& frame);

// Evergreen's LDS. Results go to out[0] and out[1], which stand for entries of queues A and B.
Behaviour lds_behaviour(int number);  // By the opcode's number.
void lds_direct_read(const MicroOp& op, Frame& frame);
void set_lds_size(const MicroOp& op, Frame& frame);
void fault_on_empty_queue(const MicroOp& op, Frame& frame);

// For Options::check, of the site's operand.
void check_register_read(const MicroOp& op, Frame& frame);
void note_register_write(const MicroOp& op, Frame& frame);

}  // namespace vliw5::exec
