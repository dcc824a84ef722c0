// Unrolled loops that take the back end's rarer ways: near their bound, and right.
#include <gmock/gmock.h>

#include "sim/device.hpp"
#include "tests/frontend_il/compiled.hpp"
#include "tests/frontend_il/kernels.hpp"

namespace vliw5::il {
namespace {

using isa::CfOp;
using Words = std::vector<uint32_t>;

struct Size {
  int owners, sources;
};
// The sums fit; they fit once holes are filled; a few values spill; and the sums themselves spill.
constexpr Size sizes[] = {{1, 7}, {13, 1}, {29, 3}, {34, 2}, {37, 1}, {39, 1}, {48, 1}, {64, 1}};

// Each thread owns some bodies, and adds to each the pulls of some others in every trip.
std::string pulls(Size size) {
  const std::string pull =
      "sub r4.xyz_, r3, r1{0:02}\nmad r5.x, r4.x, r4.x, cb0[0].y\nmad r5.x, r4.y, r4.y, r5.x\n"
      "mad r5.x, r4.z, r4.z, r5.x\nrsq_vec r5.x, r5.x\nmul r5.y, r5.x, r5.x\nmul r5.x, r5.x, r3.w\n"
      "mul r5.x, r5.x, r5.y\nmad r2{0:02}.xyz_, r4, r5.x, r2{0:02}";
  const std::string source = "sample_resource(0)_sampler(0) r3, r2.xy\nadd r2.x, r2.x, l1.x\n";
  return compute(256,
                 "dcl_cb cb0[1]\ndcl_resource_id(0)_type(2d,unnorm)\ndcl_literal l1, 1.0, 0, 0, 0\n"
                 "utof r1.x, vAbsTidFlat.x\n" +
                     repeat(size.owners, "sample_resource(0)_sampler(0) r1{0:02}, r1.xy\nadd r1.y, r1.y, l1.x") +
                     "whileloop\nbreakc_relop(ge) r2.x, cb0[0].x\n" +
                     repeat(size.sources, source + repeat(size.owners, pull)) + "endloop\n" +
                     repeat(size.owners, "mov g[vAbsTidFlat.x+{0}], r2{0:02}"));
}

TEST(UnrolledLoops, ComeNearTheirBoundHoweverManySumsTheyHold) {
  for (const Size size : sizes) {
    const Statistics figures = Compiled(pulls(size), "hd5870").statistics;
    EXPECT_LE(figures.bundles, 1.15 * figures.lower_bound) << size.owners << " x " << size.sources;
  }
}

TEST(UnrolledLoops, SpillNoSumWhileWhatTheyOnlyReadCanGo) {
  const Compiled kernel(pulls({44, 2}), "hd5870");
  EXPECT_GT(kernel.statistics.spilled_values, 0);
  const auto start = std::ranges::find(kernel.code.cf, CfOp::LOOP_START_DX10, &isa::CfInstruction::op);
  EXPECT_EQ(std::ranges::count(start, kernel.code.cf.end(), CfOp::MEM_SCRATCH, &isa::CfInstruction::op), 0);
}

constexpr uint32_t threads = 256, trips = 3;

Words run(const std::string& text, const Words& data, size_t vectors) {
  Device gpu("hd5870");
  const Launch launch{.grid = {threads},
                      .inputs = {{"uav1", data}, {"g", Words(4 * vectors, 1)}},
                      .outputs = {{"g", {}}},
                      .options = {.functional = true, .check = true}};
  const Result result = gpu.run(gpu.compile(text), launch);
  const auto words = result.outputs.at("g").as<uint32_t>();
  return {words.begin(), words.end()};
}

Words squares(uint32_t count) {
  Words words;
  for (uint32_t i = 0; i < count; ++i) words.push_back(i * i);
  return words;
}

// The same shape in integers, whose sums the host gets exactly. Vectors of UAV 1 stand for the bodies.
TEST(UnrolledLoops, GiveTheRightSumsHoweverManyTheyHold) {
  const Words data = squares(4 * (threads + 64));
  for (const auto [owners, sources] : sizes) {
    const std::string source = "uav_raw_load_id(1) r3, r2.x\niadd r2.x, r2.x, l1.x\n" +
                               repeat(owners, "ixor r4.xyz_, r3, r1{0:02}\niadd r2{0:02}.xyz_, r4, r2{0:02}");
    const std::string text = compute(
        threads, fmt::format("dcl_raw_uav_id(1)\ndcl_literal l1, 16, {}, {}, 0\n", 16 * sources * trips, owners) +
                     "imul r1.x, vAbsTidFlat.x, l1.x\n" +
                     repeat(owners, "uav_raw_load_id(1) r1{0:02}, r1.x\niadd r1.x, r1.x, l1.x") +
                     "whileloop\nuge r5.x, r2.x, l1.y\nbreak_logicalnz r5.x\n" + repeat(sources, source) +
                     "endloop\nimul r6.x, vAbsTidFlat.x, l1.z\n" + repeat(owners, "mov g[r6.x+{0}], r2{0:02}"));
    Words expected(size_t{4} * threads * owners);
    for (size_t word = 0; word < expected.size(); ++word) {
      const size_t channel = word % 4, thread = word / 4 / owners, owner = word / 4 % owners;
      for (size_t other = 0; other < sources * trips && channel < 3; ++other)
        expected[word] += data[4 * other + channel] ^ data[4 * (thread + owner) + channel];
    }
    EXPECT_EQ(run(text, data, size_t{threads} * owners), expected) << owners << " x " << sources;
  }
}

// Each address comes from the one before. The loop tests at its start or at its end.
TEST(UnrolledLoops, ComputeTheNextTripsAddressesInTheirEmptySlots) {
  constexpr uint32_t loads = 8;
  const Words data = squares(256);
  const std::string test = "uge r5.x, r1.x, l0.w\nbreak_logicalnz r5.x\n";
  const std::string body = repeat(loads,
                                  "ixor r2.y, r2.x, l1.x\niadd r2.x, r2.x, l1.y\niand r2.y, r2.y, l1.z\n"
                                  "uav_raw_load_id(1) r3.x, r2.y\nixor r4.x, r4.x, r3.x\niadd r4.x, r4.x, r3.x") +
                           "iadd r1.x, r1.x, l0.y\n";
  Words expected(size_t{4} * threads);
  for (uint32_t thread = 0; thread < threads; ++thread)
    for (uint32_t step = 0, sum = 0; step < loads * trips; ++step) {
      const uint32_t word = data[(((thread + 12 * step) ^ 40) & 1020) / 4];
      sum = (sum ^ word) + word;
      std::fill_n(&expected[size_t{4} * thread], 4, sum);
    }
  for (const std::string& loop : {test + body, body + test}) {
    const std::string text = compute(threads,
                                     "dcl_raw_uav_id(1)\ndcl_literal l1, 40, 12, 1020, 0\n"
                                     "mov r2.x, vAbsTidFlat.x\nwhileloop\n" +
                                         loop + "endloop\nmov g[vAbsTidFlat.x], r4.x");
    EXPECT_EQ(run(text, data, threads), expected);
    const Compiled kernel(text, "hd5870");
    const auto fetch = std::ranges::find(kernel.code.cf, CfOp::TEX, &isa::CfInstruction::op);
    EXPECT_THAT(fetch[-1].op, testing::AnyOf(CfOp::LOOP_START_DX10, CfOp::ALU_BREAK));
  }
}

// Four steps of a tile of 6 x 6 sums. The 48 fetches lie on a grid of 6 x 8 coordinates, and just fill three clauses.
TEST(UnrolledLoops, ShareAGridOfCoordinatesWithoutAFurtherClause) {
  constexpr int side = 6, steps = 4, sums = side * side;
  std::string literals, body;
  for (int y = 0; y < 2 * steps; ++y) {
    for (int x = 0; x < side; ++x) {
      literals += fmt::format("dcl_literal l1{1}{0}, {0}.0, {1}.0, 0, 0\n", x, y);
      body +=
          fmt::format("add r2.xy, r1.xy, l1{1}{0}.xy\nsample_resource(0)_sampler(0) r2{2}{0}.x, r2.xy\n", x, y, y % 2);
    }
    for (int sum = 0; y % 2 == 1 && sum < sums; ++sum)
      body += fmt::format("mad_ieee r3{0:02}.x, r20{1}.x, r21{2}.x, r3{0:02}.x\n", sum, sum / side, sum % side);
  }
  const Compiled kernel(
      compute(256, "dcl_cb cb0[1]\ndcl_resource_id(0)_type(2d,unnorm)\n" + literals +
                       "utof r1.x, vAbsTidFlat.x\nwhileloop\nbreakc_relop(ge) r1.y, cb0[0].x\n" + body +
                       "add r1.y, r1.y, cb0[0].y\nendloop\n" + repeat(sums, "mov g[vAbsTidFlat.x+{0}].x, r3{0:02}.x")),
      "hd5870");
  EXPECT_EQ(kernel.cf_ops.at(CfOp::TEX), 3);
  EXPECT_LE(kernel.loop_bundles, 37);  // The products, addresses and test take 33, and a copy for each coordinate 45.
}

}  // namespace
}  // namespace vliw5::il
