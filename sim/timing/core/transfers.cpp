#include "sim/timing/core/transfers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/arithmetic.hpp"

namespace vliw5::timing {

using exec::AccessKind;

constexpr int dword_shift = 2;

TransferMaker::TransferMaker(const config::Config& config)
    : config_(config),
      line_shift_(std::countr_zero(static_cast<unsigned>(config.cache.line_bytes))),
      coalescer_(config) {}

const Transfers& TransferMaker::make(std::span<const exec::Access> accesses) {
  instructions_.clear();
  lines_.clear();
  share_uses_.clear();
  bool acknowledged = false, reads = false;
  for (const exec::Access& access : accesses) {
    if (access.kind == AccessKind::lds) {
      share_uses_.push_back({access.kind, lds_cycles(access)});
    } else if (access.kind == AccessKind::gds) {
      share_uses_.push_back({access.kind, gds_cycles(access)});
    } else {
      add_instruction(access);
      acknowledged |= access.acknowledged;
      reads |= access.kind == AccessKind::uncached_read;
    }
  }
  return made_ = {instructions_, lines_, share_uses_, acknowledged, reads};
}

void TransferMaker::add_instruction(const exec::Access& access) {
  const size_t first = lines_.size();
  const uint32_t quad_repeats = access.kind != AccessKind::none ? coalescer_.append(access, line_shift_, lines_) : 0;
  if (access.kind == AccessKind::atomic) count_conflicts(access, std::span(lines_).subspan(first));
  instructions_.push_back({access.kind, access.filtered, static_cast<uint8_t>(access.bytes_per_lane),
                           static_cast<uint8_t>(quad_repeats), static_cast<uint32_t>(lines_.size())});
}

// The different dwords that an access touches.
const std::vector<Line>& TransferMaker::dwords_of(const exec::Access& access) {
  dwords_.clear();
  coalescer_.append(access, dword_shift, dwords_);
  return dwords_;
}

void TransferMaker::count_conflicts(const exec::Access& access, std::span<Line> lines) {
  if (std::cmp_equal(lines.size(), std::popcount(access.lanes))) return;
  for (const Line& dword : dwords_of(access)) {
    if (dword.lanes <= 1) continue;
    Line& line = *std::ranges::find(lines, dword.number >> (line_shift_ - dword_shift), &Line::number);
    line.conflicts = std::max<uint16_t>(line.conflicts, dword.lanes - 1);
  }
}

// Each bank serves one lane a cycle. A waterfall takes four sweeps, and a broadcast a quarter of one (R700 ISA 2.6.2).
uint16_t TransferMaker::lds_cycles(const exec::Access& access) const {
  const auto sweep = divide_up<uint32_t>(config_.simd.lanes, config_.lds.banks);
  if (access.broadcast) return static_cast<uint16_t>(divide_up(sweep, 4));
  return static_cast<uint16_t>(access.waterfall ? 4 * sweep : sweep);
}

// The busiest bank's different dwords.
uint16_t TransferMaker::gds_cycles(const exec::Access& access) {
  std::array<uint16_t, isa::wavefront_lanes> loads{};
  uint16_t busiest = 1;
  for (const Line& dword : dwords_of(access))
    busiest = std::max(busiest, ++loads[dword.number & (config_.gds.banks - 1U)]);
  return busiest;
}

}  // namespace vliw5::timing
