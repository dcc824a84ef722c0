#include "sim/sampling/profile.hpp"

#include <algorithm>
#include <cmath>

namespace vliw5::sampling {

Profile::Profile(const Subject& subject, const Footprint& its_footprint, const events::Work& work)
    : footprint(its_footprint),
      amount(subject.amount(work)),
      bytes(static_cast<double>(work.bytes_read + work.bytes_written)),
      groups(static_cast<double>(subject.groups)),
      room(std::max(static_cast<double>(subject.resident_groups()) / groups, 1.0)) {}

double Profile::size() const {
  constexpr double bytes_a_unit = 32;
  return amount.cost() + bytes / bytes_a_unit;
}

double Profile::distance(const Profile& other) const {
  return std::max({std::abs(log_ratio(amount.passes, other.amount.passes)),
                   std::abs(log_ratio(amount.accesses, other.amount.accesses)), std::abs(log_ratio(bytes, other.bytes)),
                   std::abs(log_ratio(groups, other.groups))});
}

double log_ratio(double a, double b) { return std::log((a + 1) / (b + 1)); }

}  // namespace vliw5::sampling
