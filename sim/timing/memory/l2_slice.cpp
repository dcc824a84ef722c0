#include "sim/timing/memory/l2_slice.hpp"

#include <fmt/core.h>

#include <utility>

namespace vliw5::timing {

L2Slice::L2Slice(Fabric& fabric, int index, Tags& tags)
    : Block(fabric.stages.l2, "l2_slice", index),
      fabric_(fabric),
      index_(index),
      tags_(tags),
      reads_(fabric.l2_reads[index]),
      fills_(fabric.l2_fills[index]),
      line_ticks_(to_ticks(1.0 * fabric.config.cache.line_bytes / fabric.config.l2.bytes_per_cycle)),
      waiters_(fabric.config.l2.misses) {
  reads_.read_by(*this);
  fills_.read_by(*this);
}

[[gnu::flatten]] Cycle L2Slice::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const Cycle next_read = stalled_ ? never : std::max(reads_.next(), std::max(port_.free(), resumed_));
    const Cycle next = std::min(fills_.next(), next_read);
    if (next >= horizon) return next;
    next == fills_.next() ? fill(next) : read(next);
  }
}

void L2Slice::read(Cycle now) {
  using enum events::CacheOutcome;
  const LineRead request = reads_.front();
  const Waiter waiter{request.unit, request.miss};
  const uint32_t line = fabric_.config.l2.per_channel ? fabric_.map.in_channel(request.line) : request.line;
  const Tags::Entry entry = request.uncached || std::exchange(known_absent_, false) ? Tags::absent : tags_.find(line);
  events::CacheOutcome outcome = request.uncached ? uncached : miss;
  if (entry != Tags::absent) {
    tags_.use(entry, request.wavefront);
    outcome = tags_.arrived(entry) ? hit : merge;
    outcome == hit ? reply(waiter, now) : waiters_[tags_.miss_of(entry)].push_back(waiter);
  } else if (tags_.can_miss()) {
    const auto [id, evicted] = request.uncached ? Tags::Miss{tags_.begin_unseen_miss(), Tags::absent}
                                                : tags_.begin_miss(line, request.wavefront);
    waiters_[id].push_back(waiter);
    fabric_.counters.l2.evictions += evicted != Tags::absent ? 1 : 0;
    fabric_.dram[fabric_.map.channel(request.line)].post(now + fabric_.dram_link.out, 0, {request.line, id, true});
  } else {
    stalled_ = true;
    known_absent_ = !request.uncached;
    resumed_ = now;
    return;
  }
  reads_.take();
  port_.take(now, line_ticks_);
  count_request(fabric_.counters.l2, outcome);
  fabric_.notify_request(now, events::CacheLevel::l2, index_, request.wavefront, request.line, outcome);
}

void L2Slice::fill(Cycle now) {
  const uint16_t id = fills_.take().miss;
  tags_.fill(id);
  for (const Waiter waiter : waiters_[id]) reply(waiter, now);
  waiters_[id].clear();
  if (stalled_) {
    fabric_.counters.l2.stall_cycles += now - resumed_;
    resumed_ = now;
    stalled_ = false;
  }
}

void L2Slice::reply(Waiter waiter, Cycle now) {
  fabric_.l1_fills[waiter.unit].post(now + fabric_.l2_link.back, index_, {waiter.miss});
}

std::string L2Slice::state() const {
  if (reads_.size() == 0 && tags_.misses_in_flight() == 0) return {};
  return fmt::format("{} requests queued; waits for {} lines from DRAM{}", reads_.size(), tags_.misses_in_flight(),
                     stalled_ ? "; stalled at l2.misses" : "");
}

}  // namespace vliw5::timing
