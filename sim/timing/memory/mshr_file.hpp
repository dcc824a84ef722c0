#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "sim/timing/extension/cache_access.hpp"
#include "sim/timing/memory/line_table.hpp"

namespace vliw5::timing {

using Mshr = uint16_t;
constexpr Mshr no_mshr = 0xFFFF;

// A cache's miss status holding registers: one for each line in flight. Who waits for each is the block's to remember.
class MshrFile {
 public:
  explicit MshrFile(uint32_t count) : entries_(count), lines_(count, no_line), table_(lines_.data(), count) {
    for (uint32_t mshr = 0; mshr + 1 < count; ++mshr) entries_[mshr] = free_mark | (mshr + 1);
    entries_.back() = free_mark | no_mshr;
  }

  size_t in_use() const {
    return static_cast<size_t>(std::ranges::count_if(entries_, [](uint32_t entry) { return entry < free_mark; }));
  }
  bool full() const { return first_free_ == no_mshr; }

  // For the line that has taken a slot of the tag array, or else `no_slot`.
  static constexpr uint32_t no_slot = (1U << 31) - 1;
  Mshr allocate(uint32_t slot) {
    const Mshr mshr = first_free_;
    first_free_ = static_cast<Mshr>(std::exchange(entries_[mshr], slot));
    return mshr;
  }
  bool fills(Mshr mshr, uint32_t slot) const { return entries_[mshr] == slot; }

  // Lets find() see a line that has no slot in the tag array.
  void hold_line(Mshr mshr, uint32_t line) {
    lines_[mshr] = line;
    table_.add(mshr, line);
    ++lines_held_;
  }

  // Of two misses for one line, the later.
  Mshr find(uint32_t line) const { return lines_held_ == 0 ? no_mshr : static_cast<Mshr>(table_.find(line)); }

  void release(Mshr mshr) {
    entries_[mshr] = free_mark | std::exchange(first_free_, mshr);
    if (lines_held_ == 0 || lines_[mshr] == no_line) return;
    table_.remove(mshr);
    lines_[mshr] = no_line;
    --lines_held_;
  }

 private:
  static constexpr uint32_t free_mark = 1U << 31;

  Mshr first_free_ = 0;
  uint32_t lines_held_ = 0;
  std::vector<uint32_t> entries_;  // Each one's slot; or if it is free, the mark and the next free one.
  std::vector<uint32_t> lines_;
  LineTable table_;
};

}  // namespace vliw5::timing
