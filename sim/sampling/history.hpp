#pragma once

#include <boost/circular_buffer.hpp>
#include <cstdint>
#include <optional>

#include "sim/sampling/course.hpp"
#include "sim/sampling/estimate.hpp"
#include "sim/sampling/loads.hpp"
#include "sim/sampling/profile.hpp"

namespace vliw5::sampling {

// The launches of one kernel that were timed, from which later ones take their timing.
class History {
 public:
  // Whether it is worth running the next launch without timing, to see if its work is familiar.
  bool may_estimate(const Subject& subject, const Footprint& footprint) const;
  // Whether it is that, and its work is all but sure to be familiar.
  bool is_routine(const Subject& subject, const Footprint& footprint) const;
  bool is_familiar(const Profile& profile) const;
  // may_estimate() must have held. The less familiar the launch, the wider the interval.
  Estimate estimate(const Subject& subject, const Profile& profile, const events::Work& work);
  // A launch that was timed, whole or in part. It also checks what estimate() would have given.
  void add(const Subject& subject, const Footprint& footprint, const Estimate& timed);
  // Of the largest launch that began like this one and was timed in full.
  double cost_timed_in_full(const Subject& subject, const Footprint& footprint) const;

 private:
  // The launches that have taken their timing from one since the last check.
  struct Unchecked {
    uint64_t launches = 0;
    double cycles = 0, cycles_times_distance = 0;

    double cycles_affected(double distance_of_a_miss) const;
  };
  struct Timed {
    Profile profile;
    events::Counters counters;
    Loads loads;
    double error = 0;
    bool was_a_check = false;
    Unchecked unchecked;

    bool began_like(double groups, const Footprint& footprint) const;
    double cycles_for(const Profile& other) const;
  };
  struct Prediction {
    size_t nearest = 0;  // Its place in timed_.
    double cycles = 0, distance = 0;
  };

  std::optional<Prediction> predict(const Profile& profile) const;
  double likely_miss(const Timed& source, double distance) const;
  bool is_check_due(double unchecked_cycles, const Timed& source) const;
  void note_launch(const Profile& profile, double cycles, double distance);

  boost::circular_buffer<Timed> timed_{64};   // The latest first.
  boost::circular_buffer<double> misses_{8};  // Of the last checks, as shares.
  Course course_;
  double cycles_ = 0, last_cycles_ = 0, last_distance_ = 0;
  double owed_cycles_ = 0;  // What earlier estimates proved to lack. Later ones make up for it, to keep the total true.
  bool was_surprised_ = false;
};

}  // namespace vliw5::sampling
