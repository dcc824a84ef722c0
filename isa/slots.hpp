#pragma once

#include "isa/code.hpp"

// What operations take of an ALU of any width. The encoding says where a bundle writes, and the ALU how much of it
// fits in one pass; docs/model.md has the model.
namespace vliw5::isa {

struct SlotLoad {
  int all = 0;
  int vector = 0;  // Those of them that must be vector slots.
  int t = 0;       // Operations that need the t unit, or at least the encoding's t word.

  SlotLoad operator+(const SlotLoad& other) const { return {all + other.all, vector + other.vector, t + other.t}; }
  bool fits(const SlotLoad& room) const { return all <= room.all && vector <= room.vector && t <= room.t; }
};

// What one pass has room for. An ALU of one slot does everything there.
SlotLoad capacity(const Target& target);

// Whether the ALU has a slot for each word of the encoding, as every real one does.
bool is_as_encoded(const Target& target);

SlotLoad load_of(AluOp op, const Target& target);

// An operation that is wider than the ALU takes more passes. This is what it leaves for the last, which others may
// share.
SlotLoad in_last_pass(SlotLoad load, const Target& target);

// The words of a bundle that make one operation.
struct SlotRun {
  int first = 0, count = 1;
  int end() const { return first + count; }
};

// For a slot that is filled. In a bundle that breaks Rule::incomplete_group, the slots that it should fill.
SlotRun operation_at(const Bundle& bundle, int slot);

// The share of the ALU's slots that the code fills, with each bundle counted once.
double packing(const Code& code, const Target& target);

}  // namespace vliw5::isa
