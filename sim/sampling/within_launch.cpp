#include "sim/sampling/within_launch.hpp"

#include <algorithm>
#include <cmath>

#include "sim/sampling/rounds.hpp"
#include "sim/sampling/scaling.hpp"
#include "sim/sampling/survey.hpp"

namespace vliw5::sampling {
namespace {

constexpr const char* too_short = "it is too short";
constexpr uint64_t fewest_groups = 32;

void check_the_ends(const Subject& subject, const Survey& survey) {
  const auto cost = [](const Survey::Point& point) { return point.amount.cost(); };
  const double largest_seen = std::ranges::max(survey.points(), {}, cost).amount.cost();
  const double one_slots_share = subject.amount(survey.work()).cost() / static_cast<double>(subject.resident_groups());
  if (cost_at_the_ends(subject) > 2 * largest_seen + 0.01 * one_slots_share)
    throw Unsuitable{"its first or last group has far more work than the rest"};
}

}  // namespace

void Shortness::check(const Amount& amount) const {
  constexpr double line_cost = 1.5, least_cost = 2e6;
  if (amount.cost() + line_cost * lines_per_access * amount.accesses < least_cost) throw Unsuitable{too_short};
  if (amount.cost() < 2 * cost_timed_in_full) throw Unsuitable{"a launch like it had to be"};
}

Estimate estimate_from_parts(const Subject& subject, const Shortness& shortness,
                             const std::function<events::Work()>& execute) {
  if (subject.groups < fewest_groups) throw Unsuitable{"it has too few groups"};
  if (subject.groups_communicate()) throw Unsuitable{"its groups learn from each other, through atomics or the GDS"};
  Survey survey = first_survey(subject);
  shortness.check(subject.amount(survey.work()));
  check_the_ends(subject, survey);

  const Extrapolation whole = extrapolate_in_rounds(subject, survey, bool{execute});
  if (whole.error() > worst_error) throw Unsuitable{"its rate does not settle, or its end is too uneven to model"};

  Estimate estimate{.work = execute ? execute() : survey.work(),
                    .error = std::hypot(whole.error(), whole.drift_error),
                    .executed = bool{execute}};
  const double cost = subject.amount(estimate.work).cost();
  const double correction = cost / subject.amount(survey.work()).cost();
  if (std::abs(correction - 1) > 2 * survey.error() + 0.02)
    throw Unsuitable{"a few of its groups have much of its work"};
  estimate.share = whole.timed_cost / cost;
  if (estimate.share >= 0.9) throw Unsuitable{too_short};
  estimate.counters = scaled(whole.counters, correction);
  set_cycles(estimate.counters, whole.cycles * std::lerp(correction, 1, whole.waiting_share), estimate.work,
             subject.config);
  return estimate;
}

}  // namespace vliw5::sampling
