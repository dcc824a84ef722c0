// What CUDA has as instructions, and these chips build from parts.
#include <algorithm>
#include <array>
#include <bit>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::cuda_family {
namespace {

constexpr uint32_t group_threads = 256, most_wavefronts = 16, ballot_word_bits = 32;

// The values are the macros of collectives.il.
enum class Collective : uint8_t { none = 1, vote, ballot, shuffle, barrier_count };

using Group = std::array<uint32_t, group_threads>;

// What each thread of a group gets back.
Group results(Collective collective, const Group& words, uint32_t lanes) {
  std::array<uint64_t, most_wavefronts> odd{}, rare{};
  const uint32_t lane_bits = std::countr_zero(lanes), last_lane = lanes - 1;
  uint32_t odd_threads = 0;
  for (size_t thread = 0; thread < group_threads; ++thread) {
    odd[thread >> lane_bits] |= uint64_t{words[thread] % 2} << (thread & last_lane);
    rare[thread >> lane_bits] |= (words[thread] & last_lane) == 0;
    odd_threads += words[thread] % 2;
  }
  const auto result = [&](size_t thread) -> uint32_t {
    const size_t wavefront = thread >> lane_bits;
    switch (collective) {
      case Collective::vote: return rare[wavefront];
      case Collective::ballot: return odd[wavefront] - (odd[wavefront] >> 32);
      case Collective::shuffle: return words[wavefront * lanes + (words[thread] & last_lane)];
      case Collective::barrier_count: return odd_threads;
      case Collective::none: break;
    }
    return words[thread] % 2;
  };
  Group all;
  for (size_t thread = 0; thread < group_threads; ++thread) all[thread] = result(thread);
  return all;
}

Kernel collectives_kernel(const Job& job, Collective collective) {
  const uint32_t lanes = job.chip().simd.lanes, bits = std::min(lanes, ballot_word_bits);
  const uint32_t turns = group_threads / lanes / channels;  // Each adds the counts of four wavefronts.
  return job.kernel("collectives.il",
                    {{"primitive", std::to_string(static_cast<int>(collective))},
                     {"lanes", std::to_string(lanes)},
                     {"last_lane", std::to_string(lanes - 1)},
                     {"first_lane", std::to_string(group_threads - lanes)},
                     {"last_bit", std::to_string(bits - 1)},
                     {"first_bit", std::to_string(group_threads - bits)},
                     {"from_32", only_if(lanes >= 32)},
                     {"from_64", only_if(lanes >= 64)},
                     {"count_wavefronts", unrolled(turns, "mcall(13) (r7), (r7, r6)\niadd r6, r6, l1.w")}});
}

template <Collective collective>
void exchange(Job& job) {
  constexpr uint32_t rounds = 64;
  const uint32_t threads = round_up(job.size(), group_threads);
  const Array first = random_words(job, {threads}), last = first.copy(), wanted = first.copy();
  job.launch_last(collectives_kernel(job, collective),
                  {.grid = {threads}, .inputs = {{"cb0", integers(rounds)}}, .outputs = {{"uav0", last}}});
  for (Group& words : wanted.as<Group>())
    for (uint32_t round = 0; round < rounds; ++round) {
      const Group added = results(collective, words, job.chip().simd.lanes);
      for (size_t i = 0; i < group_threads; ++i) words[i] = (words[i] ^ words[i] >> 7) + (words[i] << 3) + added[i];
    }
  expect_words(job, "the word of thread", last.as<uint32_t>(), wanted.as<uint32_t>());
  job.keep("first", first);
  job.keep("last", last);
}

// The float addends are small integers, so their sums are exact in any order.
template <class T>
T random_addend(Job& job) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(job.random_integer(-64, 64));
  else
    return static_cast<T>(job.random_integer(0, int64_t{1} << 62));
}

// `macro` is the one of atomics.il that adds a T.
template <class T, int macro>
void atomic_add(Job& job) {
  constexpr uint32_t counters = 1 << 16, counter_words = channels, counter_bytes = sizeof(Texel);
  const uint32_t threads = job.size();
  const Array requests(DType::uint32, {divide_up(threads, group_threads), group_threads, counter_words});
  const Array got(dtype_of<T>(), {counters, counter_bytes / sizeof(T)}), wanted = got.copy();
  for (size_t thread = 0; thread < threads; ++thread) {
    const auto address = static_cast<uint32_t>(job.random_integer(0, counters - 1)) * counter_bytes;
    const T addend = random_addend<T>(job);
    const auto words = std::bit_cast<std::array<uint32_t, sizeof(T) / word_bytes>>(addend);
    uint32_t* request = &requests.as<uint32_t>()[thread * counter_words];
    *request = address;
    std::copy(words.begin(), words.end(), request + 1);
    wanted.as<T>()[address / sizeof(T)] += addend;
  }
  job.launch_last(job.kernel("atomics.il", {{"primitive", std::to_string(macro)}}),
                  {.grid = {threads}, .inputs = {{"i0", requests}}, .outputs = {{"uav0", got}}});
  expect_words(job, "counter word", got.as<uint32_t>(), wanted.as<uint32_t>());
  job.keep("requests", requests);
  job.keep("counters", got);
}

Workload in_lds(std::string_view name, std::string_view shows, void (*run)(Job&)) {
  return {name, shows, "the number of threads, rounded up to 256", 61440, 1 << 24, {&lds}, run};
}

Workload in_memory(std::string_view name, std::string_view shows, void (*run)(Job&)) {
  return {name, shows, "the number of adds", 1 << 16, 1 << 24, {&global_atomics}, run};
}

const Registration registrations[] = {
    in_lds("cuda-baseline", "The loop of the other cuda-* workloads alone, to subtract", exchange<Collective::none>),
    in_lds("cuda-vote", "A wavefront's any(), through the LDS", exchange<Collective::vote>),
    in_lds("cuda-ballot", "A wavefront's ballot, through the LDS", exchange<Collective::ballot>),
    in_lds("cuda-shuffle", "Each lane reads a random lane's word, through the LDS", exchange<Collective::shuffle>),
    in_lds("cuda-barrier-count", "A barrier that counts a group's threads", exchange<Collective::barrier_count>),
    in_memory("atomic-int", "Adds to 65,536 random counters with the chip's own atomic", atomic_add<uint32_t, 1>),
    in_memory("atomic-float", "The same with floats, by compare-and-swap", atomic_add<float, 2>),
    in_memory("atomic-64", "The same with 64-bit integers, under a lock", atomic_add<uint64_t, 3>),
};

}  // namespace
}  // namespace vliw5::workloads::cuda_family
