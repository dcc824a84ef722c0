#include "sim/sampling/within_launch.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "sim/sampling/extrapolation.hpp"
#include "sim/sampling/scaling.hpp"
#include "sim/sampling/survey.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

constexpr const char* too_short = "it is too short";
constexpr uint64_t fewest_groups = 32;
constexpr double first_share = 0.01, last_share = 0.2;  // Of the work, to be timed. Each round takes four times more.
constexpr double least_window_cost = 100'000;
constexpr double good_error = 0.025, worst_error = 0.04;
constexpr double uneven = 0.01;  // A doubt about waiting that calls for whole waves.

Amount sum_of(std::span<const Survey::Point> points) {
  Amount sum;
  for (const Survey::Point& point : points) sum += point.amount;
  return sum;
}

bool is_of_one_kind(const Survey& survey) {
  constexpr size_t parts = 8;
  const std::vector<Survey::Point>& points = survey.points();
  std::vector<Amount> sums(parts);
  for (size_t i = 0; i < points.size(); ++i) sums[i * parts / points.size()] += points[i].amount;
  return std::ranges::all_of(sums, [&](const Amount& sum) { return difference_in_kind(sum, sums.front()) < 0.03; });
}

// The ends, among the survey's points, of `count` stretches with about equal cost. If the kind of work changes at a few
// places, those are ends too.
std::set<size_t> section_ends(std::span<const Survey::Point> points, size_t count) {
  constexpr size_t most_changes = 8;
  std::set<size_t> ends;
  for (size_t i = 1; i < points.size(); ++i)
    if (difference_in_kind(points[i - 1].amount, points[i].amount) > another_kind) ends.insert(i);
  if (ends.size() > most_changes) ends.clear();
  count -= std::min(ends.size(), count - 1);

  // A short group takes more time than its cost says.
  const double total = sum_of(points).cost(), surcharge = total / static_cast<double>(points.size()) / 2;
  const double section_cost = (total + surcharge * static_cast<double>(points.size())) / static_cast<double>(count);
  double reached = 0;
  for (size_t i = 0, done = 1; i < points.size() && done < count; ++i) {
    reached += points[i].amount.cost() + surcharge;
    if (reached < section_cost * static_cast<double>(done)) continue;
    ends.insert(i + 1);
    ++done;
  }
  ends.insert(points.size());
  return ends;
}

// What one round is to time.
struct Round {
  double share = first_share;
  size_t sections = 1;
  bool affords_whole_waves = false;
  bool doubts_shared_units = false;  // Where one is busy, it wants whole waves.
};

// It starts in the middle half of the stretch, or earlier if it would leave it. It has groups to spare.
Window::Plan plan_window(const Subject& subject, uint64_t from, uint64_t to, uint64_t draw, double cost, double share,
                         bool whole_wave) {
  const uint64_t wave = subject.resident_groups();
  const auto usual_groups = static_cast<uint64_t>(share * static_cast<double>(to - from));
  const uint64_t needed = std::min(subject.groups, 2 * usual_groups + (whole_wave ? 4 : 1) * wave);
  const uint64_t middle = from + (to - from) / 4 + draw % ((to - from) / 2 + 1);
  const uint64_t start = std::min(middle, std::max(to, needed) - needed);
  return {start, std::min(subject.groups - start, 2 * needed + 32 * wave), cost, whole_wave};
}

