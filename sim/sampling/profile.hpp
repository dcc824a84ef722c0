#pragma once

#include "sim/sampling/footprint.hpp"
#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// What is known of a launch that has run without timing.
struct Profile {
  Footprint footprint;
  Amount amount;
  double bytes = 0, groups = 0;
  double room = 1;  // How many times its groups would fit on the chip at once, if more than once.

  Profile(const Subject& subject, const Footprint& footprint, const events::Work& work);
  double size() const;
  // The logarithm of the largest factor by which a count differs.
  double distance(const Profile& other) const;
};

double log_ratio(double a, double b);

}  // namespace vliw5::sampling
