#pragma once

#include <vector>

#include "sim/timing/memory/mshr_file.hpp"
#include "sim/timing/memory/tag_array.hpp"

namespace vliw5::timing {

// A tag array and its MSHRs. It allocates on a miss: the line takes its slot at once, and is a hit from its fill on.
// If it loses the slot before that, only the requests that came earlier get the data.
class Cache {
 public:
  // A line, and the set that it belongs in.
  struct Address {
    uint32_t line, set;
  };
  struct Lookup {
    bool found = false;
    Mshr pending = no_mshr;  // If the line is still on its way.

    events::CacheOutcome outcome() const {
      using enum events::CacheOutcome;
      return !found ? miss : pending == no_mshr ? hit : merge;
    }
  };
  struct Miss {
    Mshr mshr;
    uint32_t evicted = no_line;
  };

  Cache(const config::Config& config, const CacheSpec& spec)
      : tags_(config, spec), mshrs_(spec.mshrs), last_miss_(tags_.slots()) {}

  TagArray& tags() { return tags_; }
  const MshrFile& mshrs() const { return mshrs_; }

  // `number` counts the lines that this cache can see.
  template <Organisation Known = Organisation::any>
  Address address(uint32_t line, uint32_t number) const {
    return {line, tags_.set_of<Known>(number)};
  }

  // Tells the replacement policy of a hit or a merge. A miss changes nothing.
  //
  // A block with the usual policies may leave fills for later, since a miss does not depend on them. It must then take
  // those that are due in `catch_up`.
  template <Organisation Known = Organisation::any, class CatchUp = void (*)()>
  Lookup look_up(Address address, uint64_t wavefront, Cycle now, CatchUp catch_up = [] {}) {
    const TagArray::Slot slot = tags_.find<Known>(address.line, address.set);
    if (slot == TagArray::no_slot) {
      const Mshr bypassing = Known == Organisation::any ? mshrs_.find(address.line) : no_mshr;
      return {bypassing != no_mshr, bypassing};
    }
    catch_up();
    tags_.touch<Known>(address.set, slot, wavefront, now);
    const Mshr last = last_miss_[slot];
    return {true, mshrs_.fills(last, slot) ? last : no_mshr};
  }

  bool has_or_awaits(Address address) const {
    return tags_.find(address.line, address.set) != TagArray::no_slot || mshrs_.find(address.line) != no_mshr;
  }

  // Each of these needs a free MSHR.
  template <Organisation Known = Organisation::any>
  Miss begin_miss(Address address, uint64_t wavefront, Cycle now) {
    const auto [slot, evicted] = tags_.allocate<Known>(address.line, address.set, wavefront, now);
    const bool bypasses = Known == Organisation::any && slot == TagArray::no_slot;
    const Mshr mshr = mshrs_.allocate(bypasses ? MshrFile::no_slot : slot);
    if (bypasses)
      mshrs_.hold_line(mshr, address.line);
    else
      last_miss_[slot] = mshr;
    return {mshr, evicted};
  }

  Mshr begin_uncached_miss() { return mshrs_.allocate(MshrFile::no_slot); }

  // Lets later uncached reads of the line find this miss. Cached ones never do.
  void share_uncached(Mshr mshr, uint32_t line) { mshrs_.hold_line(mshr, line | uncached_mark); }
  Mshr find_uncached(uint32_t line) const { return mshrs_.find(line | uncached_mark); }

  void fill(Mshr mshr) { mshrs_.release(mshr); }

 private:
  static constexpr uint32_t uncached_mark = 1U << 31;

  TagArray tags_;
  MshrFile mshrs_;
  std::vector<Mshr> last_miss_;  // By slot.
};

// Counts a request that found its line, in the l1 or l2 section of the counters.
template <class Section>
void count_found(Section& section, Cache::Lookup lookup) {
  // Sums, because the host cannot predict whether a line has arrived.
  const uint64_t arrived = lookup.pending == no_mshr ? 1 : 0;
  section.hits += arrived;
  section.merges += 1 - arrived;
}

}  // namespace vliw5::timing
