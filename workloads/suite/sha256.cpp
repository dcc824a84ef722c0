#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "isa/opcodes.hpp"
#include "workloads/toolkit.hpp"

namespace vliw5::workloads::sha256_family {
namespace {

constexpr uint32_t rounds = 64, digest_words = 8;

using Digest = std::array<uint32_t, digest_words>;

const Feature funnel_shift{"a funnel shift (bitalign)", [](const config::Config& chip) {
                             return isa::available(isa::AluOp::BIT_ALIGN_INT, chip.target());
                           }};

// FIPS 180-4, 4.2.2 and 5.3.3: the fractions of the cube roots of the first 64 primes, then of the square roots of
// the first 8.
std::vector<uint32_t> constants() {
  std::vector<uint32_t> primes, words;
  for (uint32_t n = 2; primes.size() < rounds; ++n)
    if (std::none_of(primes.begin(), primes.end(), [n](uint32_t prime) { return n % prime == 0; })) primes.push_back(n);
  const auto add = [&](double root) { words.push_back(static_cast<uint32_t>((root - std::floor(root)) * 0x1p32)); };
  for (const uint32_t prime : primes) add(std::cbrt(prime));
  for (size_t i = 0; i < digest_words; ++i) add(std::sqrt(primes[i]));
  return words;
}

// FIPS 180-4, 6.2.2, for a message as long as a digest.
Digest hash(const Digest& message, std::span<const uint32_t> table) {
  using std::rotr;
  std::array<uint32_t, rounds> w{};
  std::copy(message.begin(), message.end(), w.begin());
  w[digest_words] = 1U << 31;
  w[15] = 32 * digest_words;
  for (size_t t = 16; t < rounds; ++t) {
    const uint32_t early = w[t - 15], late = w[t - 2];
    w[t] = (rotr(late, 17) ^ rotr(late, 19) ^ late >> 10) + w[t - 7] + (rotr(early, 7) ^ rotr(early, 18) ^ early >> 3) +
           w[t - 16];
  }
  Digest state;
  std::copy_n(&table[rounds], digest_words, state.begin());
  for (size_t t = 0; t < rounds; ++t) {
    const auto [a, b, c, d, e, f, g, h] = state;
    const uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + table[t] + w[t];
    const uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    state = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (size_t i = 0; i < digest_words; ++i) state[i] += table[rounds + i];
  return state;
}

// From two textures, each with half of every pixel's words, to a row for each pixel.
Array joined(const Array& first, const Array& second) {
  const Array rows(DType::uint32, {first.size() / channels, digest_words});
  for (size_t at = 0; at < rows.size(); ++at)
    rows.as<uint32_t>()[at] =
        (at % digest_words < channels ? first : second).as<uint32_t>()[at / digest_words * channels + at % channels];
  return rows;
}

template <bool bitalign>
void sha256(Job& job) {
  const uint32_t rows = divide_up(job.size(), row_texels);
  const Shape shape = {rows, row_texels, channels};
  const Array first = random_words(job, shape), second = random_words(job, shape);
  const std::vector<uint32_t> table = constants();
  const std::string calls =
      unrolled(rounds / channels, "mcall(4) (r0, r1, r2, r3, r4, r5), (r0, r1, r2, r3, r4, r5, cb0[{}])");
  const auto outputs = job.launch_last(
      job.kernel("sha256.il", {{"bitalign", only_if(bitalign)}, {"shifts", only_if(!bitalign)}, {"rounds", calls}}),
      {.domain = {row_texels, rows},
       .inputs = {{"i0", first}, {"i1", second}, {"cb0", table}},
       .outputs = pixel_outputs(2)});

  const Array messages = joined(first, second), digests = joined(outputs.at("o0"), outputs.at("o1"));
  std::vector<uint32_t> wanted;
  for (const Digest& message : messages.as<Digest>())
    for (const uint32_t word : hash(message, table)) wanted.push_back(word);
  expect_words(job, "digest word", digests.as<uint32_t>(), wanted);
  job.keep("messages", messages);
  job.keep("digests", digests);
}

constexpr std::string_view counts = "the number of 32-byte messages, rounded up to 256";

const Registration registrations[] = {
    {{"sha256",
      "Integers: SHA-256, with each rotation made of two shifts",
      counts,
      1 << 17,
      1 << 25,
      {},
      sha256<false>}},
    {{"sha256-bitalign", "The same with a funnel shift", counts, 1 << 17, 1 << 25, {&funnel_shift}, sha256<true>}},
};

}  // namespace
}  // namespace vliw5::workloads::sha256_family
