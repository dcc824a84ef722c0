#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "drivers/common/clock.hpp"
#include "drivers/common/repeats.hpp"
#include "drivers/common/settings.hpp"
#include "sim/device.hpp"
#include "sim/report/totals.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vliw5::analysis {
class Profile;
}

namespace vliw5::drivers {

class Recorder;

// When a card took up a command, when the command started, and when it ended.
struct CommandTimes {
  Nanoseconds submitted = 0, start = 0, end = 0;
};

using report::Transfer;

// One simulated GPU of a program. It runs its commands one after another on a clock of its own, and adds each to the
// program's totals. A command starts when the card is idle, and not before `ready`. Any thread may use it.
//
//   const Card::Launched launched = card.launch(kernel, launch);  // Simulates, and does not wait.
//   wait_until(launched.times.end);                               // When the program waits for its event.
class Card {
 public:
  struct Launched {
    Result result;
    CommandTimes times;
  };

  Card(int index, const Settings& settings, Recorder& recorder);

  int index() const { return index_; }
  const config::Config& config() const { return device_.config(); }
  Kernel load(Source source) const;  // Throws InputError.

  // The settings give `launch.options`. Throws InputError, or LaunchFault once the fault is in the totals.
  Launched launch(const Kernel& kernel, Launch launch, Nanoseconds ready = now());
  // Only takes the time: the driver moves the bytes.
  CommandTimes transfer(Transfer kind, uint64_t bytes, Nanoseconds ready = now());

  // Tells warm caches of a write to part of a Buffer. One that changes the bytes is noticed anyway.
  void note_host_write(std::span<const std::byte> bytes) { device_.note_host_write(bytes); }
  // Call it when a Buffer ends, as that may move what the next launch binds.
  void note_freed_buffer() { repeats_.forget(); }

 private:
  CommandTimes occupy(Nanoseconds ready, double starting_ns, double running_ns);
  CommandTimes occupy(Nanoseconds ready, const Result& result);

  const int index_;
  const Settings& settings_;
  Recorder& recorder_;
  Device device_;
  Repeats repeats_;
  std::shared_ptr<const analysis::Profile> last_profile_;  // It also serves a repeat, which is not simulated.
  ForkSafeMutex busy_;
  Nanoseconds idle_at_ = 0;
};

}  // namespace vliw5::drivers
