#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "sim/sampling/estimate.hpp"
#include "sim/sampling/footprint.hpp"
#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// The launches of one kernel that were timed, from which later ones take their timing.
class History {
 public:
  // Whether it is worth running the next launch without timing, to see if its work is familiar.
  bool may_estimate(const Subject& subject, const Footprint& footprint) const;
  // None if no timed launch is like it.
  std::optional<Estimate> estimate(const Subject& subject, const Footprint& footprint, const events::Work& work);
  // A launch that was timed, whole or in part. It also checks what estimate() would have given.
  void add(const Subject& subject, const Footprint& footprint, const Estimate& timed);

 private:
  // What is known of a launch without timing it.
  struct Profile {
    Footprint footprint;
    Amount amount;
    double bytes = 0, groups = 0;
    double room = 1;  // How many times its groups would fit on the chip at once, if more than once.

    Profile(const Subject& subject, const Footprint& footprint, const events::Work& work);
    double size() const;
    double distance(const Profile& other) const;
  };
  struct Timed {
    Profile profile;
    events::Counters counters;
    double error = 0;
    double load = 0;  // Of the busiest unit.

    double cycles_for(const Profile& other) const;
  };
  struct Prediction {
    const Timed* nearest = nullptr;
    double cycles = 0, distance = 0;
  };

  std::optional<Prediction> predict(const Profile& profile) const;
  double usual_miss() const;
  bool is_check_due(double next_cycles) const;

  std::deque<Timed> timed_;    // The latest first.
  std::deque<double> misses_;  // Of the last checks, as shares. The latest first.
  double cycles_ = 0, unchecked_cycles_ = 0, last_cycles_ = 0;
  double owed_cycles_ = 0;  // What earlier estimates proved to lack. Later ones make up for it, to keep the total true.
  uint64_t unchecked_launches_ = 0, last_gap_ = 0;
};

}  // namespace vliw5::sampling
