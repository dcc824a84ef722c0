// The exact expansions, each alone, on the operands that are hardest for it.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "tests/oracle/apply.hpp"
#include "tests/oracle/trial/dice.hpp"

namespace vliw5::oracle {
namespace {

constexpr size_t hard_cases = 8192;

// Runs of ones and zeros of any length, which provoke carries and ties.
uint64_t streaky(Dice& dice) {
  uint64_t bits = dice.percent(30) ? dice.word() : 0;
  if (dice.percent(30)) bits |= uint64_t{dice.word()} << 32;
  for (uint32_t runs = dice.below(5); runs > 0; --runs) bits ^= UINT64_MAX >> dice.below(64);
  return bits;
}

template <class Real>
Real streaky_real(Dice& dice, int exponent) {
  using Limits = std::numeric_limits<Real>;
  if (dice.percent(3))
    return dice.among({Real{0}, -Real{0}, Limits::min() / 2, Limits::infinity(), Limits::quiet_NaN()});
  const uint64_t significand = (streaky(dice) | uint64_t{1} << 63) >> (64 - Limits::digits);
  const Real size = std::ldexp(static_cast<Real>(significand), exponent + 1 - Limits::digits);
  return dice.percent(50) ? size : -size;
}

template <class Real>
void check_fused(Device& gpu, const std::string& code) {
  using Limits = std::numeric_limits<Real>;
  constexpr size_t columns = 16 / sizeof(Real);
  Dice dice(2);
  const auto within = [&](int most) { return static_cast<int>(dice.below(2 * most + 1)) - most; };
  std::vector<std::vector<Real>> inputs(3);
  for (size_t i = 0; i < hard_cases; ++i) {
    const int of_product = dice.among({0, Limits::max_exponent, Limits::min_exponent, within(Limits::max_exponent)});
    const int of_a = of_product / 2 + within(Limits::max_exponent / 2);
    const Real a = streaky_real<Real>(dice, of_a), b = streaky_real<Real>(dice, of_product - of_a + within(3));
    const int apart = dice.among({2, Limits::digits + 6, 3 * Limits::digits, Limits::max_exponent});
    const Real c = dice.percent(10) ? -(a * b) : streaky_real<Real>(dice, of_product + within(apart));
    for (size_t k = 0; k < 3; ++k) inputs[k].insert(inputs[k].end(), columns, std::array{a, b, c}[k]);
  }
  const std::vector<Real> results = apply(gpu, code, inputs);
  const auto flushed = [](Real x) { return std::abs(x) < Limits::min() ? x * 0 : x; };
  for (size_t i = 0; i < results.size(); i += columns) {
    const Real a = flushed(inputs[0][i]), b = flushed(inputs[1][i]), c = flushed(inputs[2][i]);
    const Real expected = flushed(std::fma(a, b, c));
    // The host reaches the least normal number by rounding a denormal, which the chips never form.
    if (std::abs(expected) == Limits::min() && results[i] == 0) continue;
    const bool same = results[i] == expected && std::signbit(results[i]) == std::signbit(expected);
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(results[i]) : same)
        << fmt::format("{:a} x {:a} + {:a} gives {:a}, not {:a}", a, b, c, results[i], expected);
  }
}

class Expansions : public testing::TestWithParam<const char*> {
 protected:
  Device gpu{GetParam()};

  // With the divisor in r1, or in l0 if there is a constant one.
  void check_divisions(const std::vector<uint64_t>& dividends, const std::vector<uint64_t>& divisors, bool constant) {
    const auto declaration = fmt::format("dcl_literal l0, {}, {}, 0, 0\n", divisors[0] & ~0U, divisors[0] >> 32);
    for (const char sign : {'u', 'i'}) {
      const auto code = fmt::format("{0}64div o0.xy, r0, {1}\n{0}64mod o0.zw, r0, {1}", sign, constant ? "l0" : "r1");
      const std::vector<uint64_t> results = on_longs(declaration + code, dividends, divisors);
      const auto widened = [&](uint64_t x) { return sign == 'u' ? __int128_t{x} : static_cast<int64_t>(x); };
      for (size_t i = 0; i < dividends.size(); ++i) {
        const __int128_t a = widened(dividends[i]), b = widened(divisors[i]);
        ASSERT_EQ(results[2 * i], static_cast<uint64_t>(a / b)) << sign << dividends[i] << " / " << divisors[i];
        ASSERT_EQ(results[2 * i + 1], static_cast<uint64_t>(a % b)) << sign << dividends[i] << " % " << divisors[i];
      }
    }
  }

  std::vector<uint64_t> on_longs(const std::string& code, const std::vector<uint64_t>& a,
                                 const std::vector<uint64_t>& b) {
    std::vector<std::vector<double>> inputs(2);
    for (size_t i = 0; i < a.size(); ++i) {
      inputs[0].insert(inputs[0].end(), 2, std::bit_cast<double>(a[i]));
      inputs[1].insert(inputs[1].end(), 2, std::bit_cast<double>(b[i]));
    }
    std::vector<uint64_t> results;
    for (const double bits : apply(gpu, code, inputs)) results.push_back(std::bit_cast<uint64_t>(bits));
    return results;
  }
};

TEST_P(Expansions, AFusedMultiplyAddRoundsOnce) {
  check_fused<float>(gpu, "fma o0.x, r0, r1, r2");
  if (gpu.config().target().doubles) check_fused<double>(gpu, "dfma o0.xy, r0, r1, r2");
}

TEST_P(Expansions, LongsDivideExactly) {
  Dice dice(3);
  const auto check = [&](size_t count, uint64_t constant) {
    std::vector<uint64_t> dividends, divisors;
    for (size_t i = 0; i < count; ++i) {
      const uint64_t a = streaky(dice), b = constant != 0 ? constant : std::max<uint64_t>(streaky(dice), 1);
      dividends.push_back(dice.percent(50) ? a : a / b * b - dice.below(2));
      divisors.push_back(b);
    }
    check_divisions(dividends, divisors, constant != 0);
  };
  check(hard_cases, 0);
  for (const uint64_t divisor : {1ULL, 3ULL, 7ULL, 10ULL, 1ULL << 32, 1ULL << 63, ~0ULL, ~6ULL, 0x1'0000'0001ULL})
    check(256, divisor);
  for (int i = 0; i < 10; ++i) check(256, streaky(dice) | 1);
}

TEST_P(Expansions, HalvesAndBitCountsAreEvergreensOwn) {
  Device evergreen("hd5870");
  Dice dice(4);
  std::vector<std::vector<uint32_t>> inputs(3);
  for (std::vector<uint32_t>& input : inputs)
    for (size_t i = 0; i < 2 * hard_cases; ++i) input.push_back(static_cast<uint32_t>(streaky(dice) >> 16));
  for (const std::string code :
       {"f2f16 o0, r0", "f162f o0, r0", "icbits o0, r0", "ffb_lo o0, r0", "ffb_hi o0, r0", "ffb_shi o0, r0",
        "ubit_reverse o0, r0", "ibit_extract o0, r0, r1, r2", "bytealign o0, r0, r1, r2",
        "bitalign o0, r0.0000, r1, r2", "bytealign o0, r0.0000, r1, r2"})
    EXPECT_TRUE(apply(gpu, code, inputs) == apply(evergreen, code, inputs)) << code;
}

INSTANTIATE_TEST_SUITE_P(Chips, Expansions,
                         testing::Values("hd2900xt", "hd3870", "hd4870", "hd5770", "hd5870", "hd6970"));

}  // namespace
}  // namespace vliw5::oracle
