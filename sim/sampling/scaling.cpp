#include "sim/sampling/scaling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <numeric>

#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

uint64_t share_of(uint64_t count, uint64_t numerator, uint64_t denominator) {
  return static_cast<uint64_t>(__uint128_t{count} * numerator / denominator);
}

}  // namespace

events::Work scaled(const events::Work& work, uint64_t numerator, uint64_t denominator) {
  const auto scale = [&](uint64_t& count) { count = share_of(count, numerator, denominator); };
  events::Work result = work;
  std::array<uint64_t, offsetof(events::Work, by_address) / sizeof(uint64_t)> counts{};
  std::memcpy(counts.data(), static_cast<const void*>(&work), sizeof counts);
  std::ranges::for_each(counts, scale);
  std::memcpy(static_cast<void*>(&result), counts.data(), sizeof counts);
  for (events::CfWork& instruction : result.by_address) {
    scale(instruction.executions);
    scale(instruction.active_lanes);
  }
  result.written_textures = work.written_textures;
  return result;
}

events::Counters scaled(const events::Counters& counters, double factor) {
  const auto times = [factor](uint64_t count) -> uint64_t { return std::llround(static_cast<double>(count) * factor); };
  events::Counters result{.cycles = times(counters.cycles)};
  for (const events::CounterInfo& counter : events::counter_table()) counter.add(result, times(counter.get(counters)));
  for (const auto& [key, count] : counters.policy) result.policy[key] = times(count);
  return result;
}

void set_cycles(events::Counters& counters, double cycles, const events::Work& work, const config::Config& config) {
  using SimdCycles = events::Counters::SimdCycles;
  using Causes = std::array<uint64_t, sizeof(SimdCycles) / sizeof(uint64_t)>;
  const uint64_t simds = config.simd.count, issuing = work.passes * config.pass_cycles();
  counters.cycles = std::max<uint64_t>(std::llround(cycles), divide_up(issuing, simds));
  uint64_t idle = counters.cycles * simds - issuing;

  counters.simd_cycles.alu = 0;
  auto causes = std::bit_cast<Causes>(counters.simd_cycles);
  uint64_t unshared = std::accumulate(causes.begin(), causes.end(), uint64_t{0});
  for (uint64_t& cause : causes) {
    const uint64_t part = cause == 0 ? 0 : share_of(idle, cause, unshared);
    unshared -= cause;
    idle -= part;
    cause = part;
  }
  counters.simd_cycles = std::bit_cast<SimdCycles>(causes);
  counters.simd_cycles.alu = issuing;
  counters.simd_cycles.empty += idle;
}

}  // namespace vliw5::sampling
