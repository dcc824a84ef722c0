#include "compiler/backend/draft.hpp"

#include <algorithm>
#include <climits>

#include "isa/check.hpp"

namespace vliw5::compiler::backend {

using namespace ir;

// A vector slot writes only its own channel. These are the slots at which the results allow it to start.
isa::SlotMask Draft::own_channels(const Instruction& instruction) const {
  unsigned mask = isa::vector_slots;
  if (instruction.shared_result >= 0) mask &= 1U << instruction.shared_result % isa::channels;
  for (size_t i = 0; i < instruction.results.size(); ++i)
    if (instruction.results[i] != no_value) mask &= placement_->open_channels(instruction.results[i]) >> i;
  return static_cast<isa::SlotMask>(mask);
}

void Draft::choose_slots(Member& member) const {
  constexpr isa::SlotMask only_w = 0b1000;
  const isa::AluOp op = member.instruction->op;
  const isa::SlotMask own = own_channels(*member.instruction);
  member.width = static_cast<uint8_t>(words(op, target_->generation, own == only_w));
  if (member.width > 2)
    member.first_slots = 1;
  else if (member.width == 2)
    member.first_slots = low_word_channels & own;
  else
    member.first_slots = usable_slots(op, target_->generation) & (own | isa::t_slot_only);
}

bool Draft::encode(Member& member, Shared& shared) {
  const std::vector<Operand>& sources = member.instruction->sources;
  for (size_t i = 0; i < sources.size(); ++i) {
    const Operand source = sources[i];
    isa::Source& word = member.sources[i];
    if (!source.is_value()) {
      const auto encoded = encode_source(*member.instruction, i, shared.literals, shared.locks);
      lacked_a_window_ |= !encoded && !source.is_literal();
      if (!encoded) return false;
      word = *encoded;
      continue;
    }
    word = {isa::sel::pv, placement_->channel(source.id)};
    if (std::find(forwarded_.begin(), forwarded_.end(), source.id) != forwarded_.end()) continue;
    auto& read = shared.read[word.chan];
    uint8_t& reads = shared.reads[word.chan];
    word.sel = static_cast<uint16_t>(std::find(read.begin(), read.begin() + reads, source.id) - read.begin());
    if (word.sel == read.size()) return false;
    if (word.sel == reads) read[reads++] = source.id;
  }
  return true;
}

bool Draft::fill_vector_slots(Slots& slots, size_t member, size_t count, unsigned taken) const {
  if (member == count) return true;
  if (slots[member] == isa::t_slot) return fill_vector_slots(slots, member + 1, count, taken);
  for (unsigned left = members_[member].first_slots & isa::vector_slots; left != 0; left &= left - 1) {
    const unsigned wanted =
        slots_from(slots[member] = static_cast<uint8_t>(std::countr_zero(left)), members_[member].width);
    if (!(taken & wanted) && fill_vector_slots(slots, member + 1, count, taken | wanted)) return true;
  }
  return false;
}

// The vector slots all read alike, so only the choice of who goes in t can matter to the ports. None does, if possible.
bool Draft::arrange(size_t count) {
  for (size_t in_t = count + 1; in_t-- > 0;) {
    Slots slots{};
    if (in_t < count && !(members_[in_t].first_slots & isa::t_slot_only)) continue;
    if (in_t < count) slots[in_t] = isa::t_slot;
    if (!fill_vector_slots(slots, 0, count, 0)) continue;
    isa::Bundle bundle;
    for (size_t m = 0; m < count; ++m)
      lay_out(bundle, *members_[m].instruction, {slots[m], members_[m].width}, members_[m].sources, 0);
    const auto violation = isa::fit_bundle(bundle, *target_);
    if (violation && violation->rule != isa::Rule::read_ports && violation->rule != isa::Rule::t_constants)
      return false;
    if (violation) continue;
    for (size_t m = 0; m < count; ++m) members_[m].slot = slots[m];
    return true;
  }
  return false;
}

bool Draft::try_add(uint32_t node, const Instruction& instruction) {
  const isa::SlotLoad load = load_ + bundle_load(instruction.op, *target_);
  // The two results of an LDS read leave their queues together, even if that takes another pass.
  if (count_ == members_.size() || (!load.fits(room_) && !is_pop(instruction))) return false;
  Member& member = members_[count_];
  member.node = node;
  member.instruction = &instruction;
  choose_slots(member);
  if (words_ + member.width > isa::max_slots) return false;
  Shared shared = shared_;
  if (!encode(member, shared) || !arrange(count_ + 1)) return false;
  shared_ = shared;
  ++count_;
  load_ = load;
  words_ += member.width;
  return true;
}

void Draft::settle(std::span<const ChannelCosts> costs) {
  Slots slots{}, best{};
  int least = INT_MAX;
  const auto search = [&](const auto& self, size_t m, unsigned taken, int cost) -> void {
    if (cost >= least) return;
    if (m == count_) {
      least = cost;
      best = slots;
      return;
    }
    const Member& member = members_[m];
    for (unsigned left = member.first_slots & (member.slot == isa::t_slot ? isa::t_slot_only : isa::vector_slots);
         left != 0; left &= left - 1) {
      const unsigned wanted = slots_from(slots[m] = static_cast<uint8_t>(std::countr_zero(left)), member.width);
      if (!(taken & wanted))
        self(self, m + 1, taken | wanted, cost + (slots[m] == isa::t_slot ? 0 : costs[m][slots[m]]));
    }
  };
  search(search, 0, 0, 0);
  for (size_t m = 0; m < count_; ++m) members_[m].slot = best[m];
}

int Draft::clause_slots() const {
  const auto may_need_filler = [&](const Member& member) {
    return member.slot == isa::t_slot && words_ < isa::max_slots &&
           slots(member.instruction->op, target_->generation) != isa::t_slot_only;
  };
  return words_ + (shared_.literals.count + 1) / 2 +
         std::any_of(members_.begin(), members_.begin() + count_, may_need_filler);
}

}  // namespace vliw5::compiler::backend
