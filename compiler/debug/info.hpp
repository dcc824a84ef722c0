#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

// What a debugger needs to show the source's variables. Registers are soon reused, so it copies each value that a
// variable takes into a record of its own, as the wavefront computes it.
// A step is an operation's place in the source's order, from 1, with every call inlined.
namespace vliw5::compiler::debug {

// Where 32 bits are to be found.
struct Storage {
  enum class Kind : uint8_t {
    unassigned,
    optimised_away,
    literal,    // `id` holds the bits.
    constant,   // (Buffer x constants_per_buffer + index) x 4 + channel.
    gpr,        // Register x 4 + channel.
    forwarded,  // The result of slot `id` of the bundle that ran last.
    scratch,    // Element x 4 + channel.
    record,
    variable,  // Whatever Info::variables has for it.
  };
  Kind kind = Kind::unassigned;
  uint32_t id = 0;
  bool neg = false, abs = false;
};

// A bundle, or with bundle 0 any other CF instruction.
struct Site {
  uint32_t cf = 0, bundle = 0;
  auto operator<=>(const Site&) const = default;
};

struct Probe {
  enum class Time : uint8_t { arrival, issue, completion };  // A stop lies between the first two.
  Time time = Time::completion;
  Storage from;
  uint32_t record = 0;
};

// A float, or the high word of a double, that its line of the source hands on. Those within a line may be NaN for no
// fault of the user's, as when a square root's expansion multiplies 0 by infinity and then discards that.
struct RealResult {
  Storage from;  // Once its site has run.
  bool is_double = false;
  uint32_t step = 0;
};

struct Assignment {
  uint32_t step = 0;  // It holds for later steps.
  Storage value;
};

struct Info {
  std::vector<uint32_t> lines;  // Of each step.
  std::map<uint32_t, std::vector<Assignment>> variables;
  std::multimap<Site, Probe> probes;
  std::map<uint32_t, Site> ready_from;  // By record. Before there, it is empty or holds a loop's last value.
  std::multimap<Site, RealResult> real_results;
};

}  // namespace vliw5::compiler::debug
