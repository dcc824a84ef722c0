#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "sim/config/config.hpp"
#include "sim/exec/step.hpp"
#include "sim/timing/block.hpp"
#include "sim/timing/ticks.hpp"

// To add a policy: write its class and an Offer in a header of this folder, and add its name to the choices of its key
// in sim/config/parameters.def.
namespace vliw5::timing {

using PolicyCounters = std::map<std::string, uint64_t>;

class Policy {
 public:
  virtual ~Policy() = default;
  // Adds what it has counted since the last call to the result of a launch.
  virtual void report(PolicyCounters& /*counters*/) {}
};

// What a scheduler knows of a wavefront.
struct WavefrontView {
  uint64_t number = 0;  // In launch order: the lower, the older.
  uint64_t group = 0;
  int slot = 0;
  exec::Next next;
  Cycle last_issue = 0;
  int outstanding_fetches = 0;  // Clauses.
};

using WavefrontViews = std::span<WavefrontView* const>;

// One for each SIMD.
class Scheduler : public Policy {
 public:
  using Kind = Scheduler;
  using Setup = config::Config;
  static constexpr size_t hold = ~size_t{0};

  // The index in `ready`, which has the oldest last, of the wavefront to issue. Either all of them want the ALU or none
  // does. After `hold`, the SIMD asks again when anything else happens on it.
  virtual size_t pick(WavefrontViews ready, WavefrontViews resident) = 0;

 protected:
  template <class Key>
  static size_t least(WavefrontViews ready, Key key) {
    const auto before = [&](const WavefrontView* a, const WavefrontView* b) { return key(*a) < key(*b); };
    return static_cast<size_t>(std::min_element(ready.begin(), ready.end(), before) - ready.begin());
  }
};

struct CacheShape {
  uint32_t sets = 0, ways = 0;
  uint64_t seed = 0;
};

// One for each cache. A line takes its slot at the miss, and a merge counts as a hit.
// Set s owns the slots from s x ways; they fill in order before any is evicted.
class Replacement : public Policy {
 public:
  using Kind = Replacement;
  using Setup = CacheShape;

  virtual void hit(uint32_t /*set*/, uint32_t /*slot*/, uint64_t /*wavefront*/) {}
  virtual void fill(uint32_t /*set*/, uint32_t /*slot*/, uint64_t /*wavefront*/) {}
  // The slot of a full set that gives way to a line for `wavefront`.
  virtual uint32_t evict(uint32_t set, uint64_t wavefront) = 0;
  // Whether a missing line is passed on without being kept. An L2 slice numbers the lines of its own channel.
  virtual bool bypass(uint32_t /*line*/, uint64_t /*wavefront*/) { return false; }
};

class DramBanks;
struct QueuedRequest;

// One for each channel.
class DramScheduler : public Policy {
 public:
  using Kind = DramScheduler;
  using Setup = config::Config;

  // The index in `queue`, which is oldest first, of the request to serve. The bus is free from `now`.
  virtual size_t pick(std::span<const QueuedRequest> queue, const DramBanks& banks, Ticks now) = 0;
};

template <class Kind>
auto& makers() {
  static std::map<std::string, std::unique_ptr<Kind> (*)(const typename Kind::Setup&)> by_name;
  return by_name;
}

// Gives a policy its name. It is made from its kind's Setup, or from nothing.
template <class Chosen>
struct Offer {
  using Kind = typename Chosen::Kind;
  explicit Offer(const char* name) {
    makers<Kind>()[name] = [](const typename Kind::Setup& setup) -> std::unique_ptr<Kind> {
      if constexpr (std::is_default_constructible_v<Chosen>)
        return std::make_unique<Chosen>();
      else
        return std::make_unique<Chosen>(setup);
    };
  }
};

template <class Kind>
std::unique_ptr<Kind> make_policy(const std::string& name, const typename Kind::Setup& setup);

}  // namespace vliw5::timing
