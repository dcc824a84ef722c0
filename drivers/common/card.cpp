#include "drivers/common/card.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "drivers/common/recorder.hpp"

namespace vliw5::drivers {
namespace {

double transfer_ns(Transfer kind, uint64_t bytes, const config::Config& chip) {
  const auto amount = static_cast<double>(bytes);
  switch (kind) {
    case Transfer::copy: return 2 * amount / chip.peak_dram_gb_per_s();
    case Transfer::fill: return amount / chip.peak_dram_gb_per_s();
    default: return amount / chip.launch.transfer_gb_per_s;
  }
}

}  // namespace

Card::Card(int index, const Settings& settings, Recorder& recorder)
    : index_(index), settings_(settings), recorder_(recorder), device_(settings.chip) {}

Kernel Card::load(Source source) const {
  const SimulatorTime compiling;
  return device_.load(std::move(source));
}

Card::Launched Card::launch(const Kernel& kernel, Launch launch, Nanoseconds ready) {
  const SimulatorTime simulating;
  const std::scoped_lock lock(busy_);
  launch.options = settings_.options;
  const auto profile = recorder_.watch(kernel, launch.options);
  try {
    Launched launched{repeats_.run(device_, kernel, launch)};
    if (profile && profile->has_launch()) last_profile_ = profile;
    launched.times = occupy(ready, launched.result);
    recorder_.launch_ended(index_, launched.times, launched.result, last_profile_.get());
    return launched;
  } catch (const LaunchFault& fault) {
    recorder_.launch_ended(index_, occupy(ready, fault.partial()), fault.partial(), profile.get());
    throw;
  }
}

CommandTimes Card::transfer(Transfer kind, uint64_t bytes, Nanoseconds ready) {
  const SimulatorTime recording;
  const std::scoped_lock lock(busy_);
  const CommandTimes times = occupy(ready, 0, transfer_ns(kind, bytes, config()));
  recorder_.transfer_ended(index_, times, kind, bytes);
  return times;
}

CommandTimes Card::occupy(Nanoseconds ready, double starting_ns, double running_ns) {
  CommandTimes times{.submitted = std::max(ready, idle_at_)};
  times.start = times.submitted + std::llround(starting_ns);
  times.end = times.start + std::llround(running_ns);
  idle_at_ = times.end;
  return times;
}

CommandTimes Card::occupy(Nanoseconds ready, const Result& result) {
  const double starting_ns = result.counters ? 1e3 * config().launch.overhead_us : 0;
  const double cycles = result.counters ? static_cast<double>(result.counters->cycles) : 0;
  return occupy(ready, starting_ns, 1e3 * cycles / config().clock.engine_mhz);
}

}  // namespace vliw5::drivers
