// The host's short cuts for regular addresses, against lane-by-lane answers.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "sim/exec/memory/bank_conflicts.hpp"

namespace vliw5::exec {
namespace {

constexpr uint32_t memory_dwords = 4096;

// Runs of lanes a fixed stride apart. Half the time one lane is out of step.
Lanes nearly_regular_offsets(std::mt19937& random) {
  const uint32_t stride = std::array{0U, 1U, 2U, 4U}[random() % 4];
  const uint32_t run = 1U << random() % 7;
  Lanes offsets;
  uint32_t first = 0;
  for (uint32_t lane = 0; lane < offsets.size(); ++lane) {
    if (lane % run == 0) first = random() % 3 * 100;
    offsets[lane] = 4 * (first + lane % run * stride);
  }
  if (random() % 2 == 0) offsets[random() % offsets.size()] = 4 * (random() % 1000);
  return offsets;
}

TEST(LanePatterns, GathersAndScattersMoveEachLanesOwnDwords) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 4000; ++trial) {
    std::vector<uint32_t> memory(memory_dwords);
    std::iota(memory.begin(), memory.end(), 1);
    std::byte* bytes = std::as_writable_bytes(std::span(memory)).data();
    const Lanes from = nearly_regular_offsets(random), to = nearly_regular_offsets(random);
    const int dwords = random() % 2 == 0 ? 1 : 4;
    std::array<Lanes, 4> values;
    std::array<Lanes*, 4> channels{};
    for (int i = 0; i < dwords; ++i) channels[i] = &values[i];

    std::vector<uint32_t> expected = memory;
    for (size_t lane = 0; lane < from.size(); ++lane)
      std::copy_n(&memory[from[lane] / 4], dwords, &expected[to[lane] / 4]);
    lane_tools().gather(channels.data(), bytes, from, dwords);
    lane_tools().scatter(bytes, to, channels.data(), ~LaneMask{0});
    ASSERT_EQ(memory, expected) << trial;
  }
}

// There are enough trials for the numbers of the requests to wrap.
TEST(LanePatterns, BankConflictsAreTheDifferentDwordsOfEachHalfsBusiestBank) {
  constexpr int banks = 32;
  std::mt19937 random(2);
  BankConflicts conflicts(banks, 64, size_t{4} * memory_dwords);
  for (int trial = 0; trial < 50'000; ++trial) {
    const Lanes offsets = nearly_regular_offsets(random);
    size_t expected = 0;
    for (const size_t first : {0, 32}) {
      std::array<uint32_t, 32> half;
      std::copy_n(&offsets[first], half.size(), half.begin());
      std::ranges::sort(half);
      std::array<size_t, banks> loads{};
      for (const uint32_t offset : std::span(half.begin(), std::unique(half.begin(), half.end())))
        ++loads[offset / 4 % banks];
      expected += std::ranges::max(loads);
    }
    ASSERT_EQ(conflicts.cycles({&offsets, 1}, ~LaneMask{0}, false), expected) << trial;
  }
}

[[gnu::noinline]] Lanes holding_own_address() {
  Lanes lanes{};
  const Lanes* volatile place = &lanes;  // Or the compiler would take the alignment for granted.
  lanes[0] = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(place));
  return lanes;
}

[[gnu::noinline]] void assign_result(Lanes& lanes) { lanes = holding_own_address(); }

template <size_t bytes>
[[gnu::noinline]] uint32_t result_address_below() {
  static Lanes lanes;
  std::array<volatile char, bytes> padding{};
  assign_result(lanes);
  return lanes[0] + padding[0];
}

TEST(Lanes, AreAlignedAsAResultAtAnyDepthOfTheStack) {
  for (const uint32_t address :
       {result_address_below<16>(), result_address_below<32>(), result_address_below<48>(), result_address_below<64>()})
    EXPECT_EQ(address % alignof(Lanes), 0);
}

}  // namespace
}  // namespace vliw5::exec
