#include "compiler/ir/shape.hpp"

#include <algorithm>

namespace vliw5::compiler::ir {
namespace {

using enum isa::AluOp;

bool is_reduction(isa::AluOp op) { return info(op).grouping == isa::Grouping::reduction; }
bool is_double(isa::AluOp op, int source) { return info(op).source_types[source] == isa::ValueType::f64; }

size_t words_before(isa::AluOp op, int source) {
  size_t words = 0;
  for (int i = 0; i < source; ++i) words += is_double(op, i) ? 2 : 1;
  return words;
}

}  // namespace

bool multiplies_by_a_size(const Function& function, const Instruction& instruction) {
  const auto is_of_launch = [&](Operand source) {
    return source.kind == Operand::Kind::constant &&
           function.metadata.launch_buffer == static_cast<int>(source.buffer());
  };
  return function.amd_shapes && function.metadata.convention == isa::Convention::own && instruction.op == MULLO_INT &&
         std::ranges::any_of(instruction.sources, is_of_launch);
}

const Operand* address_of(const Instruction& access) {
  if (access.kind == Kind::transfer) return &access.sources[index_source];
  return access.kind == Kind::fetch || info(access.op).has(isa::flag::lds) ? access.sources.data() : nullptr;
}

int width(isa::AluOp op) { return op == lane_number ? 2 : info(op).width(); }

int words(isa::AluOp op, isa::Generation generation, bool result_in_w) {
  const int spread = info(op).spread;
  if (spread == 1 || isa::features(generation).t_word) return width(op);
  return result_in_w ? isa::channels : spread;
}

isa::SlotLoad bundle_load(isa::AluOp op, const isa::Target& target) {
  if (op == lane_number) return isa::in_last_pass({.all = 2, .vector = 2}, target);
  if (op == FLT_TO_INT && target.features().t_word) return {.all = 1, .t = 1};
  return isa::in_last_pass(isa::load_of(op, target), target);
}

isa::SlotMask usable_slots(isa::AluOp op, isa::Generation generation) {
  // Evergreen's vector slots round this conversion, and only t truncates (EG 9.2).
  if (op == FLT_TO_INT && isa::features(generation).t_word) return isa::t_slot_only;
  // As AMD's compiler does; it also keeps them one to a bundle.
  if (op == GROUP_BARRIER || info(op).has(isa::flag::lds)) return 1;
  return slots(op, generation);
}

size_t source_count(isa::AluOp op) {
  return words_before(op, info(op).sources) * (is_reduction(op) ? isa::channels : 1);
}

// Doubles go in high word first (R7 9.2).
size_t source_for(isa::AluOp op, int part, int source) {
  if (is_reduction(op)) return static_cast<size_t>(part) * info(op).sources + source;
  const bool high = width(op) == isa::channels && op != FREXP_64 ? part < 3 : part == 0;
  return words_before(op, source) + (is_double(op, source) && high ? 1 : 0);
}

Role source_role(isa::AluOp op, size_t source) {
  if (is_reduction(op)) return Role::single;
  int operand = 0;
  while (words_before(op, operand + 1) <= source) ++operand;
  if (is_double(op, operand)) return source == words_before(op, operand) ? Role::low_word : Role::high_word;
  return info(op).source_types[operand] == isa::ValueType::f32 ? Role::single : Role::integer;
}

ChannelMask result_channels(isa::AluOp op, size_t result) {
  if (op == FREXP_64) return channel_bit(result);
  if (width(op) == 1 || is_reduction(op)) return any_channel;
  return result == 0 ? low_word_channels : high_word_channels;
}

}  // namespace vliw5::compiler::ir
