#include "sim/exec/memory/bank_conflicts.hpp"

#include <algorithm>
#include <utility>

namespace vliw5::exec {

// The two requests of one instruction never share an access, even to one dword.
uint32_t BankConflicts::count(std::span<const Lanes> offsets, LaneMask lanes, bool atomic) {
  constexpr size_t most_banks = 64;
  std::array<uint8_t, most_banks> accesses{};
  for (const Lanes& request : offsets) {
    for_each_lane(lanes, [&](int lane) {
      const uint32_t dword = request[lane] / 4;
      const bool shared = std::exchange(requested_[dword], !atomic);
      accesses[dword & (banks_ - 1)] += shared ? 0 : 1;
    });
    for_each_lane(lanes, [&](int lane) { requested_[request[lane] / 4] = false; });
  }
  return std::ranges::max(accesses);
}

uint32_t BankConflicts::cycles(const LaneTools& tools, std::span<const Lanes> offsets, LaneMask lanes, bool atomic) {
  // The second request may also move on its own, by whole rows of banks.
  const uint32_t base = offsets[0][0] & ~3U;
  const std::array bases = {base, base + ((offsets.back()[0] - base) & ~(4 * banks_ - 1))};
  constexpr size_t hashes = size_t{1} << 32;
  size_t hash = place_of_pattern(offsets[0], base, lanes + (atomic ? 1 : 0), hashes);
  if (offsets.size() > 1) hash = place_of_pattern(offsets[1], bases[1], hash, hashes);
  Place& place = places_[hash * places_.size() / hashes];
  const auto count_halves = [&] {
    return count(offsets, lanes & lower_half_, atomic) + count(offsets, lanes & ~lower_half_, atomic);
  };
  if (std::exchange(place.hash, hash) != hash) return count_halves();

  if (!place.memo) place.memo = std::make_unique<Memo>();
  Memo& memo = *place.memo;
  bool same = memo.lanes == lanes && memo.requests == offsets.size() && memo.atomic == atomic;
  for (size_t i = 0; i < offsets.size(); ++i) same &= tools.same_pattern(memo.pattern[i], offsets[i], bases[i]);
  if (!same) {
    memo.lanes = lanes;
    memo.requests = offsets.size();
    memo.atomic = atomic;
    memo.cycles = count_halves();
  }
  return memo.cycles;
}

}  // namespace vliw5::exec
