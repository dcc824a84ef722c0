#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "compiler/backend/placement.hpp"
#include "compiler/ir/words.hpp"

namespace vliw5::compiler::backend {

constexpr unsigned slots_from(int first, int width) { return ((1U << width) - 1) << first; }

// A bundle being filled. An instruction moves from slot to slot to make room for the next.
class Draft {
 public:
  struct Member {
    uint32_t node = 0;
    const ir::Instruction* instruction = nullptr;
    isa::SlotMask first_slots = 0;  // Where it may start.
    uint8_t width = 1, slot = 0;
    ir::AluSources sources;
  };
  using ChannelCosts = std::array<int, isa::channels>;

  // `forwarded` holds the results of the bundle before.
  Draft(const isa::Target& target, const Placement& placement, const ir::Locks& locks,
        std::span<const ir::Value> forwarded)
      : target_(&target), placement_(&placement), forwarded_(forwarded), room_(isa::capacity(target)), shared_{locks} {}

  bool try_add(uint32_t node, const ir::Instruction& instruction);
  // Moves the members among the vector slots to where their results cost least.
  void settle(std::span<const ChannelCosts> costs);

  std::span<const Member> members() const { return {members_.data(), count_}; }
  // In slots of the ALU.
  int filled() const { return load_.all; }
  bool is_full() const { return load_.all >= room_.all; }
  // At most what it counts against the clause's limit.
  int clause_slots() const;
  const ir::Locks& locks() const { return shared_.locks; }
  bool lacked_a_window() const { return lacked_a_window_; }

 private:
  // What the members draw on together. Registers are not yet allocated, so each value read has a number of its own.
  struct Shared {
    ir::Locks locks;
    ir::Literals literals;
    std::array<std::array<ir::Value, 3>, isa::channels> read{};
    std::array<uint8_t, isa::channels> reads{};
  };
  using Slots = std::array<uint8_t, isa::max_slots>;

  isa::SlotMask own_channels(const ir::Instruction& instruction) const;
  void choose_slots(Member& member) const;
  bool encode(Member& member, Shared& shared);
  bool arrange(size_t count);
  bool fill_vector_slots(Slots& slots, size_t member, size_t count, unsigned taken) const;

  const isa::Target* target_;
  const Placement* placement_;
  std::span<const ir::Value> forwarded_;
  isa::SlotLoad room_, load_;
  Shared shared_;
  std::array<Member, isa::max_slots> members_;
  size_t count_ = 0;
  int words_ = 0;  // Of the encoding.
  bool lacked_a_window_ = false;
};

}  // namespace vliw5::compiler::backend
