#include "sim/sampling/profile.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/arithmetic.hpp"

namespace vliw5::sampling {
namespace {

// The executions of a loop are shared among the wavefronts that ran the last instruction before it.
double cost_of_a_busy_wavefront(const Subject& subject, const events::Work& work) {
  double cost = 0;
  uint64_t entered = work.wavefronts;
  for (size_t address = 0; address < subject.instructions().size(); ++address) {
    const uint64_t executions = work.by_address[address].executions;
    if (executions > 0 && executions <= work.wavefronts) entered = executions;
    cost += subject.instructions()[address].cost() * ratio(executions, entered);
  }
  return cost;
}

}  // namespace

Profile::Profile(const Subject& subject, const Footprint& its_footprint, const events::Work& work)
    : footprint(its_footprint),
      amount(subject.amount(work)),
      bytes(static_cast<double>(work.bytes_read + work.bytes_written)),
      groups(static_cast<double>(subject.groups)),
      serial_cost(
          std::max(cost_of_a_busy_wavefront(subject, work),
                   amount.cost() / static_cast<double>(subject.resident_groups() * subject.wavefronts_per_group))) {}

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
