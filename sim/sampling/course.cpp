#include "sim/sampling/course.hpp"

#include <algorithm>
#include <cmath>

namespace vliw5::sampling {

double Course::largest_step() const {
  double largest = 0;
  for (size_t i = 1; i < last_.size(); ++i) largest = std::max(largest, last_[i].distance(last_[i - 1]));
  return largest;
}

bool Course::foretells(const Subject& subject, const Footprint& footprint) const {
  constexpr double small_step = 0.15;
  return last_.full() && largest_step() < small_step &&
         std::abs(log_ratio(latest().groups, static_cast<double>(subject.groups))) < small_step &&
         std::abs(log_ratio(latest().footprint.passes, footprint.passes)) < small_step;
}

double Course::launches_left() const {
  const auto does_not_shrink = [](const Profile& a, const Profile& b) { return b.bytes >= a.bytes; };
  if (!is_known() || std::ranges::adjacent_find(last_, does_not_shrink) != last_.end()) return 0;
  const double fall = log_ratio(last_.front().bytes, latest().bytes) / static_cast<double>(last_.size() - 1);
  return 1 / fall / 2;  // As if it fell to nothing in a straight line.
}

}  // namespace vliw5::sampling
