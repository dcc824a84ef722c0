#pragma once

#include "sim/sampling/footprint.hpp"
#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// What is known of a launch that has run without timing.
struct Profile {
  Footprint footprint;
  Amount amount;
  double bytes = 0, groups = 0;
  double serial_cost = 0;  // What must be done in turn, if each wavefront runs as though alone.

  Profile(const Subject& subject, const Footprint& footprint, const events::Work& work);
  double size() const;
  // The logarithm of the largest factor by which a count differs.
  double distance(const Profile& other) const;
};

double log_ratio(double a, double b);

}  // namespace vliw5::sampling
