// The instructions that IL only bounds, each alone, against references in long double.
// The bounds are those of docs/kernels.md.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "tests/oracle/apply.hpp"
#include "tests/oracle/trial/dice.hpp"

namespace vliw5::oracle {
namespace {

using Exact = long double;
constexpr Exact pi = std::numbers::pi_v<Exact>, infinity = INFINITY;
constexpr uint32_t samples = 4096;

Exact uniform(Dice& dice, Exact low, Exact high) {
  const Exact coarse = dice.word(), fine = dice.word();
  return low + (high - low) * std::ldexp(coarse + std::ldexp(fine, -32), -32);
}

struct Domain {
  enum { linear, positive_powers, signed_powers, whole_powers } scale;
  Exact low, high;  // Of the number, or of its exponent.

  Exact draw(Dice& dice) const {
    const Exact value = uniform(dice, low, high);
    if (scale == linear) return value;
    if (scale == whole_powers) return std::floor(std::exp2(value));
    return scale == signed_powers && dice.percent(50) ? -std::exp2(value) : std::exp2(value);
  }
};

// An error may be this many units in the last place, plus an absolute part.
struct Bound {
  Exact ulps = 0, absolute = 0;
};

struct Case {
  const char* name;
  Exact (*reference)(Exact, Exact);
  Domain domain;
  Bound bound;
  int sources = 1;
};

template <class Real>
void check_bound(Device& gpu, const Case& test) {
  constexpr size_t columns = 16 / sizeof(Real);
  Dice dice(1);
  std::vector<std::vector<Real>> inputs(2);
  for (auto& input : inputs)
    for (uint32_t i = 0; i < samples; ++i)
      input.insert(input.end(), columns, static_cast<Real>(test.domain.draw(dice)));
  const std::vector<Real> results =
      apply(gpu, fmt::format("{} o0.xy, r0{}", test.name, test.sources == 2 ? ", r1" : ""), inputs);
  Exact worst = 0;
  size_t where = 0;
  for (size_t i = 0; i < results.size(); i += columns) {
    Exact exact = test.reference(inputs[0][i], inputs[1][i]);
    if (std::abs(exact) < std::numeric_limits<Real>::min()) exact = 0;
    if (results[i] == static_cast<Real>(exact)) continue;
    const Exact ulp = std::ldexp(Exact{std::numeric_limits<Real>::epsilon()}, std::ilogb(exact));
    const Exact share = std::abs(results[i] - exact) / (test.bound.ulps * ulp + test.bound.absolute);
    if (!(share <= worst)) worst = std::isnan(share) ? infinity : share, where = i;
  }
  EXPECT_LE(worst, 1) << fmt::format("{} of {:a}, {:a} gives {:a}", test.name, inputs[0][where], inputs[1][where],
                                     results[where]);
}

#define OF_X(expression) [](Exact x, [[maybe_unused]] Exact y) -> Exact { return expression; }

constexpr Domain any_float{Domain::signed_powers, -126, 128}, positive_float{Domain::positive_powers, -126, 128};
constexpr Domain one_turn{Domain::linear, -pi, pi}, many_turns{Domain::linear, -100 * pi, 100 * pi},
    unit{Domain::linear, -1, 1};

const Case float_cases[] = {
    {"rcp", OF_X(1 / x), any_float, {1}},
    {"rcp_vec", OF_X(1 / x), any_float, {1}},
    {"div", OF_X(x / y), {Domain::signed_powers, -126, 126}, {2}, 2},
    {"mod", OF_X(std::fmod(x, y)), {Domain::whole_powers, 0, 22}, {}, 2},
    {"rsq", OF_X(1 / std::sqrt(x)), positive_float, {1}},
    {"rsq_vec", OF_X(1 / std::sqrt(x)), positive_float, {1}},
    {"sqrt", OF_X(std::sqrt(x)), positive_float, {1}},
    {"sqrt_vec", OF_X(std::sqrt(x)), positive_float, {1}},
    {"exp", OF_X(std::exp2(x)), {Domain::linear, -140, 140}, {1}},
    {"exp_vec", OF_X(std::exp2(x)), {Domain::signed_powers, -30, 7}, {1}},
    {"exn", OF_X(std::exp(x)), unit, {2}},
    {"log", OF_X(std::log2(x)), positive_float, {1}},
    {"log_vec", OF_X(std::log2(x)), {Domain::linear, 0.5, 2}, {1}},
    {"ln", OF_X(std::log(x)), positive_float, {2}},
    {"pow", OF_X(std::pow(x, y)), {Domain::linear, 0.25, 4}, {16}, 2},
    {"sin", OF_X(std::sin(x)), one_turn, {0, 1e-6}},
    {"cos", OF_X(std::cos(x)), one_turn, {0, 1e-6}},
    {"sincos", OF_X(std::cos(x)), one_turn, {0, 1e-6}},
    {"sin_vec", OF_X(std::sin(x)), many_turns, {0, 5e-5}},
    {"cos_vec", OF_X(std::cos(x)), many_turns, {0, 5e-5}},
    {"tan", OF_X(std::tan(x)), {Domain::linear, -1.5, 1.5}, {0, 0.002}},
    {"asin", OF_X(std::asin(x)), unit, {0, 0.002}},
    {"acos", OF_X(std::acos(x)), unit, {0, 0.002}},
    {"atan", OF_X(std::atan(x)), {Domain::signed_powers, -10, 10}, {0, 0.002}},
};

class Bounds : public testing::TestWithParam<const char*> {
 protected:
  Device gpu{GetParam()};
};

TEST_P(Bounds, OfFloats) {
  for (const Case& test : float_cases) check_bound<float>(gpu, test);
}

TEST_P(Bounds, OfDoubles) {
  constexpr Domain any{Domain::signed_powers, -1022, 1024}, positive{Domain::positive_powers, -1022, 1024};
  // The reference is itself rounded, to 64 bits.
  const bool fused = gpu.config().fp64.muladd == config::Fp64Muladd::fused;
  check_bound<double>(gpu, {"ddiv", OF_X(x / y), any, {fused ? 0.501 : 1}, 2});
  check_bound<double>(gpu, {"drcp", OF_X(1 / x), any, {fused ? 0.501 : 1}});
  check_bound<double>(gpu, {"dsqrt", OF_X(std::sqrt(x)), positive, {fused ? 0.501 : 1}});
  check_bound<double>(gpu, {"drsq", OF_X(1 / std::sqrt(x)), positive, {2}});
}

// Every pair of the special values and of a few whose results are exact. A reference of -1234 means undefined.
template <class Real>
void check_special_values(Device& gpu, const std::string& code, Exact (*reference)(Exact, Exact)) {
  using Limits = std::numeric_limits<Real>;
  constexpr size_t columns = 16 / sizeof(Real);
  std::vector<Real> values{Limits::quiet_NaN()};
  for (const Real size :
       {Real{0}, Limits::min() / 4, Limits::min(), Real{1}, Real{4}, 1 / Limits::min(), Limits::infinity()})
    values.insert(values.end(), {size, -size});
  std::vector<std::vector<Real>> inputs(2);
  for (const Real x : values)
    for (const Real y : values)
      inputs[0].insert(inputs[0].end(), columns, x), inputs[1].insert(inputs[1].end(), columns, y);
  const std::vector<Real> results = apply(gpu, code, inputs);
  const auto flushed = [](Exact x) { return static_cast<Real>(std::abs(x) < Limits::min() ? x * 0 : x); };
  for (size_t i = 0; i < results.size(); i += columns) {
    const Real expected = flushed(reference(flushed(inputs[0][i]), flushed(inputs[1][i])));
    const bool same = std::isnan(expected)
                          ? std::isnan(results[i])
                          : results[i] == expected && std::signbit(results[i]) == std::signbit(expected);
    ASSERT_TRUE(same || expected == -1234)
        << fmt::format("{} of {:a}, {:a} gives {:a}, not {:a}", code, inputs[0][i], inputs[1][i], results[i], expected);
  }
}

// The specification's pseudo-code drops the sign of a zero divisor, which Direct3D keeps.
Exact at_zero(Exact x, Exact if_zero, Exact otherwise) {
  return x != 0 ? otherwise : std::signbit(x) ? -1234 : if_zero;
}

TEST_P(Bounds, SpecialFloats) {
  const auto check = [&](const std::string& code, Exact (*reference)(Exact, Exact)) {
    check_special_values<float>(gpu, code, reference);
  };
  check("rcp o0, r0", OF_X(at_zero(x, FLT_MAX, 1 / x)));
  check("rcp_zeroop(zero) o0, r0", OF_X(at_zero(x, 0, 1 / x)));
  check("rcp_zeroop(infinity) o0, r0", OF_X(1 / x));
  check("rsq o0, r0_abs", OF_X(x == 0 ? FLT_MAX : 1 / std::sqrt(std::abs(x))));
  check("rsq_zeroop(zero) o0, r0_abs", OF_X(x == 0 ? 0 : 1 / std::sqrt(std::abs(x))));
  check("rsq_vec o0, r0", OF_X(1 / std::sqrt(x)));
  check("sqrt_vec o0, r0", OF_X(std::sqrt(x)));
  check("exp_vec o0, r0", OF_X(std::exp2(x)));
  check("log_vec o0, r0", OF_X(std::log2(x)));
  check("log o0, r0", OF_X(x == 0 ? -FLT_MAX : std::log2(x)));
  check("ln o0, r0", OF_X(x == 0 ? -FLT_MAX : x == 1 ? 0 : -1234));
  check("div_zeroop(infinity) o0, r0, r1", OF_X(x / y));
  check("div o0, r0, r1", OF_X(at_zero(y, x < 0 ? -FLT_MAX : FLT_MAX, x / y)));
  check("div_zeroop(zero) o0, r0, r1", OF_X(at_zero(y, x < 0 ? -0.0 : 0, x / y)));
  check("mod o0, r0, r1", OF_X(y == 0 && std::isnormal(x) ? x : -1234));
}

TEST_P(Bounds, SpecialDoubles) {
  const auto check = [&](const std::string& code, Exact (*reference)(Exact, Exact)) {
    check_special_values<double>(gpu, code, reference);
  };
  check("ddiv o0.xy, r0, r1", OF_X(x / y));
  check("drcp o0.xy, r0", OF_X(at_zero(x, DBL_MAX, 1 / x)));
  check("drcp_zeroop(zero) o0.xy, r0", OF_X(at_zero(x, 0, 1 / x)));
  check("drcp_zeroop(infinity) o0.xy, r0", OF_X(1 / x));
  check("dsqrt o0.xy, r0", OF_X(std::sqrt(x)));
  check("drsq o0.xy, r0", OF_X(at_zero(x, DBL_MAX, 1 / std::sqrt(x))));
  check("drsq_zeroop(infinity) o0.xy, r0", OF_X(at_zero(x, infinity, 1 / std::sqrt(x))));
}

// IL gives a formula for these, but no order of rounding. The answers are worked out by hand.
TEST_P(Bounds, OfFormulas) {
  const std::vector<std::vector<float>> rows{{1, 2, 2, 4}, {2, -1, 0, 4}, {0.5, 3, -2, 1}, {0, 1, 5, -3}, {1, 0, 0, 2}};
  const std::pair<const char*, std::array<double, 4>> formulas[] = {
      {"dp2 o0, r0, r2", {6.5, 6.5, 6.5, 6.5}},
      {"dp3 o0.x, r0, r2\ndp4_ieee o0.y, r0, r2\ndp2add o0.z, r0, r2, r3", {2.5, 6.5, 11.5, 0}},
      {"mov o0.w, r0\ncrs o0, r0, r1", {2, 4, -5, 4}},
      {"len o0.x, r0.xyz0\ndist o0.y, r0.xyz0, r1.x0z0", {3, 3, 0, 0}},
      {"dst o0, r0, r2", {1, 6, 2, 1}},
      {"nrm o0, r0", {1.0 / 3, 2.0 / 3, 2.0 / 3, 4.0 / 3}},
      {"nrm_nrm4 o0, r0", {0.2, 0.4, 0.4, 0.8}},
      {"lrp o0, r2, r0, r1", {1.5, 8, -4, 4}},
      {"mod o0, r2.yzyw_neg(x), r0.ywwy", {-1, -2, 3, 1}},
      {"reflect o0, r0, r4", {-17, 2, 2, -32}},
      {"reflect_normalize o0, r0, r4", {-13, 10, 10, -16}},
      {"faceforward o0, r0.xyz0, r1.y0z0, r2", {-0.5, -3, 2, -1}},
      {"lit o0, r2.xyzy", {1, 0.5, 27, 1}},
      {"expp o0, r2.x_neg(xyzw)", {0.5, 0.5, std::sqrt(0.5), 1}},
      {"logp o0, r2.y", {1, 1.5, std::log2(3), 1}},
      {"sincos o0, r0.x", {std::cos(1), std::sin(1), 0, 0}},
      {"pireduce o0, r0", {1, 2, 2, 4 - 2 * pi}},
      {"mmul_matrix(4x4) o0, r0, r1", {16, 6.5, 0, 9}},
      {"mmul_matrix(3x2) o0, r2, r0", {2.5, -2, 0, 0}},
      {"det o0.x, r1", {6, 0, 0, 0}},
      {"mov o0, r0_divcomp(z)", {0.5, 1, 2, 4}},
  };
  for (const auto& [code, expected] : formulas) {
    const std::vector<float> result = apply(gpu, code, rows);
    for (size_t c = 0; c < 4; ++c)
      EXPECT_NEAR(result[c], expected[c], 1e-6 * (1 + std::abs(expected[c]))) << code << ", " << c;
  }
}

TEST_P(Bounds, OfDerivatives) {
  const Kernel kernel = gpu.compile(
      "il_ps_2_0\ndcl_output_generic o0\ndcl_literal l0, 2.0, -3.0, 0, 0\ndp2 r0, vWinCoord0, l0\n"
      "dsx o0.x, r0\ndsy o0.y, r0\nfwidth o0.z, r0\ndsx_fine o0.w, r0\nend\n");
  const Result result = gpu.run(kernel, {.domain = {10, 6}, .outputs = {{"o0", {}}}});
  const std::span<const float> slopes = result.outputs.at("o0").as<float>();
  for (size_t i = 0; i < slopes.size(); ++i) ASSERT_EQ(slopes[i], (std::array{2, -3, 5, 2}[i % 4])) << i;
}

INSTANTIATE_TEST_SUITE_P(Chips, Bounds, testing::Values("hd3870", "hd4870", "hd5870", "hd6970"));

}  // namespace
}  // namespace vliw5::oracle
