#pragma once

#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "sim/exec/ahead/region.hpp"

namespace vliw5::exec {

// What one group has used. Its wavefronts race if two of them use a dword between the same barriers, and it races with
// any other group that uses one of its dwords. Both touch functions throw Race.
class Footprint {
 public:
  Footprint(uint32_t wavefronts, uint32_t lds_bytes);

  void begin_group();
  void pass_barrier() { ++epoch_; }

  void touch_lds(uint32_t wavefront, Use use, Window window) {
    claim_in_group(static_cast<size_t>(window.number), wavefront, use, window.dwords);
  }
  // Says whether another group has made this use too.
  bool touch_memory(uint32_t wavefront, Use use, Window window, Region& region);

 private:
  // What belongs to an earlier epoch counts as empty, so a barrier has nothing to clear.
  template <class Value>
  struct Stamped {
    uint64_t epoch = 0;
    Value value{};

    Value& in(uint64_t now) {
      if (epoch != now) *this = {now};
      return value;
    }
  };
  struct MemoryWindow {
    size_t row = 0;
    SharedClaims* among_groups = nullptr;
    Marks own{};
  };

  void claim_in_group(size_t row, uint32_t wavefront, Use use, uint64_t dwords) {
    among_wavefronts_[row].in(epoch_).add(by_wavefront_[row * wavefronts_ + wavefront].in(epoch_), use, dwords);
  }
  void make_rows(size_t count);

  const uint32_t wavefronts_;
  const size_t lds_rows_;
  uint64_t epoch_ = 0;
  // A row for each window of the LDS, and then for each in `windows_`.
  std::vector<Stamped<Claims<uint64_t>>> among_wavefronts_;
  std::vector<Stamped<Marks>> by_wavefront_;
  std::pmr::unsynchronized_pool_resource nodes_;
  std::pmr::unordered_map<int64_t, MemoryWindow> windows_{&nodes_};
};

}  // namespace vliw5::exec
