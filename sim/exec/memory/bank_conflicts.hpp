#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/exec/lane_tools.hpp"

namespace vliw5::exec {

// How long the banks of Evergreen's LDS take: in each half-wavefront, the different dwords in the busiest bank.
class BankConflicts {
 public:
  BankConflicts(int banks, int lanes, size_t lds_bytes)
      : places_(lds_bytes > 0 ? 2048 : 1),
        requested_(std::make_unique<bool[]>(lds_bytes / 4 + 1)),
        banks_(banks),
        lower_half_((LaneMask{1} << lanes / 2) - 1) {}

  // One or two requests for each lane, as byte offsets that are valid in every lane. Atomics never share an access.
  uint32_t cycles(const LaneTools& tools, std::span<const Lanes> offsets, LaneMask lanes, bool atomic);

 private:
  // Moving every address by whole dwords changes nothing, and a kernel has few patterns.
  struct Memo {
    std::array<Lanes, 2> pattern{};
    LaneMask lanes = 0;
    size_t requests = 0;
    bool atomic = false;
    uint32_t cycles = 0;
  };

  // A pattern gets a memo only when it comes again, which a random one never does.
  struct Place {
    size_t hash = 0;
    std::unique_ptr<Memo> memo;
  };

  uint32_t count(std::span<const Lanes> offsets, LaneMask lanes, bool atomic);

  std::vector<Place> places_;
  std::unique_ptr<bool[]> requested_;  // By dword. All false between counts.
  uint32_t banks_;
  LaneMask lower_half_;
};

}  // namespace vliw5::exec
