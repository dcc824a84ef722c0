#pragma once

#include <span>

#include "compiler/backend/placement.hpp"

namespace vliw5::compiler::backend {

// What the two steps of place() share. Their copies wait until finish(), so that positions in the code stay valid.
class Placer {
 public:
  explicit Placer(ir::Function& placed);

  ir::Value new_value(ir::ChannelMask channels, size_t hint);
  // The instruction at `position` reads or writes `fresh` instead, and a copy joins that to the old value.
  void copy_source(uint32_t position, ir::Operand& source, ir::Value fresh);
  void copy_result(uint32_t position, ir::Value& result, ir::Value fresh);
  // Of the instruction, and of its copies.
  std::vector<ir::Value> results_at(uint32_t position) const;
  Placement finish();

  ir::Function& function;
  std::vector<ir::Block> blocks;  // The innermost first.
  Placement placement;

 private:
  ir::Insertions before_, after_;
};

// Whether each value can have a channel of its own among those of its mask.
bool can_all_differ(std::span<const ir::ChannelMask> masks, unsigned taken = 0);

void form_packs(Placer& placer, int most_uneven);
void narrow_channels(Placer& placer, const isa::Target& target, bool spread_reads);

}  // namespace vliw5::compiler::backend
