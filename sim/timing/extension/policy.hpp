#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/timing/ticks.hpp"

// What every policy, block and probe of a plug-in has: parameters, counters and a clock. See docs/extending.md.
namespace vliw5::timing {

struct CacheShape {
  uint32_t sets = 0, ways = 0;
  uint64_t seed = 0;  // Follows cache.seed, and differs from cache to cache.
};

// What a constructor is told. The shape is 0 outside a cache.
struct Setup : CacheShape {
  Setup(const config::Config& chip, std::string chosen_by, int number, const CacheShape& shape = {})
      : CacheShape(shape), config(chip), key(std::move(chosen_by)), unit(number) {}
  operator const config::Config&() const { return config; }

  const config::Config& config;
  std::string key;                   // The setting that chose it, such as "l1.prefetcher".
  int unit;                          // The number of its SIMD, cache, channel or end of a link.
  std::array<uint64_t, 3> groups{};  // For a dispatch order: how many the launch has in x, y and z.
};

struct Bounds {
  double least = 0, most = 0;
};

struct ParamDetails {
  std::vector<double> plausible;  // The two ends of the range that `--sensitivity` tries.
  // A change is refused unless this holds, with the message "... it needs " and then `needs`.
  bool (*matters_if)(const config::Config&) = nullptr;
  const char* needs = "";
};

// A Param of any type.
class AnyParam {
 public:
  const char* key() const { return key_; }

 protected:
  enum class Type : uint8_t { flag, integer, real };
  AnyParam(const char* key, Type type, double initial, Bounds bounds, const char* unit, const char* help,
           const ParamDetails& details, const char* file);
  double value(const config::Config& config) const { return config.declared_value(key_, initial_); }

 private:
  const char* key_;
  double initial_;
};

// Declares a setting. Define it at namespace scope, and read it in a constructor: `degree(setup)`.
template <class T>
class Param : public AnyParam {
  static_assert(std::is_same_v<T, int> || std::is_same_v<T, double> || std::is_same_v<T, bool>,
                "a Param is an int, a double or a bool");

 public:
  Param(const char* key, T initial, Bounds bounds, const char* unit, const char* help, const ParamDetails& details = {},
        const char* file = __builtin_FILE())
      : AnyParam(key, type, initial, bounds, unit, help, details, file) {}
  Param(const char* key, bool initial, const char* help, const ParamDetails& details = {},
        const char* file = __builtin_FILE())
    requires std::is_same_v<T, bool>
      : AnyParam(key, type, initial, {}, "", help, details, file) {}

  T operator()(const config::Config& config) const { return static_cast<T>(value(config)); }

 private:
  static constexpr Type type = std::is_same_v<T, bool>  ? Type::flag
                               : std::is_same_v<T, int> ? Type::integer
                                                        : Type::real;
};

// Declares the result key "policy.KEY". Define it at namespace scope.
class Counter {
 public:
  Counter(const char* key, const char* unit, const char* meaning, const char* file = __builtin_FILE())
      : Counter(key, unit, meaning, config::ChipFigure{}, file) {}
  // With the energy of each count at 45 nm, which is negative for a saving; see docs/model.md.
  Counter(const char* key, const char* unit, const char* meaning, config::ChipFigure picojoules,
          const char* file = __builtin_FILE());
  const char* key() const { return key_; }

 private:
  const char* key_;
};

using PolicyCounters = std::map<std::string, uint64_t>;

class Policy {
 public:
  virtual ~Policy() = default;
  // Called when a launch ends. It may add counters whose keys are known only by then.
  virtual void report(PolicyCounters& /*counters*/) {}

 protected:
  Cycle now() const { return now_; }

  void count(const Counter& counter, uint64_t amount = 1) {
    for (auto& [known, total] : counts_) {
      if (known != &counter) continue;
      total += amount;
      return;
    }
    counts_.emplace_back(&counter, amount);
  }

 private:
  friend class PolicyHost;

  Cycle now_ = 0;
  std::vector<std::pair<const Counter*, uint64_t>> counts_;
};

}  // namespace vliw5::timing
