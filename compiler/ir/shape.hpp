#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/ir/ir.hpp"
#include "isa/slots.hpp"

// How an instruction's sources and results lie on the slots of a bundle.
namespace vliw5::compiler::ir {

using ChannelMask = uint8_t;
constexpr ChannelMask any_channel = 0b1111, low_word_channels = 0b0101, high_word_channels = 0b1010;

constexpr ChannelMask channel_bit(size_t channel) { return static_cast<ChannelMask>(1U << channel % isa::channels); }

// A thread's lane number takes this op in one slot and MBCNT_32HI_INT in the next. It counts as a pair.
constexpr isa::AluOp lane_number = isa::AluOp::MBCNT_32LO_ACCUM_PREV_INT;

// The two literals that the swizzle of a texture fetch or an export can give.
inline bool is_swizzle_literal(Operand source) { return source == real(0) || source == real(1); }

// Of the transfers, only these have a swizzle.
inline bool is_export(const Function& function, const Instruction& instruction) {
  return instruction.kind == Kind::transfer &&
         info(function.transfers[instruction.transfer].cf).format == isa::CfFormat::swizzled_export;
}

// Takes the result of an LDS op from its queue.
inline bool is_pop(const Instruction& instruction) {
  return instruction.op == isa::AluOp::MOV && (instruction.sources[0] == special(isa::sel::lds_pop_a) ||
                                               instruction.sources[0] == special(isa::sel::lds_pop_b));
}

// In AMD's code, each barrier and each test of a branch has a bundle to itself.
inline bool stands_alone(const Function& function, const Instruction& instruction) {
  const bool is_test = instruction.is_control() && instruction.uses_alu();
  return function.amd_shapes && (is_test || instruction.op == isa::AluOp::GROUP_BARRIER);
}

// AMD's compiler does not know that the sizes of an OpenCL launch are the same on every trip of a loop. LLVM has
// already taken out the products with those that the program asked for before the loop.
bool multiplies_by_a_size(const Function& function, const Instruction& instruction);

// The source that holds the address or index of an access, or null.
const Operand* address_of(const Instruction& access);

// 1, 2 or 4 slots.
int width(isa::AluOp op);
// The same in the encoding, where Cayman repeats what slot t did. A result in channel w makes four words of three.
int words(isa::AluOp op, isa::Generation generation, bool result_in_w = false);

// What it takes of the last pass of its bundle. Any passes before that are its own, whatever the schedule.
isa::SlotLoad bundle_load(isa::AluOp op, const isa::Target& target);

// Where the compiler puts an op that fills one slot.
isa::SlotMask usable_slots(isa::AluOp op, isa::Generation generation);

size_t source_count(isa::AluOp op);
// Which of an instruction's sources the op's `part`th slot reads as its source number `source`.
size_t source_for(isa::AluOp op, int part, int source);

enum class Role : uint8_t { integer, single, low_word, high_word };
Role source_role(isa::AluOp op, size_t source);

// The slots, and so the channels, that can give a result.
ChannelMask result_channels(isa::AluOp op, size_t result);

}  // namespace vliw5::compiler::ir
