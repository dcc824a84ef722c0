#include "sim/device.hpp"

#include <mutex>

#include "sim/bound_launch.hpp"
#include "sim/config/chips.hpp"
#include "sim/config/settings.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vliw5 {

struct Device::State : ChipState {
  ForkSafeMutex running;  // A callback may launch too.
  report::Measurement totals{.config = config, .counters = events::Counters()};

  Result run(const Kernel& kernel, const Launch& launch) {
    BoundLaunch bound(*this, kernel, launch);
    if (launch.options.functional) return bound.run_functional();
    return launch.options.sample ? bound.run_sampled() : bound.run_timed();
  }
};

Device::Device(std::string_view chip, const std::vector<std::string>& settings)
    : Device(config::with_settings(config::load_chip(chip), settings)) {}

Device::Device(config::Config config) : state_(new State{{config::checked(std::move(config))}}) {}
Device::Device(Device&&) noexcept = default;
Device& Device::operator=(Device&&) noexcept = default;
Device::~Device() = default;

const config::Config& Device::config() const { return state_->config; }

Result Device::totals() const {
  const std::scoped_lock lock(state_->running);
  return {state_->totals};
}

void Device::note_host_write(std::span<const std::byte> bytes) {
  if (!config().cache.warm) return;
  const std::scoped_lock lock(state_->running);
  state_->warm.note_host_write(bytes);
}

Result Device::run(const Kernel& kernel, const Launch& launch) {
  if (kernel.config() != config()) return run(load(kernel.source()), launch);
  const std::scoped_lock lock(state_->running);
  try {
    Result result = state_->run(kernel, launch);
    state_->totals += result;
    return result;
  } catch (const PartialResult& cut_short) {
    state_->totals += cut_short.partial();
    throw;
  }
}

}  // namespace vliw5
