#include "compiler/backend/placement.hpp"

#include <algorithm>

#include "compiler/backend/placer.hpp"

namespace vliw5::compiler::backend {

using namespace ir;

static bool is_vector_code(const Function& function) {
  size_t on_x = 0, all = 0;
  for (const Instruction& instruction : function.code) {
    if (instruction.kind != Kind::alu || instruction.results.size() != 1 || instruction.results[0] == no_value)
      continue;
    ++all;
    on_x += function.hints[instruction.results[0]] == 0;
  }
  return 4 * on_x <= 3 * all;
}

bool can_all_differ(std::span<const ChannelMask> masks, unsigned taken) {
  if (masks.empty()) return true;
  for (unsigned left = masks[0] & ~taken; left != 0; left &= left - 1)
    if (can_all_differ(masks.subspan(1), taken | (left & -left))) return true;
  return false;
}

ChannelMask Placement::open_channels(Value id) const {
  ChannelMask open = channels[id];
  if (pack_of[id] == no_pack || is_pinned(id)) return open;
  for (const Value mate : packs[pack_of[id]].members)
    if (is_pinned(mate)) open &= ~channels[mate];
  return open;
}

std::vector<ChannelMask> definition_channels(const Function& function) {
  std::vector<ChannelMask> channels(function.value_count(), any_channel);
  for (const Instruction& instruction : function.code)
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const Value result = instruction.results[i];
      if (result != no_value && instruction.kind == Kind::input) channels[result] &= channel_bit(i);
      if (result != no_value && instruction.kind == Kind::alu) channels[result] &= result_channels(instruction.op, i);
    }
  return channels;
}

Placer::Placer(Function& placed)
    : function(placed),
      blocks(innermost_first(Flow(function.code).blocks)),
      placement{.channels = definition_channels(function),
                .pack_of = std::vector(function.value_count(), Placement::no_pack),
                .follows_hints = is_vector_code(function)} {}

Value Placer::new_value(ChannelMask channels, size_t hint) {
  placement.channels.push_back(channels);
  placement.pack_of.push_back(Placement::no_pack);
  return function.new_value(channels & channel_bit(hint) ? hint : std::countr_zero(channels));
}

void Placer::copy_source(uint32_t position, Operand& source, Value fresh) {
  before_[position].push_back(copy(fresh, source, function.code[position].line));
  source = value(fresh);
}

void Placer::copy_result(uint32_t position, Value& result, Value fresh) {
  after_[position].push_back(copy(result, value(fresh), function.code[position].line));
  result = fresh;
}

std::vector<Value> Placer::results_at(uint32_t position) const {
  std::vector<Value> results = function.code[position].results;
  for (const Insertions* copies : {&before_, &after_})
    if (const auto found = copies->find(position); found != copies->end())
      for (const Instruction& added : found->second) results.push_back(added.results[0]);
  std::erase(results, no_value);
  return results;
}

Placement Placer::finish() {
  for (const auto& [position, copies] : after_) {
    std::vector<Instruction>& before_next = before_[position + 1];
    before_next.insert(before_next.begin(), copies.begin(), copies.end());
  }
  insert(function.code, before_);
  return std::move(placement);
}

Placement place(Function& function, const isa::Target& target, const ChannelPolicy& policy) {
  Placer placer(function);
  form_packs(placer, policy.most_uneven);
  narrow_channels(placer, target, policy.spreads_reads);
  return placer.finish();
}

}  // namespace vliw5::compiler::backend
