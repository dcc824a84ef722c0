#include "sim/sampling/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <span>
#include <vector>

#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

constexpr double first_share = 0.01, last_share = 0.2;  // Of the work, to be timed. Each round takes four times more.
constexpr double least_window_cost = 100'000;
constexpr double good_error = 0.025;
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
    section.surveyed_groups = static_cast<double>(own.size());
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

class Rounds {
 public:
  Rounds(const Subject& subject, const Survey& survey, double survey_error)
      : subject_(subject), survey_(survey), survey_error_(survey_error) {}

  Extrapolation time_next() {
    constexpr double waves_a_window = 10, most_windows = 24;
    const double affordable = round_.share * std::min(waves_ / waves_a_window, total_ / least_window_cost);
    const double wanted = std::max(least_windows_, std::floor(std::min(affordable, most_windows)));
    const auto windows = static_cast<size_t>(std::min(wanted, std::ceil(waves_)));
    if (windows != round_.sections) sections_.clear();
    round_.sections = windows;
    round_.affords_whole_waves = affords_two_waves_in(windows);
    sections_ = time_sections(subject_, survey_, round_, sections_);
    return extrapolate(subject_, survey_, sections_, survey_error_);
  }

  // Whether a further round would cost much, or gain little.
  bool end_with(const Extrapolation& result) const {
    const double timed = result.timed_cost / total_;
    const bool is_dear = round_.share > first_share || is_uneven_ || timed > 2 * first_share;
    const bool is_good = result.error() <= good_error ||
                         (result.error() <= worst_error && (is_dear || result.rate_error < result.other_error));
    return is_good || is_hopeless(result, timed) || 4 * std::max(round_.share, timed / 2) > last_share;
  }

  void plan_after(const Extrapolation& result) {
    constexpr size_t places_for_shared_units = 4;
    const bool had_whole_waves = is_uneven_ || round_.doubts_shared_units;
    const bool whole_waves_add_enough = result.needs_whole_waves && !had_whole_waves && round_.affords_whole_waves &&
                                        2 * static_cast<double>(round_.sections) > round_.share * waves_;
    if (!whole_waves_add_enough) round_.share *= 4;
    round_.doubts_shared_units |= result.needs_whole_waves;
    if (result.needs_more_windows && least_windows_ > 1) least_windows_ *= 3;
    // The rate of shared units differs from place to place.
    const bool wants_places = (is_uneven_ || round_.doubts_shared_units) && round_.share > first_share;
    if (wants_places && affords_two_waves_in(places_for_shared_units))
      least_windows_ = std::max<double>(least_windows_, places_for_shared_units);
  }

 private:
  bool affords_two_waves_in(size_t windows) const { return 2 * static_cast<double>(windows) < waves_ / 3; }

  const Subject& subject_;
  const Survey& survey_;
  const double survey_error_;
  const double total_ = subject_.amount(survey_.work()).cost();
  const double waves_ = ratio(subject_.groups, subject_.resident_groups());
  const bool is_uneven_ = doubt_about_waiting(subject_, survey_.points()) > uneven;
  double least_windows_ = is_of_one_kind(survey_) && !is_uneven_ ? 1 : 4;
  Round round_;
  std::vector<Section> sections_;
};

}  // namespace

Extrapolation extrapolate_in_rounds(const Subject& subject, Survey& survey, bool counts_work) {
  constexpr double bearable_in_work = 0.06, bearable_in_cycles = 0.02;  // The survey's error.
  if (!counts_work) refine(survey, subject, bearable_in_work);
  Rounds rounds(subject, survey, counts_work ? 0 : survey.error());
  Extrapolation result = rounds.time_next();
  if (!counts_work && refine(survey, subject, bearable_in_cycles / (1 - result.waiting_share)))
    return extrapolate_in_rounds(subject, survey, counts_work);
  while (!rounds.end_with(result)) {
    rounds.plan_after(result);
    result = rounds.time_next();
  }
  return result;
}

}  // namespace vliw5::sampling
