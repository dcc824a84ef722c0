#include "sim/sampling/loads.hpp"

#include <algorithm>
#include <cmath>

#include "sim/events/bottleneck.hpp"

namespace vliw5::sampling {

Loads::Loads(const events::Counters& counters, const config::Config& config) {
  for (const events::Load& load : events::loads(counters, config)) {
    const bool runs_passes = load.resource == "alu" || load.resource == "lds";
    const bool is_own = runs_passes || load.resource == "texture" || load.resource == "l1";
    double& busiest = runs_passes ? passes : accesses;
    busiest = std::max(busiest, load.share);
    if (!is_own) shared = std::max(shared, load.share);
    if (load.resource == "dram") dram = load.share;
  }
}

double Loads::idle() const { return std::max(1 - std::max(passes, accesses), 0.0); }

double Loads::blend(double by_passes, double by_accesses, double by_latency) const {
  double sum = 0, weights = 0;
  const auto weigh = [&](double load, double figure) {
    if (!std::isfinite(figure)) return;
    const double weight = std::pow(load, 4) + 1e-9;
    sum += weight * figure;
    weights += weight;
  };
  weigh(passes, by_passes);
  weigh(accesses, by_accesses);
  weigh(idle(), by_latency);
  return sum / weights;
}

}  // namespace vliw5::sampling
