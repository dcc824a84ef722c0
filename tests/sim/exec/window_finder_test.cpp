#include "sim/exec/ahead/window_finder.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace vliw5::exec {
namespace {

TEST(WindowFinder, FindsExactlyTheDwordsThatAnAccessTouches) {
  std::mt19937 random(1);
  WindowFinder finder;
  for (int trial = 0; trial < 300; ++trial) {
    constexpr std::array strides = {0, 1, 4, 16, -4, 260, 4096, -1000};
    const int stride = strides[random() % strides.size()];
    const uint32_t bytes = 1 + random() % (trial % 3 == 0 ? 16 : 2), period = 1 + random() % 64;
    // The same pattern comes three times: new, sorted and remembered.
    for (int time = 0; time < 3; ++time) {
      const int64_t origin = random() % 1000;
      const uint32_t first = 100'000 + random() % 1000 * 4 + trial % 4;
      Lanes offsets;
      std::set<int64_t> expected, found;
      for (uint32_t lane = 0; lane < offsets.size(); ++lane) {
        offsets[lane] = first + lane % period * stride;
        for (const uint32_t byte : {0U, bytes / 4, bytes / 2, bytes * 3 / 4, bytes - 1})
          expected.insert(origin + (offsets[lane] + byte) / 4);
      }
      finder.for_each(origin, offsets, bytes, [&](Window window) {
        for_each_lane(window.dwords, [&](int bit) { found.insert(window.number * 64 + bit); });
      });
      ASSERT_EQ(found, expected) << trial;
    }
  }
}

}  // namespace
}  // namespace vliw5::exec
