#include "sim/exec/memory/bank_conflicts.hpp"

#include <algorithm>
#include <utility>

namespace vliw5::exec {

// Gives a number that no dword has.
uint16_t BankConflicts::begin_request() {
  if (++request_ != 0) return request_;
  std::ranges::fill(last_request_, 0);
  return ++request_;
}

// The two requests of one instruction never share an access, even to one dword.
[[gnu::noinline]] uint32_t BankConflicts::count(std::span<const Lanes> offsets, LaneMask lanes, bool atomic) {
  constexpr size_t most_banks = 64;
  std::array<uint8_t, most_banks> accesses{};
  const uint32_t bank_mask = banks_ - 1;
  uint16_t* last_request = last_request_.data();
  for (const Lanes& request : offsets) {
    if (atomic) {
      for_each_lane(lanes, [&](int lane) { ++accesses[request[lane] / 4 & bank_mask]; });
      continue;
    }
    const uint16_t number = begin_request();
    for_each_lane(lanes, [&](int lane) {
      const uint32_t dword = request[lane] / 4;
      accesses[dword & bank_mask] += std::exchange(last_request[dword], number) != number ? 1 : 0;
    });
  }
  uint8_t busiest = 0;
  for (const uint8_t load : accesses) busiest = load > busiest ? load : busiest;
  return busiest;
}

uint32_t BankConflicts::cycles(std::span<const Lanes> offsets, LaneMask lanes, bool atomic) {
  // Every address may move by whole dwords, and the second request's also on their own, by whole rows of banks.
  const uint32_t base = offsets[0][0] & ~3U;
  const std::array bases = {base, base + ((offsets.back()[0] - base) & ~(4 * banks_ - 1))};
  const auto work_out = [&](uint32_t& cycles, bool /*kept*/) {
    cycles = count(offsets, lanes & lower_half_, atomic) + count(offsets, lanes & ~lower_half_, atomic);
  };
  const decltype(memo_)::Key key{lanes, atomic ? 1U : 0U};
  if (offsets.size() == 1) return memo_.find(std::array{&offsets[0]}, bases, key, work_out);
  return memo_.find(std::array{&offsets[0], &offsets[1]}, bases, key, work_out);
}

}  // namespace vliw5::exec