// `earlier` has the last round's sections, if they are the same. A window that was long enough then is kept.
std::vector<Section> time_sections(const Subject& subject, const Survey& survey, const Round& round,
                                   std::span<const Section> earlier) {
  constexpr size_t fewest_points = 16;  // That show how a section's own groups differ.
  const std::span points = survey.points();
  const auto group_at = [&](size_t point) { return point * subject.groups / points.size(); };
  std::mt19937_64 random(round.sections);
  std::vector<Section> sections;
  for (size_t first = 0; const size_t end : section_ends(points, round.sections)) {
    const uint64_t from = group_at(first), to = group_at(end), draw = random();
    const std::span own = points.subspan(first, end - first);
    first = end;
    const Window* known = earlier.empty() ? nullptr : &earlier[sections.size()].window;
    Section& section = sections.emplace_back();
    section.amount = sum_of(own) * ratio(subject.groups, points.size());
    section.groups = static_cast<double>(to - from);
    section.doubt_about_waiting = doubt_about_waiting(subject, own.size() < fewest_points ? points : own);

    const bool may_share = round.doubts_shared_units && (!known || known->loads.is_shared_unit_busy());
    const bool whole_wave = round.affords_whole_waves && (may_share || section.doubt_about_waiting > uneven);
    const double cost = std::max(round.share * section.amount.cost(), least_window_cost);
    if (known && subject.amount(known->work).cost() >= cost && (!whole_wave || known->steady.waves > 0))
      section.window = *known;
    else
      section.window =
          time_window(subject, plan_window(subject, from, to, draw, cost, cost / section.amount.cost(), whole_wave));
  }
  return sections;
}

// Past the first waves, the error of the rate falls with the root of the share that is timed.
bool is_hopeless(const Extrapolation& result, double timed) {
  constexpr double past_first_waves = 0.05;
  const double room = worst_error * worst_error - result.other_error * result.other_error;
  return room < 0 || (timed > past_first_waves && timed * result.rate_error * result.rate_error > room);
}

// Times more and more, until the error is small or more would not help.
Extrapolation extrapolate_in_rounds(const Subject& subject, const Survey& survey, double survey_error) {
  constexpr double waves_a_window = 10, most_windows = 24, places_for_shared_units = 4;
  const double total = subject.amount(survey.work()).cost();
  const double waves = ratio(subject.groups, subject.resident_groups());
  const auto are_affordable = [&](double windows_of_two_waves) { return 2 * windows_of_two_waves < waves / 3; };
  const bool is_uneven = doubt_about_waiting(subject, survey.points()) > uneven;
  double least_windows = is_of_one_kind(survey) && !is_uneven ? 1 : 4;
  std::vector<Section> sections;
  for (Round round;;) {
    const double affordable = round.share * std::min(waves / waves_a_window, total / least_window_cost);
    const double wanted = std::max(least_windows, std::floor(std::min(affordable, most_windows)));
    const double windows = std::min(wanted, std::ceil(waves));
    if (static_cast<size_t>(windows) != round.sections) sections.clear();
    round.sections = static_cast<size_t>(windows);
    round.affords_whole_waves = are_affordable(windows);
    sections = time_sections(subject, survey, round, sections);
    Extrapolation result = extrapolate(subject, survey, sections, survey_error);

    // A further round would cost much, or gain little.
    const double timed = result.timed_cost / total;
    const bool is_dear = round.share > first_share || is_uneven || timed > 2 * first_share;
    const bool is_good = result.error() <= good_error ||
                         (result.error() <= worst_error && (is_dear || result.rate_error < result.other_error));
    if (is_good || is_hopeless(result, timed) || 4 * std::max(round.share, timed / 2) > last_share) return result;
    const bool whole_waves_come_next =
        result.needs_whole_waves && !is_uneven && !round.doubts_shared_units && 2 * windows > round.share * waves;
    if (!whole_waves_come_next || !are_affordable(windows)) round.share *= 4;
    round.doubts_shared_units |= result.needs_whole_waves;
    if (result.needs_more_windows && least_windows > 1) least_windows *= 3;
    // The rate of shared units differs from place to place.
    if ((is_uneven || round.doubts_shared_units) && round.share > first_share &&
        are_affordable(places_for_shared_units))
      least_windows = std::max(least_windows, places_for_shared_units);
  }
}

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
  if (!execute) survey = refined(std::move(survey), subject);

  const Extrapolation whole = extrapolate_in_rounds(subject, survey, execute ? 0 : survey.error());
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
  set_cycles(estimate.counters, whole.cycles * correction, estimate.work, subject.config);
  return estimate;
}

}  // namespace vliw5::sampling
