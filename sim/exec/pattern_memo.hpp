#pragma once

#include <array>
#include <bit>
#include <memory>
#include <utility>
#include <vector>

#include "sim/exec/lane_tools.hpp"

namespace vliw5::exec {

// Keeps what has been worked out about the lanes of an access. Most accesses repeat an earlier one at another address,
// and a kernel has few such patterns.
template <class Answer, size_t MostRequests = 1>
class PatternMemo {
 public:
  using Bases = std::array<uint32_t, MostRequests>;
  // What else the answer depends on.
  struct Key {
    LaneMask lanes = 0;
    uint32_t detail = 0;
    bool operator==(const Key&) const = default;
  };

  explicit PatternMemo(size_t places) : places_(places) {}

  // The answer must depend only on `key` and on each request less its base. It lasts until the next call.
  // work_out(answer, kept) is called if it is not known.
  template <size_t Count, class WorkOut>
  const Answer& find(std::array<const Lanes*, Count> requests, Bases bases, Key key, WorkOut work_out) {
    auto hash = static_cast<uint32_t>(key.lanes + (key.lanes >> 32) * 3 + key.detail);
#pragma GCC unroll 2
    for (size_t i = 0; i < Count; ++i) hash = mixed(hash, *requests[i], bases[i]);
    Place& place = places_[hash * places_.size() >> 32];
    // A pattern is kept only when it comes again, which a random one never does.
    if (std::exchange(place.hash, hash) != hash) {
      work_out(passing_, false);
      return passing_;
    }

    if (!place.known) place.known = std::make_unique<Known>();
    Known& known = *place.known;
    bool same = known.key == key && known.requests == Count;
#pragma GCC unroll 2
    for (size_t i = 0; i < Count; ++i) same &= tools_.same_pattern(known.pattern[i], *requests[i], bases[i]);
    if (!same) {
      known.key = key;
      known.requests = Count;
      work_out(known.answer, true);
    }
    return known.answer;
  }

 private:
  struct Known {
    std::array<Lanes, MostRequests> pattern{};
    Key key;
    size_t requests = 0;
    Answer answer{};
  };
  struct Place {
    uint32_t hash = 0;
    std::unique_ptr<Known> known;
  };

  // A few lanes tell most patterns apart.
  static uint32_t mixed(uint32_t hash, const Lanes& values, uint32_t base) {
    const auto sample = [&](size_t lane, int shift) { return std::rotl(values[lane] - base, shift); };
    return (hash + sample(2, 28) + sample(9, 21) + sample(20, 14) + sample(37, 7) + sample(63, 0)) * 0x9E3779B1U;
  }

  const LaneTools& tools_ = lane_tools();
  std::vector<Place> places_;
  Answer passing_{};
};

}  // namespace vliw5::exec
