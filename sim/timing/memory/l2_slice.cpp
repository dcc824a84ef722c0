#include "sim/timing/memory/l2_slice.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/timing/memory/cache_contents.hpp"

namespace vliw5::timing {

L2Slice::L2Slice(Stage& stage, const RunContext& context, int index, Cache& cache)
    : Block(stage, "l2_slice", index),
      context_(context),
      index_(index),
      cache_(cache),
      prefetcher_(PrefetchUnit::make(context.config.l2.prefetcher, context.config, l2_spec(context.config, index),
                                     cache, prefetch_hooks())),
      watched_(context.observed() || prefetcher_ != nullptr),
      line_ticks_(to_ticks(1.0 * context.config.cache.line_bytes / context.config.l2.bytes_per_cycle)),
      targets_(context.config.l2.misses) {}

[[gnu::flatten]] Cycle L2Slice::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const Cycle requested = arbiter_.empty() ? l1s.requests.next() : 0;
    const Cycle next_read = stalled_ ? never : std::max(requested, std::max(data_path_.free(), resumed_));
    const Cycle next = std::min(memory.responses.next(), next_read);
    if (next >= horizon) return next;
    if (next == memory.responses.next())
      fill(next);
    else
      read(next);
  }
}

// A channel's slice sees only some lines, so it takes the set from their order within the channel.
Cache::Address L2Slice::address_of(uint32_t line) const {
  return cache_.address(line, context_.config.l2.per_channel ? context_.addresses.locate(line).in_channel : line);
}

void L2Slice::read(Cycle now) {
  while (l1s.requests.next() <= now) arbiter_.add(l1s.requests.take());
  const LineRead request = arbiter_.front();
  const Target target{request.requester, request.tag};
  const bool uncached = request.kind == LineRead::Kind::uncached;
  const Cache::Address address = address_of(request.line);
  const Cache::Lookup lookup = uncached ? Cache::Lookup{} : cache_.look_up(address, request.wavefront, now);
  uint32_t evicted = no_line;
  if (lookup.found && lookup.pending == no_mshr) {
    reply(target, now);
  } else if (lookup.found) {
    targets_[lookup.pending].push_back(target);
  } else if (cache_.mshrs().full()) {
    stalled_ = true;
    resumed_ = now;
    return;
  } else {
    const Cache::Miss miss =
        uncached ? Cache::Miss{cache_.begin_uncached_miss()} : cache_.begin_miss(address, request.wavefront, now);
    targets_[miss.mshr].push_back(target);
    send_miss(request.line, miss, now);
    evicted = miss.evicted;
  }
  arbiter_.pop();
  if (!arbiter_.empty()) cache_.tags().prefetch(address_of(arbiter_.front().line).set);
  data_path_.take(now, line_ticks_);

  const events::CacheOutcome outcome = uncached ? events::CacheOutcome::uncached : lookup.outcome();
  count_request(counters_.l2, outcome);
  if (watched_) [[unlikely]]
    publish({now, request.wavefront, request.line, outcome, evicted});
}

void L2Slice::send_miss(uint32_t line, Cache::Miss miss, Cycle now) {
  counters_.l2.evictions += miss.evicted != no_line ? 1 : 0;
  memory.requests.send(now, {line, miss.mshr, DramRequest::Kind::read}, context_.addresses.home(line));
}

void L2Slice::fill(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  cache_.fill(mshr);
  for (const Target target : targets_[mshr]) reply(target, now);
  targets_[mshr].clear();
  if (stalled_) {
    counters_.l2.stall_cycles += now - resumed_;
    resumed_ = now;
    stalled_ = false;
  }
}

void L2Slice::publish(const CacheAccess& access) {
  context_.notify_request(access.cycle, events::CacheLevel::l2, index_, access.wavefront, access.line, access.outcome);
  if (prefetcher_) prefetcher_->accessed(access);
}

PrefetchUnit::Hooks L2Slice::prefetch_hooks() {
  const auto address = [this](int64_t wanted) -> std::optional<Cache::Address> {
    const auto line = static_cast<uint32_t>(wanted);
    if (!context_.addresses.exists(wanted) || std::cmp_not_equal(context_.addresses.slice(line), index_)) return {};
    return address_of(line);
  };
  return {address,
          [this](const CacheAccess& cause, uint32_t line, Cache::Miss miss) { send_miss(line, miss, cause.cycle); }};
}

void L2Slice::close_counters(Cycle end) {
  counters_.l2.busiest_cycles = std::max(counters_.l2.busiest_cycles, data_path_.busy_cycles());
  cache_.tags().report(counters_.policy, end);
  if (prefetcher_) prefetcher_->report(counters_.policy, end);
}

std::string L2Slice::state() const {
  const size_t queued = l1s.requests.size() + arbiter_.size();
  if (queued == 0 && cache_.mshrs().in_use() == 0) return {};
  return fmt::format("{} requests queued; waits for {} lines from DRAM{}", queued, cache_.mshrs().in_use(),
                     stalled_ ? "; stalled at l2.misses" : "");
}

}  // namespace vliw5::timing
