// Probes of the memory system and the LDS.
#include <array>
#include <numeric>

#include "workloads/toolkit.hpp"

namespace vliw5::workloads::probes_family {
namespace {

using Pair = std::array<uint32_t, 2>;

// The values are the macros of reads.il.
enum class Pattern : uint8_t { sequential = 1, strided, random };

Pair first_state(uint32_t pixel) {
  Pair state = {pixel * 0x9E3779B1, pixel * 0x85EBCA6B};
  for (uint32_t& word : state) word ^= word >> 15;
  return state;
}

Pair place_to_read(Pattern pattern, Pair sweep, Pair& state, uint32_t side) {
  if (pattern == Pattern::sequential) return sweep;
  if (pattern == Pattern::strided)
    return {sweep[0] % 8 * (side / 8) + sweep[0] / 8, sweep[1] % 8 * (side / 8) + sweep[1] / 8};
  state = {state[0] * 1664525 + 1013904223, state[1] * 22695477 + 1};
  const auto scaled = [side](uint64_t word) { return static_cast<uint32_t>(word * side >> 32); };
  return {scaled(state[0]), scaled(state[1])};
}

template <Pattern pattern>
void read(Job& job) {
  constexpr uint32_t reads = 16;
  const uint32_t side = round_up(job.size(), reads), rows = side / reads;
  const Array texture = random_words(job, {side, side, channels});
  const Array sums(DType::uint32, {rows, side, channels}), wanted = sums.copy();
  job.launch_last(job.kernel("reads.il", {{"pattern", std::to_string(static_cast<int>(pattern))},
                                          {"reads", unrolled(reads, "mcall(10) (r0, r1, r2), (r0, r1, r2)")}}),
                  {.domain = {side, rows},
                   .inputs = {{"i0", texture}, {"cb0", integers(side, rows, side / 8)}},
                   .outputs = {{"o0", sums}}});
  for (uint32_t pixel = 0; pixel < rows * side; ++pixel) {
    Pair state = first_state(pixel);
    for (uint32_t row = pixel / side; row < side; row += rows) {
      const auto [x, y] = place_to_read(pattern, {pixel % side, row}, state, side);
      for (size_t c = 0; c < channels; ++c) wanted.as<Texel>()[pixel][c] += texture.as<Texel>()[y * side + x][c];
    }
  }
  expect_words(job, "sum", sums.as<uint32_t>(), wanted.as<uint32_t>());
  job.keep("texture", texture);
  job.keep("sums", sums);
}

// A node is the first texel of a square of four, which is a 64-byte line of a tiled texture. Two rows are a KiB.
void chase(Job& job) {
  constexpr uint32_t width = 32, row_nodes = width / 2, laps = 1024, lap_hops = 16;
  std::vector<uint32_t> next(size_t{job.size()} * row_nodes);
  std::iota(next.begin(), next.end(), 0);
  // Sattolo's shuffle leaves one cycle through all the nodes.
  for (int64_t node = std::ssize(next) - 1; node > 0; --node)
    std::swap(next[node], next[job.random_integer(0, node - 1)]);

  const Array chain(DType::uint32, {size_t{2} * job.size(), width, channels}), checksum(DType::uint32, {1, 1});
  for (uint32_t node = 0; node < next.size(); ++node)
    chain.as<Texel>()[node / row_nodes * 2 * width + node % row_nodes * 2] = {
        next[node] % row_nodes * 2, next[node] / row_nodes * 2, next[node] + 1};
  job.launch_last(
      job.kernel("chase.il", {{"hops", unrolled(lap_hops, "load_resource(0) r0, r0.xy00")}}),
      {.domain = {1, 1}, .inputs = {{"i0", chain}, {"cb0", integers(laps)}}, .outputs = {{"o0", checksum}}});

  uint32_t wanted = 0;
  for (uint32_t hop = 1, node = 0; hop <= laps * lap_hops; ++hop) {
    node = next[node];
    if (hop % lap_hops == 0) wanted = 3 * wanted + node + 1;
  }
  job.expect("checksum", 0, checksum.number_at(0), wanted);
  job.keep("chain", chain);
  job.keep("checksum", checksum);
}

void lds_stride(Job& job) {
  constexpr uint32_t words = 256, reads = 100, groups = 60;
  const Array table = random_words(job, {1, words}), sums(DType::uint32, {groups, words});
  job.launch_last(job.kernel("lds-stride.il"),
                  {.grid = {groups * words},
                   .inputs = {{"i0", table}, {"cb0", integers(job.size(), reads / channels)}},
                   .outputs = {{"uav0", sums}}});
  std::array<uint32_t, words> wanted{};
  for (size_t thread = 0; thread < words; ++thread)
    for (size_t k = 0; k < reads; ++k) wanted[thread] += table.as<uint32_t>()[(thread * job.size() + k) % words];
  for (size_t group = 0; group < groups; ++group)
    expect_words(job, "the sum of thread", sums.as<uint32_t>().subspan(group * words), wanted);
  job.keep("table", table);
  job.keep("sums", sums);
}

Workload reading(std::string_view name, std::string_view shows, void (*run)(Job&)) {
  return {name, shows, "the side of the texture, rounded up to 16", 880, 8192, {}, run};
}

Workload chasing(std::string_view name, std::string_view shows, uint32_t kib) {
  return {name, shows, "the chain's footprint in KiB", kib, 1 << 18, {}, chase};
}

const Registration registrations[] = {
    reading("read-sequential", "Reads a texture of 128-bit texels in order", read<Pattern::sequential>),
    reading("read-strided", "As many reads, with neighbours an eighth of the side apart", read<Pattern::strided>),
    reading("read-random", "As many reads, at random", read<Pattern::random>),
    chasing("chase-l1", "Latency: one thread makes 16,384 dependent reads of a chain that fits the L1", 4),
    chasing("chase-l2", "The same with a chain that fits the L2", 48),
    chasing("chase-dram", "The same with a chain that fits no cache", 4096),
    {{"lds-stride",
      "Bank conflicts: threads read the LDS a stride apart",
      "the stride, in words",
      4,
      64,
      {&banked_lds},
      lds_stride}},
};

}  // namespace
}  // namespace vliw5::workloads::probes_family
