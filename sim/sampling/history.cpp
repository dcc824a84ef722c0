#include "sim/sampling/history.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "sim/events/bottleneck.hpp"
#include "sim/sampling/scaling.hpp"

namespace vliw5::sampling {
namespace {

constexpr size_t most_timed = 64, most_misses = 16;
constexpr double farthest = 0.7;  // A launch is like another within a factor of about two in each count.

double log_ratio(double a, double b) { return std::log((a + 1) / (b + 1)); }

template <class T>
void push_latest(std::deque<T>& list, T value, size_t most) {
  list.push_front(std::move(value));
  if (list.size() > most) list.pop_back();
}

}  // namespace

History::Profile::Profile(const Subject& subject, const Footprint& its_footprint, const events::Work& work)
    : footprint(its_footprint),
      amount(subject.amount(work)),
      bytes(static_cast<double>(work.bytes_read + work.bytes_written)),
      groups(static_cast<double>(subject.groups)),
      room(std::max(static_cast<double>(subject.resident_groups()) / groups, 1.0)) {}

double History::Profile::size() const {
  constexpr double bytes_a_unit = 32;
  return amount.cost() + bytes / bytes_a_unit;
}

double History::Profile::distance(const Profile& other) const {
  return std::max({std::abs(log_ratio(amount.passes, other.amount.passes)),
                   std::abs(log_ratio(amount.accesses, other.amount.accesses)), std::abs(log_ratio(bytes, other.bytes)),
                   std::abs(log_ratio(groups, other.groups))});
}

// The busy part of the time goes with the work. The rest is waiting, which groups that run side by side do at once.
double History::Timed::cycles_for(const Profile& other) const {
  const double overlap = load + (1 - load) * other.room / profile.room;
  return static_cast<double>(counters.cycles) * other.size() / profile.size() * overlap;
}

// From the nearest timed launch, corrected by the trend that the next nearest show against it.
std::optional<History::Prediction> History::predict(const Profile& profile) const {
  constexpr size_t neighbours = 4;
  constexpr double least_span = 0.1;  // Launches closer in size than this show more noise than trend.
  std::vector<const Timed*> like;
  for (const Timed& timed : timed_)
    if (timed.profile.footprint.is_like(profile.footprint)) like.push_back(&timed);
  const auto distance = [&](const Timed* timed) { return timed->profile.distance(profile); };
  std::ranges::stable_sort(like, {}, distance);
  if (like.empty() || distance(like.front()) > farthest) return {};
  like.resize(std::min(like.size(), neighbours));

  const Timed& nearest = *like.front();
  double covariance = 0, variance = least_span * least_span;
  for (double weight = 2; const Timed* timed : like) {
    const double span = log_ratio(timed->profile.size(), nearest.profile.size());
    covariance +=
        weight * span * log_ratio(static_cast<double>(timed->counters.cycles), nearest.cycles_for(timed->profile));
    variance += weight * span * span;
    weight /= 2;
  }
  const double trend = std::exp(covariance / variance * log_ratio(profile.size(), nearest.profile.size()));
  return Prediction{&nearest, nearest.cycles_for(profile) * trend, distance(&nearest)};
}

double History::usual_miss() const {
  double squares = 0;
  for (const double miss : misses_) squares += miss * miss;
  return std::sqrt(squares / static_cast<double>(misses_.size()));
}

// With k checks spread over the cycles, their total is off by about the usual miss over the root of k.
bool History::is_check_due(double next_cycles) const {
  constexpr double aim = 0.016, exact = 0.0005;
  constexpr uint64_t longest_gap = 250;
  if (misses_.empty() || unchecked_launches_ >= longest_gap) return true;
  const double miss = usual_miss();

  // A check after a short gap says little of a long one.
  const double vouched_gap = (miss < exact ? 4 : 1.5) * static_cast<double>(last_gap_ + 1);
  if (static_cast<double>(unchecked_launches_) > vouched_gap) return true;
  const double growth = miss < exact ? 2 : std::pow(aim / std::max(miss, aim), 2);
  return unchecked_cycles_ + next_cycles > growth * (cycles_ - unchecked_cycles_);
}

bool History::may_estimate(const Subject& subject, const Footprint& footprint) const {
  const auto is_like = [&](const Timed& timed) {
    return timed.profile.footprint.is_like(footprint) &&
           std::abs(log_ratio(timed.profile.groups, static_cast<double>(subject.groups))) <= farthest;
  };
  return std::ranges::any_of(timed_, is_like) && !is_check_due(last_cycles_);
}

std::optional<Estimate> History::estimate(const Subject& subject, const Footprint& footprint,
                                          const events::Work& work) {
  constexpr double least_error = 0.005, error_by_distance = 0.03;
  const std::optional<Prediction> prediction = predict(Profile(subject, footprint, work));
  if (!prediction) return {};
  const Timed& nearest = *prediction->nearest;
  const double own_error = least_error + error_by_distance * prediction->distance + 2 * usual_miss();
  const double most_repaid = std::min(own_error, 0.1) * prediction->cycles;
  const double repaid = std::clamp(owed_cycles_, -most_repaid, most_repaid);
  owed_cycles_ -= repaid;

  const double cycles = prediction->cycles + repaid;
  Estimate estimate{.work = work,
                    .counters = scaled(nearest.counters, cycles / static_cast<double>(nearest.counters.cycles)),
                    .error = std::hypot(own_error, nearest.error, repaid / cycles),
                    .executed = true};
  set_cycles(estimate.counters, cycles, work, subject.config);
  last_cycles_ = prediction->cycles;
  cycles_ += last_cycles_;
  unchecked_cycles_ += last_cycles_;
  ++unchecked_launches_;
  return estimate;
}

void History::add(const Subject& subject, const Footprint& footprint, const Estimate& timed) {
  const Profile profile(subject, footprint, timed.work);
  last_cycles_ = static_cast<double>(timed.counters.cycles);
  cycles_ += last_cycles_;
  if (const std::optional<Prediction> prediction = predict(profile)) {
    push_latest(misses_, prediction->cycles / last_cycles_ - 1, most_misses);
    // The estimates since the last check drifted from no miss to this one.
    owed_cycles_ += (last_cycles_ / prediction->cycles - 1) * unchecked_cycles_ / 2;
    unchecked_cycles_ = 0;
    last_gap_ = std::exchange(unchecked_launches_, 0);
  }
  const std::vector<events::Load> loads = events::loads(timed.counters, subject.config);
  const double load = std::ranges::max(loads, {}, &events::Load::share).share;
  push_latest(timed_, {profile, timed.counters, timed.error, load}, most_timed);
}

}  // namespace vliw5::sampling
