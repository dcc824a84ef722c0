#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/flow.hpp"
#include "compiler/ir/shape.hpp"

namespace vliw5::compiler::backend {

// Values that a fetch, an export or the launch needs in one register, each in a channel of its own.
struct Pack {
  std::vector<ir::Value> members;
  std::optional<uint8_t> gpr;  // Fixed by the launch.
};

// Where values may live. Most get their channel only when they are scheduled, from the slot that happens to be free.
struct Placement {
  static constexpr uint32_t no_pack = UINT32_MAX;

  std::vector<ir::ChannelMask> channels;  // Of each value.
  std::vector<uint32_t> pack_of;
  std::vector<Pack> packs;
  bool follows_hints = true;  // Scalar code has nearly all of them on x, where they say nothing.

  bool is_pinned(ir::Value id) const { return std::has_single_bit(channels[id]); }
  uint8_t channel(ir::Value id) const { return static_cast<uint8_t>(std::countr_zero(channels[id])); }
  // Its channels, less those that the rest of its pack has taken.
  ir::ChannelMask open_channels(ir::Value id) const;
};

// For each value, the channels that all its definitions can write.
std::vector<ir::ChannelMask> definition_channels(const ir::Function& function);

struct ChannelPolicy {
  // The values that a block reads again and again are dealt out over the channels, hints aside.
  bool spreads_reads = false;
  // Every scalar store wants its data in x. Long-lived values would pile up there, so once a channel has this many more
  // of them than another, the rest are copied.
  int most_uneven = 3;
};

// Forms packs, and narrows channels so that every instruction can run. Adds a copy wherever two demands conflict.
Placement place(ir::Function& function, const isa::Target& target, const ChannelPolicy& policy);

}  // namespace vliw5::compiler::backend
