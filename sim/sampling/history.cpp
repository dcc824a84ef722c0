#include "sim/sampling/history.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sim/sampling/scaling.hpp"

namespace vliw5::sampling {
namespace {

constexpr double farthest = 0.6;  // A launch is like another within a factor of 1.8 in each count.

}  // namespace

// The cycles that a check's miss is taken to apply to. It grew with the distance or, if there is none, with time.
double History::Unchecked::cycles_affected(double distance_of_a_miss) const {
  constexpr double no_distance = 0.02;
  return std::min((cycles_times_distance + cycles * no_distance / 2) / (distance_of_a_miss + no_distance), cycles);
}

bool History::Timed::began_like(double groups, const Footprint& footprint) const {
  return profile.footprint.is_like(footprint) && std::abs(log_ratio(profile.groups, groups)) <= 2 * farthest;
}

// The busy part of the time goes with the work. The rest is waiting, which groups that run side by side do at once.
double History::Timed::cycles_for(const Profile& other) const {
  const double work = loads.blend(other.amount.passes / profile.amount.passes, other.bytes / profile.bytes,
                                  other.size() / profile.size());
  return static_cast<double>(counters.cycles) * std::lerp(work, other.serial_cost / profile.serial_cost, loads.idle());
}

// From the nearest timed launch, corrected by the trend that the next nearest show against it.
std::optional<History::Prediction> History::predict(const Profile& profile) const {
  constexpr size_t neighbours = 4;
  constexpr double least_span = 0.1;  // Launches closer in size than this show more noise than trend.
  std::vector<std::pair<double, size_t>> like;
  for (size_t place = 0; place < timed_.size(); ++place)
    if (timed_[place].began_like(profile.groups, profile.footprint))
      like.emplace_back(timed_[place].profile.distance(profile), place);
  if (like.empty()) return {};
  std::ranges::sort(like);
  like.resize(std::min(like.size(), neighbours));

  const auto [distance, nearest_place] = like.front();
  const Timed& nearest = timed_[nearest_place];
  double covariance = 0, variance = least_span * least_span;
  for (double weight = 2; const auto& neighbour : like) {
    const Timed& timed = timed_[neighbour.second];
    const double span = log_ratio(timed.profile.size(), nearest.profile.size());
    const double excess = log_ratio(static_cast<double>(timed.counters.cycles), nearest.cycles_for(timed.profile));
    covariance += weight * span * excess;
    variance += weight * span * span;
    weight /= 2;
  }
  const double span = std::clamp(log_ratio(profile.size(), nearest.profile.size()), -farthest, farthest);
  return Prediction{nearest_place, nearest.cycles_for(profile) * std::exp(covariance / variance * span), distance};
}

// The root mean square of the last checks' misses and of a guess, so that one lucky check is not trusted. The guess is
// that other work has another rate, above all where the memory sets it.
double History::likely_miss(const Timed& source, double distance) const {
  constexpr double guess = 0.02, memory_guess = 0.04, other_work = 0.05;
  const double novelty = std::min(distance / other_work, 1.0);
  double squares = std::pow(novelty * (guess + memory_guess * std::pow(source.loads.accesses, 2)), 2);
  for (const double miss : misses_) squares += miss * miss;
  return std::sqrt(squares / static_cast<double>(misses_.size() + 1));
}

// With k checks spread evenly over the cycles, their total is off by about a miss over the root of 2k.
bool History::is_check_due(double unchecked_cycles, const Timed& source) const {
  constexpr double aim = 0.01, fewest_checks = 1.0 / 3, most_checks = 24;
  if (!course_.is_known()) return false;
  const double checks = std::pow(likely_miss(source, last_distance_) / aim, 2) / 2;
  const double foreseen_cycles = cycles_ - unchecked_cycles + course_.launches_left() * last_cycles_;
  return unchecked_cycles + last_cycles_ > foreseen_cycles / std::clamp(checks, fewest_checks, most_checks);
}

bool History::may_estimate(const Subject& subject, const Footprint& footprint) const {
  constexpr uint64_t longest_gap = 250;
  if (subject.config.cache.warm) return false;  // A launch without timing would leave the next one's caches cold.
  const Timed* latest = nullptr;
  double cycles = 0;
  uint64_t launches = 0;
  for (const Timed& timed : timed_) {
    if (!timed.began_like(static_cast<double>(subject.groups), footprint)) continue;
    if (!latest) latest = &timed;
    cycles += timed.unchecked.cycles;
    launches += timed.unchecked.launches;
  }
  return latest && launches < longest_gap && (launches == 0 || !is_check_due(cycles, *latest));
}

bool History::is_routine(const Subject& subject, const Footprint& footprint) const {
  return !was_surprised_ && may_estimate(subject, footprint) && course_.foretells(subject, footprint) &&
         course_.latest().footprint.is_like(footprint) && last_distance_ + 2 * course_.largest_step() < farthest;
}

bool History::is_familiar(const Profile& profile) const {
  const std::optional<Prediction> prediction = predict(profile);
  if (!prediction || prediction->distance > farthest) return false;
  // The same counts may come from other addresses, as in the passes of an FFT. Where that matters, one more is timed.
  const Timed& nearest = timed_[prediction->nearest];
  return prediction->distance > 0 || nearest.was_a_check || !nearest.loads.is_shared_unit_busy();
}

Estimate History::estimate(const Subject& subject, const Profile& profile, const events::Work& work) {
  constexpr double least_error = 0.005, unchecked_error = 0.02, error_by_distance = 0.03, most_repaid_share = 0.15;
  const Prediction prediction = predict(profile).value();
  Timed& nearest = timed_[prediction.nearest];
  const double strangeness = std::max(prediction.distance - farthest, 0.0);
  was_surprised_ |= strangeness > 0;
  const double own_error = (misses_.empty() ? unchecked_error : least_error) + error_by_distance * prediction.distance +
                           2 * likely_miss(nearest, prediction.distance) + std::min(strangeness, 1.0);
  const double most_repaid = std::min(own_error, most_repaid_share) * prediction.cycles;
  const double repaid = std::clamp(owed_cycles_, -most_repaid, most_repaid);
  owed_cycles_ -= repaid;

  const double cycles = std::max(prediction.cycles + repaid, 1.0);
  Estimate estimate{.work = work,
                    .counters = scaled(nearest.counters, cycles / static_cast<double>(nearest.counters.cycles)),
                    .error = std::hypot(own_error, nearest.error, repaid / cycles),
                    .executed = true};
  set_cycles(estimate.counters, cycles, work, subject.config);
  ++nearest.unchecked.launches;
  nearest.unchecked.cycles += prediction.cycles;
  nearest.unchecked.cycles_times_distance += prediction.cycles * prediction.distance;
  note_launch(profile, prediction.cycles, prediction.distance);
  return estimate;
}

void History::add(const Subject& subject, const Footprint& footprint, const Estimate& timed) {
  const Profile profile(subject, footprint, timed.work);
  const auto cycles = static_cast<double>(timed.counters.cycles);
  const std::optional<Prediction> prediction = predict(profile);
  const bool is_a_check = prediction && prediction->distance <= 2 * farthest;
  if (is_a_check) {
    misses_.push_back(prediction->cycles / cycles - 1);
    for (Timed& source : timed_) {
      if (!source.began_like(profile.groups, footprint)) continue;
      const double doubtful_cycles =
          std::exchange(source.unchecked, {}).cycles_affected(source.profile.distance(profile));
      owed_cycles_ += (cycles / prediction->cycles - 1) * doubtful_cycles;
    }
  }
  timed_.push_front({profile, timed.counters, {timed.counters, subject.config}, timed.error, is_a_check});
  note_launch(profile, cycles, 0);
}

void History::note_launch(const Profile& profile, double cycles, double distance) {
  course_.add(profile);
  cycles_ += cycles;
  last_cycles_ = cycles;
  last_distance_ = distance;
}

double History::cost_timed_in_full(const Subject& subject, const Footprint& footprint) const {
  double most = 0;
  for (const Timed& timed : timed_)
    if (timed.error == 0 && timed.began_like(static_cast<double>(subject.groups), footprint))
      most = std::max(most, timed.profile.amount.cost());
  return most;
}

}  // namespace vliw5::sampling
