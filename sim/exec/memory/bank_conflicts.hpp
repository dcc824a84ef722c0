#pragma once

#include <span>
#include <vector>

#include "sim/exec/pattern_memo.hpp"

namespace vliw5::exec {

// How long the banks of Evergreen's LDS take: in each half-wavefront, the different dwords in the busiest bank.
class BankConflicts {
 public:
  BankConflicts(int banks, int lanes, size_t lds_bytes)
      : memo_(lds_bytes > 0 ? 2048 : 1),
        last_request_(lds_bytes / 4 + 1),
        banks_(banks),
        lower_half_((LaneMask{1} << lanes / 2) - 1) {}

  // One or two requests for each lane, as byte offsets that are valid in every lane. Atomics never share an access.
  uint32_t cycles(std::span<const Lanes> offsets, LaneMask lanes, bool atomic);

 private:
  uint32_t count(std::span<const Lanes> offsets, LaneMask lanes, bool atomic);
  uint16_t begin_request();

  PatternMemo<uint32_t, 2> memo_;
  std::vector<uint16_t> last_request_;  // By dword.
  uint16_t request_ = 0;
  uint32_t banks_;
  LaneMask lower_half_;
};

}  // namespace vliw5::exec
