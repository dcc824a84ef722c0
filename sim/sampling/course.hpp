#pragma once

#include <boost/circular_buffer.hpp>

#include "sim/sampling/profile.hpp"

namespace vliw5::sampling {

// How the work of a kernel's last launches went, timed or not.
class Course {
 public:
  void add(const Profile& profile) { last_.push_back(profile); }

  bool is_known() const { return last_.size() >= 3; }
  const Profile& latest() const { return last_.back(); }  // There must be one.
  // The largest distance from one to the next.
  double largest_step() const;
  // Whether a launch that begins like this will have about the work of the last, going by how those went.
  bool foretells(const Subject& subject, const Footprint& footprint) const;
  // If the work shrinks from each launch to the next, as in a factorisation, what is to come, in units of the last.
  double launches_left() const;

 private:
  boost::circular_buffer<Profile> last_{8};
};

}  // namespace vliw5::sampling
