// Random programs whose many fetches share a few coordinates, which the back end then keeps in shared registers.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/oracle/trial/dice.hpp"
#include "tests/oracle/trial/trial.hpp"

namespace vliw5::oracle {
namespace {

// r0 to r7 hold coordinates in x. The first four never change, and r9 sums what was fetched.
class FetchWriter {
 public:
  explicit FetchWriter(uint64_t seed) : dice_(seed) {}

  std::string program() {
    // The LDS limits the wavefronts, so the registers that sharing takes cost nothing.
    text_ = "il_cs_2_0\ndcl_num_thread_per_group 32\ndcl_lds_id(0) 16384\n";
    text_ += "dcl_resource_id(1)_type(2d,unnorm)\n";
    for (int n = 0; n < 16; ++n) text_ += fmt::format("dcl_literal l{0}, {0}, 0, 0, 0\n", n);
    text_ += "iand r8.x, vAbsTidFlat.x, l15.x\nushr r8.y, vAbsTidFlat.x, l2.x\nmov r9, l0\n";
    for (int r = 0; r < 8; ++r)
      text_ += fmt::format("ixor r{}.x, r8.{}, l{}.x\n", r, "xy"[r % 2], dice_.between(1, 15));
    fetches();
    loop(10, [&] {
      fetches();
      if (dice_.percent(50)) loop(11, [&] { fetches(); });
      fetches();
    });
    return text_ + "iadd g[vAbsTidFlat.x], r9, r4.x\nend\n";
  }

 private:
  std::string coordinate() {
    if (dice_.percent(10)) return fmt::format("l{}.x", dice_.below(16));
    return fmt::format("r{}.x", dice_.below(8));
  }

  // Most of them go down one column.
  void fetches() {
    const uint32_t column = dice_.below(8);
    for (uint32_t left = dice_.among({0U, 5U, 20U, 50U}); left > 0; --left) {
      const uint32_t changed = dice_.between(4, 7), step = dice_.between(1, 15), channel = dice_.below(4);
      if (dice_.percent(80)) text_ += fmt::format("ixor r{}.x, {}, l{}.x\n", changed, coordinate(), step);
      const std::string x = dice_.percent(80) ? fmt::format("r{}.x", column) : coordinate();
      const std::string y = dice_.percent(80) ? fmt::format("r{}.x", changed) : coordinate();
      text_ += fmt::format("mov r12.x, {}\nmov r12.y, {}\nload_resource(1) r13, r12.xy00\n", x, y);
      text_ += fmt::format("iadd r9.{}, r9, r13\n", "xyzw"[channel]);
      if (dice_.percent(2)) text_ += fmt::format("iand r{}.x, r13.x, l15.x\n", changed);
    }
  }

  template <class Body>
  void loop(int counter, Body body) {
    text_ += fmt::format("mov r{0}.x, l2.x\nwhileloop\nbreak_logicalz r{0}.x\n", counter);
    body();
    text_ += fmt::format("iadd r{0}.x, r{0}.x, l1.x_neg\nendloop\n", counter);
  }

  Dice dice_;
  std::string text_;
};

TEST(SharedCoordinates, GiveTheOraclesResults) {
  for (const char* chip : {"hd5870", "hd6970"}) {
    Rig rig(chip);
    for (uint64_t seed = 0; seed < 20; ++seed) {
      const std::string text = FetchWriter(seed).program();
      const Outcome outcome = try_program(rig, text, seed);
      ASSERT_FALSE(outcome.failed) << chip << ", seed " << seed << "\n" << shrink(rig, text, seed, outcome);
      EXPECT_GE(outcome.verdict.words, 16U);
    }
  }
}

}  // namespace
}  // namespace vliw5::oracle
