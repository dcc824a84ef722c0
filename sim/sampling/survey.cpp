#include "sim/sampling/survey.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "sim/sampling/scaling.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

Amount amount_of(const exec::Effort& effort) {
  return {static_cast<double>(effort.steps), static_cast<double>(effort.passes), static_cast<double>(effort.accesses)};
}

events::Work run_untimed(const Subject& subject, exec::Excerpt& excerpt) {
  Trial executor(subject, excerpt);
  exec::run_functional(executor, subject.config, subject.trial_control(), static_cast<int>(subject.groups_per_simd));
  return executor.work();
}

// Stratifying removes a trend, and so does this second difference of the costs up to `last`.
double bend_at(std::span<const Survey::Point> points, size_t last) {
  return points[last - 2].amount.cost() - 2 * points[last - 1].amount.cost() + points[last].amount.cost();
}

// The size at which the error would be `wanted`, if the groups differ at random.
double size_for(double wanted, const Survey& survey, double groups) {
  const auto size = static_cast<double>(survey.points().size());
  const double for_endless_launch = std::pow(survey.error() / wanted, 2) * size / (1 - size / groups);
  return for_endless_launch / (1 + for_endless_launch / groups);
}

}  // namespace

Survey::Survey(const Subject& subject, uint64_t size) {
  std::mt19937_64 random(size);  // The standard fixes its bits.
  exec::Excerpt excerpt;
  for (uint64_t stratum = 0; stratum < size; ++stratum) {
    const auto bound = [&](uint64_t n) { return static_cast<uint64_t>(__uint128_t{n} * subject.groups / size); };
    excerpt.groups.push_back({.group = bound(stratum) + random() % (bound(stratum + 1) - bound(stratum))});
  }
  const events::Work seen = run_untimed(subject, excerpt);
  work_ = scaled(seen, subject.groups, size);

  // Efforts count waterfalls and skipped clauses in their own way, so they give only each group's share.
  Amount efforts;
  for (const exec::GroupRecord& record : excerpt.groups) efforts += amount_of(record.effort);
  const Amount sum = subject.amount(seen);
  for (const exec::GroupRecord& record : excerpt.groups) {
    const Amount own = amount_of(record.effort);
    points_.push_back({record.group,
                       {sum.steps * ratio(own.steps, efforts.steps), sum.passes * ratio(own.passes, efforts.passes),
                        sum.accesses * ratio(own.accesses, efforts.accesses)}});
  }
  measure_scatter(subject.groups);
}

void Survey::measure_scatter(uint64_t groups) {
  for (size_t point = 2; point < points_.size() && points_.size() < groups; ++point)
    largest_lump_ = std::max(largest_lump_, std::abs(bend_at(points_, point)) / 2);
  const auto size = static_cast<double>(points_.size());
  const double unseen = 1 - size / static_cast<double>(groups);
  error_ = 2 * roughness(points_) * std::sqrt(unseen / size);
}

double roughness(std::span<const Survey::Point> points) {
  double sum = 0, squares = 0;
  for (size_t point = 0; point < points.size(); ++point) {
    sum += points[point].amount.cost();
    if (point >= 2) squares += std::pow(bend_at(points, point), 2);
  }
  const auto size = static_cast<double>(points.size());
  const double variance = squares / 6 / std::max(size - 2, 1.0);
  return ratio(std::sqrt(variance) * size, sum);
}

double Survey::cost_of(uint64_t group) const {
  const auto after = std::ranges::lower_bound(points_, group, {}, &Point::group);
  if (after == points_.end()) return points_.back().amount.cost();
  if (after == points_.begin()) return after->amount.cost();
  const Point& before = *(after - 1);
  const double along = static_cast<double>(group - before.group) / static_cast<double>(after->group - before.group);
  return std::lerp(before.amount.cost(), after->amount.cost(), along);
}

Survey first_survey(const Subject& subject) {
  constexpr uint64_t usual_least = 32, most = 1 << 16;
  Survey survey(subject, std::clamp(subject.groups / 100, std::min(usual_least, subject.groups / 4), most));
  return survey;
}

bool refine(Survey& survey, const Subject& subject, double bearable) {
  constexpr double aim = 0.007, cheap_share = 0.04;
  constexpr double enough_to_extrapolate = 2048;  // A smaller survey takes a steep trend for scatter.
  const auto groups = static_cast<double>(subject.groups);
  const size_t first_size = survey.points().size();
  while (survey.error() > aim) {
    const auto size = static_cast<double>(survey.points().size());
    const double if_cheap = std::min(size_for(aim, survey, groups), cheap_share * groups);
    double wanted = std::max(size_for(bearable, survey, groups), if_cheap);
    if (wanted < 1.5 * size) break;
    if (size < enough_to_extrapolate) wanted = std::min(wanted, 4 * size);
    survey = Survey(subject, wanted > groups / 2 ? subject.groups : static_cast<uint64_t>(wanted));
  }
  return survey.points().size() > first_size;
}

double cost_at_the_ends(const Subject& subject) {
  exec::Excerpt ends{.groups = {{.group = 0}, {.group = subject.groups - 1}}};
  run_untimed(subject, ends);
  return std::max(amount_of(ends.groups.front().effort).cost(), amount_of(ends.groups.back().effort).cost());
}

}  // namespace vliw5::sampling
