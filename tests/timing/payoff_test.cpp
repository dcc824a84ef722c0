#include "sim/timing/split/payoff.hpp"

#include <gtest/gtest.h>

namespace vliw5::timing {
namespace {

using namespace std::chrono_literals;

// The share of ten seconds that a run spends split, if that multiplies its pace by `gain`.
double share_split(double gain) {
  constexpr auto step = 500us;
  constexpr int steps = 20'000;
  Payoff::Moment now;
  Payoff payoff(now);
  bool split = false;
  int steps_split = 0;
  for (int i = 0; i < steps; ++i) {
    now = {now.host + step, now.cycle + static_cast<Cycle>(1000 * (split ? gain : 1))};
    steps_split += split ? 1 : 0;
    const bool goes_split = split ? payoff.may_go_on(now) : payoff.may_split(now.host);
    if (goes_split && !split) payoff.begin_interval(now);
    if (split && !goes_split) payoff.end_interval(now);
    split = goes_split;
  }
  return 1.0 * steps_split / steps;
}

TEST(Payoff, KeepsTheChipSplitOnlyWhileThatIsFaster) {
  EXPECT_GT(share_split(1.2), 0.95);
  EXPECT_LT(share_split(1.0), 0.02);
  EXPECT_LT(share_split(0.1), 0.02);
}

TEST(Payoff, SeldomInvitesAPartnerThatItKeepsMissing) {
  const Payoff::Moment start;
  Payoff payoff(start);
  int invitations = 0;
  for (auto now = start.host; now < start.host + 1s; now += 50us) {
    if (!payoff.may_split(now)) continue;
    ++invitations;
    payoff.note_missed_partner(now);
  }
  EXPECT_LT(invitations * 50us, 20ms);
  EXPECT_GT(invitations, 100);
}

}  // namespace
}  // namespace vliw5::timing
