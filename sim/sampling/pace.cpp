#include "sim/sampling/pace.hpp"

#include <algorithm>
#include <cmath>

#include "sim/sampling/subject.hpp"
#include "support/arithmetic.hpp"

namespace vliw5::sampling {

Pace::Interval& Pace::interval_at(uint64_t cycle) {
  constexpr size_t most_intervals = 4096;
  while (cycle >> width_bits_ >= most_intervals) {
    std::vector<Interval> wider(divide_up(intervals_.size(), 2));
    for (size_t i = 0; i < intervals_.size(); ++i) {
      wider[i / 2].amount += intervals_[i].amount;
      wider[i / 2].ended += intervals_[i].ended;
    }
    intervals_ = std::move(wider);
    ++width_bits_;
  }
  const size_t index = cycle >> width_bits_;
  if (index >= intervals_.size()) intervals_.resize(index + 1);
  return intervals_[index];
}

size_t Pace::complete_intervals() const {
  constexpr size_t run_ahead_cycles = 4096;  // No SIMD gets this far ahead of another.
  return intervals_.size() - std::min(intervals_.size(), (run_ahead_cycles >> width_bits_) + 1);
}

size_t Pace::usable_intervals() const {
  const uint64_t replacements = wavefronts_ - std::min(wavefronts_, wave_);
  const size_t complete = complete_intervals();
  uint64_t ended = 0;
  for (size_t i = 0; i < complete; ++i) {
    ended += intervals_[i].ended;
    if (ended > replacements) return i;
  }
  return complete;
}

double Pace::waves_ended() const {
  uint64_t ended = 0;
  for (size_t i = 0, usable = usable_intervals(); i < usable; ++i) ended += intervals_[i].ended;
  return static_cast<double>(ended) / static_cast<double>(wave_);
}

// The first interval before which so many have ended.
size_t Pace::end_of(double waves) const {
  const double wanted = waves * static_cast<double>(wave_);
  size_t i = 0;
  for (double ended = 0; ended < wanted && i < intervals_.size(); ++i)
    ended += static_cast<double>(intervals_[i].ended);
  return i;
}

Amount Pace::per_cycle(size_t from, size_t to) const {
  Amount sum;
  for (size_t i = from; i < to; ++i) sum += intervals_[i].amount;
  return sum * ratio(1, static_cast<double>((to - from) << width_bits_));
}

// Wavefronts that start together tend to end together, so the rate swings with each wave. It is therefore measured over
// whole waves if there are any, from the middle of one change of wave to that of another.
Pace::Steady Pace::steady() const {
  const size_t usable = usable_intervals();
  size_t from = usable / 5, to = usable;
  size_t first_half = from, second_half = (from + to) / 2;
  const double changes = std::max(std::floor(waves_ended() - 0.5), 0.0);
  const double warm_up = std::floor(changes / 3);
  if (changes > 0) {
    const double middle = std::floor((warm_up + changes) / 2);
    from = end_of(warm_up + 0.5);
    to = end_of(changes + 0.5);
    second_half = end_of(middle + 0.5);
    first_half = second_half > from ? from : 0;  // A single wave is compared with the one before it.
  }
  const Amount rate = per_cycle(from, to);
  if (rate.cost() == 0) throw Unsuitable{"the chip never settles to a steady rate"};

  const double warm_up_cycles = static_cast<double>(from << width_bits_);
  const double difference = per_cycle(first_half, second_half).cost() - per_cycle(second_half, to).cost();
  return {.per_cycle = rate,
          .warm_up_loss = warm_up_cycles * (1 - per_cycle(0, from).cost() / rate.cost()),
          .unrest = std::abs(difference) / rate.cost(),
          .waves = changes,
          .waves_measured = changes - warm_up,
          .wave_cycles = ratio(static_cast<double>((to - from) << width_bits_), changes - warm_up)};
}

}  // namespace vliw5::sampling
