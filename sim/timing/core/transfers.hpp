#pragma once

#include <span>
#include <vector>

#include "sim/timing/core/lines.hpp"

namespace vliw5::timing {

// One access to R700's LDS, or to the GDS.
struct ShareUse {
  exec::AccessKind kind;
  uint16_t bank_cycles;
};

// All that timing needs of a step's accesses.
struct Transfers {
  std::span<const Job::Instruction> instructions;  // Those that go to a texture unit or an export unit.
  std::span<const Line> lines;
  std::span<const ShareUse> share_uses;
  bool acknowledged = false, reads = false;  // As in Job.
};

// Takes a step's accesses from lanes to cache lines and banks. It is scratch space for one host thread.
class TransferMaker {
 public:
  explicit TransferMaker(const config::Config& config);

  // They last until the next call.
  const Transfers& make(std::span<const exec::Access> accesses);

 private:
  void add_instruction(const exec::Access& access);
  void count_conflicts(const exec::Access& access, std::span<Line> lines);
  uint16_t lds_cycles(const exec::Access& access) const;
  uint16_t gds_cycles(const exec::Access& access);
  const std::vector<Line>& dwords_of(const exec::Access& access);

  const config::Config& config_;
  const int line_shift_;
  Coalescer coalescer_;
  std::vector<Job::Instruction> instructions_;
  std::vector<Line> lines_, dwords_;
  std::vector<ShareUse> share_uses_;
  Transfers made_;
};

}  // namespace vliw5::timing
