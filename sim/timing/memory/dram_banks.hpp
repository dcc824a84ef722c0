#pragma once

#include <algorithm>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/timing/ticks.hpp"

namespace vliw5::timing {

// L2 or a write path to a DRAM channel.
struct DramRequest {
  enum class Kind : uint8_t { read, write, write_burst };  // The first two move the whole line.
  uint32_t line;
  uint16_t tag;
  Kind kind;
  uint8_t requester = 0;  // The L2 slices, and then the write paths.

  bool write() const { return kind != Kind::read; }
};

inline int burst_bytes(const config::Config& config) {
  return std::min(config.dram.burst_bytes, config.cache.line_bytes);
}

struct QueuedRequest {
  Ticks seen;  // When it entered the scheduler's queue.
  uint32_t bank, row;
  DramRequest request;
  Cycle arrival;
  uint64_t order;  // The lower, the older.
};

// The banks and bus of one channel. A row is opened as early as its request, its bank and the channel allow, so that
// openings overlap other banks' transfers.
class DramBanks {
 public:
  explicit DramBanks(const config::Config& config);

  bool row_open(const QueuedRequest& queued) const { return banks_[queued.bank].row == queued.row; }
  bool turns_around(const QueuedRequest& queued) const { return queued.request.write() != writing_; }
  bool writing() const { return writing_; }
  Ticks bus_free() const { return bus_free_; }
  Ticks bus_ready(bool turning) const { return bus_free_ + turnaround_ * Ticks{turning}; }
  Ticks transfer_ticks() const { return transfer_; }  // Of a line.
  Ticks transfer_ticks(const DramRequest& request) const {
    return request.kind == DramRequest::Kind::write_burst ? burst_ : transfer_;
  }

  Ticks row_ready(const QueuedRequest& queued) const { return opening(queued) + row_miss_; }  // If it is not open.

  // When its data would start to move, were it served next.
  Ticks start(const QueuedRequest& queued) const {
    return later(row_open(queued) ? queued.seen : row_ready(queued), bus_ready(turns_around(queued)));
  }
  Ticks serve(const QueuedRequest& queued);  // Gives its start.
  uint64_t rows_opened() const { return rows_opened_; }
  uint64_t turnarounds() const { return turnarounds_; }

  // Does the last refresh that fell due by `now`, if there is one. Earlier ones found the channel idle.
  bool refresh(Ticks now);

 private:
  static constexpr uint32_t closed = ~uint32_t{0};
  struct Bank {
    uint32_t row = closed;
    Ticks may_open = 0;
  };

  Ticks opening(const QueuedRequest& queued) const {
    return later(later(queued.seen, may_open_), banks_[queued.bank].may_open);
  }

  Ticks transfer_, burst_, row_miss_, row_cycle_, row_gap_, turnaround_, refresh_interval_, refresh_;
  std::vector<Bank> banks_;
  Ticks bus_free_ = 0, may_open_ = 0, next_refresh_;
  uint64_t rows_opened_ = 0, turnarounds_ = 0;
  bool writing_ = false;
};

}  // namespace vliw5::timing
