#pragma once

#include <algorithm>
#include <vector>

#include "sim/events/observer.hpp"
#include "sim/timing/extension/hosted.hpp"
#include "sim/timing/policies/interleaved.hpp"

namespace vliw5::timing {

struct LineRange {
  uint32_t first, count;
};

// Takes addresses apart, by the policy that dram.map names.
class AddressDecoder {
 public:
  explicit AddressDecoder(const config::Config& config, std::vector<LineRange> remote = {});

  int line_shift() const { return line_shift_; }
  uint64_t address(uint32_t line) const { return uint64_t{line} << line_shift_; }
  bool exists(int64_t line) const { return line >= 0 && line < int64_t{1} << (32 - line_shift_); }

  // `Usual` tells the compiler what is_usual() has said.
  bool is_usual() const { return map_.is_usual() && !any_remote(); }

  template <bool Usual = false>
  DramPlace locate(uint32_t line) const {
    return Usual || map_.is_usual() ? map_.usual().locate(line) : ask_policy(line);
  }
  template <bool Usual = false>
  uint32_t slice(uint32_t line) const {
    return sliced_ ? locate<Usual>(line).channel : 0;
  }
  // A channel's slice sees only some lines, so it numbers them by their order within the channel.
  template <bool Usual = false>
  uint32_t number_in_slice(uint32_t line) const {
    return sliced_ ? locate<Usual>(line).in_channel : line;
  }

  bool any_remote() const { return !remote_.empty(); }
  bool is_remote(uint32_t line) const {
    for (const auto [first, count] : remote_)
      if (line - first < count) return true;
    return false;
  }
  // The responder on the dram link that has the line: its channel or, after the last of those, the host link.
  template <bool Usual = false>
  uint32_t home(uint32_t line) const {
    return !Usual && is_remote(line) ? config_.dram.channels : locate<Usual>(line).channel;
  }

 private:
  DramPlace ask_policy(uint32_t line) const;

  const config::Config& config_;
  int line_shift_;
  bool sliced_;
  HostedOrInline<AddressMap, Interleaved> map_;
  std::vector<LineRange> remote_;  // In host memory.
};

// What every block of a launch may read, and none may change.
class RunContext {
 public:
  explicit RunContext(const config::Config& chip, std::vector<events::Observer*> observers = {}, Cycle max_cycles = 0,
                      std::vector<LineRange> remote = {});

  const config::Config& config;
  const AddressDecoder addresses;
  const Cycle last_cycle;  // No block acts after it.

  bool has_observers() const { return !observers_.empty(); }
  bool observed() const { return observed_; }  // By one that needs every event.
  bool strict_order() const { return strict_order_; }

  template <class Method, class Event>
  void notify(Method method, const Event& event) const {
    for (events::Observer* observer : observers_) (observer->*method)(event);
  }

  void notify_request(Cycle cycle, events::CacheLevel level, int unit, uint64_t wavefront, uint32_t line,
                      events::CacheOutcome outcome) const {
    if (!observed()) return;
    notify(&events::Observer::cache_request,
           events::CacheEvent{cycle, level, unit, wavefront, addresses.address(line), outcome});
  }

 private:
  std::vector<events::Observer*> observers_;
  bool observed_, strict_order_;
};

}  // namespace vliw5::timing
