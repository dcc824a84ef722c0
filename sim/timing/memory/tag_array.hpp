#pragma once

#include <emmintrin.h>

#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <functional>
#include <map>
#include <vector>

#include "sim/timing/extension/hosted.hpp"
#include "sim/timing/memory/line_table.hpp"
#include "sim/timing/policies/lru.hpp"
#include "sim/timing/policies/modulo.hpp"

namespace vliw5::timing {

struct CacheSpec {
  std::string_view section;  // Of its settings: "l1".
  int unit = 0;
  uint32_t lines = 0;  // Those that do not make a whole set are unused.
  uint32_t ways = 0;   // 0 is fully associative.
  uint32_t mshrs = 0;
  std::string replacement = Lru::name, index = Modulo::name;
  uint64_t seed = 0;

  CacheShape shape() const {
    const uint32_t width = ways == 0 ? std::max(lines, 1U) : ways;
    return {lines / width, width, seed};
  }
  Setup setup(const config::Config& config, std::string_view policy) const {
    return {config, std::string(section).append(".").append(policy), unit, shape()};
  }
};

// What a block may tell the compiler of its cache, so that the host is spared the checks. All but `any` have the usual
// index and replacement, and at least one slot.
enum class Organisation : uint8_t { any, narrow_sets, one_wide_set };

// Which line each slot of a cache holds. Set s owns the slots from s x ways.
class TagArray {
 public:
  using Slot = uint32_t;
  static constexpr Slot no_slot = LineTable::absent;

  struct Placement {
    Slot slot = no_slot;
    uint32_t evicted = no_line;
  };

  TagArray(const config::Config& config, const CacheSpec& spec);

  uint32_t slots() const { return slots_; }

  Organisation organisation() const;

  // `number` counts the lines that this cache can see.
  template <Organisation Known = Organisation::any>
  uint32_t set_of(uint32_t number) const {
    if constexpr (Known == Organisation::one_wide_set) return 0;
    return Known != Organisation::any || index_.is_usual() ? index_.usual().set(number) : ask_index(number);
  }

  template <Organisation Known = Organisation::any>
  Slot find(uint32_t line, uint32_t set) const {
    return is_narrow<Known>() ? search_set(line, set) : table_.find(line);
  }

  template <Organisation Known = Organisation::any>
  void touch(uint32_t set, Slot slot, uint64_t wavefront, Cycle now) {
    ask_replacement<Known>(now, [&](auto& policy) { policy.hit(set, slot, wavefront); });
  }

  // Gives a missing line a slot, unless the replacement policy bypasses it.
  template <Organisation Known>
  Placement allocate(uint32_t line, uint32_t set, uint64_t wavefront, Cycle now) {
    if (Known == Organisation::any && slots_ == 0) return {};
    if (ask_replacement<Known>(now, [&](auto& policy) { return policy.bypass(line, wavefront); })) return {};
    Placement placement;
    if (empty_slots_ > 0 && ways_used_[set] < ways_) {
      placement.slot = set * ways_ + ways_used_[set]++;
      --empty_slots_;
    } else if (empty_slots_ > 0 && has_vacated(set)) [[unlikely]] {
      return reuse_vacated(line, set, wavefront, now);
    } else {
      placement.slot = choose_victim<Known>(set, wavefront, now);
      placement.evicted = lines_[placement.slot];
      if (!is_narrow<Known>()) table_.remove(placement.slot);
    }
    write_tag<Known>(placement.slot, line);
    ask_replacement<Known>(now, [&](auto& policy) { policy.fill(set, placement.slot, wavefront); });
    return placement;
  }

  // Between launches.
  void invalidate_if(const std::function<bool(uint32_t line)>& stale);
  void report(PolicyCounters& counters, Cycle end);

 private:
  static constexpr uint32_t narrow_ways = PackedOrder::most_ways;  // The host compares this many tags at once.

  // It may read on into later sets, which cannot hold this line.
  Slot search_set(uint32_t line, uint32_t set) const {
    const Slot first = set * ways_;
    const auto four = [&](uint32_t way) {
      return _mm_cmpeq_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&lines_[first + way])),
                             _mm_set1_epi32(static_cast<int>(line)));
    };
    const auto found = static_cast<uint32_t>(
        _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(four(0), four(4)), _mm_packs_epi32(four(8), four(12)))));
    return found != 0 ? first + std::countr_zero(found) : no_slot;
  }

  template <Organisation Known>
  bool is_narrow() const {
    return Known == Organisation::any ? narrow_ : Known == Organisation::narrow_sets;
  }

  template <Organisation Known, class Call>
  auto ask_replacement(Cycle now, Call call) {
    if constexpr (Known == Organisation::narrow_sets)
      return call(replacement_.usual().packed_);
    else if constexpr (Known == Organisation::one_wide_set)
      return call(replacement_.usual().rings_);
    else
      return replacement_.call(now, call);
  }

  template <Organisation Known>
  Slot choose_victim(uint32_t set, uint64_t wavefront, Cycle now) {
    const Slot victim = ask_replacement<Known>(now, [&](auto& policy) { return policy.evict(set, wavefront); });
    if (Known == Organisation::any && victim - set * ways_ >= ways_) [[unlikely]]
      refuse_victim(set, victim);
    return victim;
  }

  template <Organisation Known = Organisation::any>
  void write_tag(Slot slot, uint32_t line) {
    lines_[slot] = line;
    if (!is_narrow<Known>()) table_.add(slot, line);
  }

  bool has_vacated(uint32_t set) const { return !vacated_.empty() && vacated_.contains(set); }
  [[gnu::noinline]] uint32_t ask_index(uint32_t number) const;
  [[gnu::noinline, gnu::cold]] Placement reuse_vacated(uint32_t line, uint32_t set, uint64_t wavefront, Cycle now);
  [[noreturn, gnu::noinline]] void refuse_victim(uint32_t set, Slot victim) const;

  uint32_t ways_, slots_, empty_slots_;
  bool narrow_;
  // By slot, with room for a search to read past the last.
  std::vector<uint32_t, boost::alignment::aligned_allocator<uint32_t, 64>> lines_;
  LineTable table_;                        // Unless narrow.
  std::vector<uint32_t> ways_used_;        // By set.
  std::multimap<uint32_t, Slot> vacated_;  // By set, the used ways whose line was invalidated.
  HostedOrInline<SetIndex, Modulo> index_;
  HostedOrInline<Replacement, Lru> replacement_;
};

}  // namespace vliw5::timing
