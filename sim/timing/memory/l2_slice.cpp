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
      plain_(!context.observed() && !prefetcher_ && context.addresses.is_usual() &&
             cache.tags().organisation() == known<true>),
      line_ticks_(to_ticks(1.0 * context.config.cache.line_bytes / context.config.l2.bytes_per_cycle)),
      arbiter_(l1_count(context.config)),
      first_targets_(context.config.l2.misses),
      later_targets_(context.config.l2.misses) {}

Cycle L2Slice::advance(Cycle /*now*/, Cycle horizon) { return plain_ ? run<true>(horizon) : run<false>(horizon); }

template <bool Plain>
Cycle L2Slice::run(Cycle horizon) {
  for (;;) {
    const Cycle next_fill = memory.responses.next();
    const Cycle next_read = arbiter_.empty() ? later(free_, l1s.requests.next()) : free_;
    if (next_fill <= next_read) {
      if (next_fill >= horizon) return next_fill;
      fill(next_fill);
    } else {
      if (next_read >= horizon) return next_read;
      arbitrate<Plain>(next_read);
    }
  }
}

template <bool Plain>
void L2Slice::arbitrate(Cycle now) {
  const bool alone = arbiter_.empty() && l1s.requests.after_next() > now;
  while (!alone && l1s.requests.next() <= now) arbiter_.add(l1s.requests.take());
  if (!read<Plain>(alone ? l1s.requests.front() : arbiter_.front(), now)) {
    free_ = never;
    stalled_since_ = now;
    return;
  }
  if (alone)
    l1s.requests.take();
  else
    arbiter_.pop();
  data_path_.take(now, line_ticks_);
  free_ = data_path_.free();
}

template <bool Plain>
Cache::Address L2Slice::address_of(uint32_t line) const {
  return cache_.address<known<Plain>>(line, context_.addresses.number_in_slice<Plain>(line));
}

// False if it must wait for a free MSHR.
template <bool Plain>
bool L2Slice::read(const LineRead& request, Cycle now) {
  using enum events::CacheOutcome;
  const Target target{request.tag, request.requester};
  const FirstTarget first{request.tag, request.requester, true};
  const uint32_t line = request.line, wavefront = request.wavefront;
  const auto served = [&](events::CacheOutcome outcome, uint32_t evicted = no_line) {
    if (!Plain) publish({now, wavefront, line, outcome, evicted});
    return true;
  };

  if (request.kind == LineRead::Kind::uncached) {
    if (cache_.mshrs().full()) return false;
    send_miss<Plain>(line, {cache_.begin_uncached_miss()}, first, now);
    ++counters_.l2.uncached;
    return served(uncached);
  }
  const Cache::Address address = address_of<Plain>(line);
  if (const Cache::Lookup lookup = cache_.look_up<known<Plain>>(address, wavefront, now); lookup.found) {
    if (lookup.pending == no_mshr) {
      ++counters_.l2.hits;
      reply(target, now);
    } else {
      ++counters_.l2.merges;
      first_targets_[lookup.pending].has_later = true;
      later_targets_.push(lookup.pending, target);
    }
    return served(lookup.outcome());
  }
  if (cache_.mshrs().full()) return false;
  const Cache::Miss begun = cache_.begin_miss<known<Plain>>(address, wavefront, now);
  send_miss<Plain>(line, begun, first, now);
  ++counters_.l2.misses;
  return served(miss, begun.evicted);
}

template <bool Plain>
void L2Slice::send_miss(uint32_t line, Cache::Miss miss, FirstTarget first, Cycle now) {
  first_targets_[miss.mshr] = first;
  counters_.l2.evictions += miss.evicted != no_line ? 1 : 0;
  memory.requests.send(now, {line, miss.mshr, DramRequest::Kind::read}, context_.addresses.home<Plain>(line));
}

void L2Slice::fill(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  cache_.fill(mshr);
  const FirstTarget first = first_targets_[mshr];
  if (first.exists) reply({first.tag, first.requester}, now);
  while (first.has_later && !later_targets_.empty(mshr)) reply(later_targets_.take(mshr), now);
  if (stalled()) {
    counters_.l2.stall_cycles += now - stalled_since_;
    free_ = now;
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
    return address_of<false>(line);
  };
  const auto send = [this](const CacheAccess& cause, uint32_t line, Cache::Miss miss) {
    send_miss<false>(line, miss, {}, cause.cycle);
  };
  return {address, send};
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
                     stalled() ? "; stalled at l2.misses" : "");
}

}  // namespace vliw5::timing
