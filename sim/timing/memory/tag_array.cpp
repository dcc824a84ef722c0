#include "sim/timing/memory/tag_array.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

TagArray::TagArray(const config::Config& config, const CacheSpec& spec)
    : ways_(spec.shape().ways),
      slots_(spec.shape().sets * ways_),
      empty_slots_(slots_),
      narrow_(ways_ <= narrow_ways),
      lines_(slots_ + narrow_ways, no_line),
      table_(lines_.data(), narrow_ ? 0 : slots_),
      ways_used_(spec.shape().sets),
      index_(slots_ == 0 ? Modulo::name : spec.index, spec.setup(config, "index")),
      replacement_(slots_ == 0 ? Lru::name : spec.replacement, spec.setup(config, "replacement")) {
  if (!replacement_.is_usual()) replacement_.other()->lines_ = lines_.data();
}

Organisation TagArray::organisation() const {
  if (slots_ == 0 || !index_.is_usual() || !replacement_.is_usual()) return Organisation::any;
  if (narrow_) return Organisation::narrow_sets;
  return slots_ == ways_ ? Organisation::one_wide_set : Organisation::any;
}

uint32_t TagArray::ask_index(uint32_t number) const {
  const uint32_t set = index_.other().call_untimed([&](const SetIndex& policy) { return policy.set(number); });
  if (set >= ways_used_.size())
    index_.other().fail(
        fmt::format("put line {} in set {}, but the cache has {} sets", number, set, ways_used_.size()));
  return set;
}

TagArray::Placement TagArray::reuse_vacated(uint32_t line, uint32_t set, uint64_t wavefront, Cycle now) {
  const Slot slot = vacated_.extract(vacated_.lower_bound(set)).mapped();
  --empty_slots_;
  write_tag(slot, line);
  touch(set, slot, wavefront, now);  // To the policy the slot was never empty.
  return {slot};
}

void TagArray::refuse_victim(uint32_t set, Slot victim) const {
  replacement_.other().fail(fmt::format("evicted slot {}, but set {} has the slots {} to {}", victim, set, set * ways_,
                                        (set + 1) * ways_ - 1));
}

void TagArray::invalidate_if(const std::function<bool(uint32_t line)>& stale) {
  for (Slot slot = 0; slot < slots_; ++slot) {
    if (lines_[slot] == no_line || !stale(lines_[slot])) continue;
    if (!narrow_) table_.remove(slot);
    lines_[slot] = no_line;
    vacated_.emplace(slot / ways_, slot);
    ++empty_slots_;
  }
}

void TagArray::report(PolicyCounters& counters, Cycle end) {
  index_.report(counters, end);
  replacement_.report(counters, end);
}

}  // namespace vliw5::timing
