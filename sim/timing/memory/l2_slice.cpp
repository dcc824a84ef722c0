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
    const bool has_backlog = !arbiter_.empty();
    Cycle now = has_backlog ? free_ : later(free_, l1s.requests.next());
    if (now >= horizon) {
      take_fills(horizon);
      return sooner(now, memory.responses.next());
    }
    stalled_ = !read<Plain>(has_backlog ? arbiter_.front() : l1s.requests.front(), now, horizon);
    if (stalled_) return memory.responses.next();
    pass_turn(has_backlog, now);
    data_path_.take(now, line_ticks_);
    free_ = data_path_.free();
  }
}

// The requests that have come by `now` go before the next one of the L1 that was just served.
void L2Slice::pass_turn(bool has_backlog, Cycle now) {
  if (!has_backlog && l1s.requests.after_next() > now) return l1s.requests.pop();
  while (l1s.requests.next() <= now) arbiter_.add(l1s.requests.take());
  arbiter_.pop();
}

template <bool Plain>
Cache::Address L2Slice::address_of(uint32_t line) const {
  return cache_.address<known<Plain>>(line, context_.addresses.number_in_slice<Plain>(line));
}

// A wait for an MSHR moves `now` on. False if that would pass the horizon.
template <bool Plain>
bool L2Slice::read(const LineRead& request, Cycle& now, Cycle horizon) {
  using enum events::CacheOutcome;
  const uint32_t line = request.line, wavefront = request.wavefront;
  const auto served = [&](events::CacheOutcome outcome, uint32_t evicted = no_line) {
    if (!Plain) publish({now, wavefront, line, outcome, evicted});
    return true;
  };

  if (!Plain) take_fills(now + 1);
  if (request.kind == LineRead::Kind::uncached) {
    if (!wait_for_mshr<Plain>(now, horizon)) return false;
    ++counters_.l2.uncached;
    send_miss<Plain>(line, {cache_.begin_uncached_miss()}, {request.tag, request.requester, true}, now);
    return served(uncached);
  }
  const Cache::Address address = address_of<Plain>(line);
  const Cache::Lookup lookup = cache_.look_up<known<Plain>>(address, wavefront, now, [&] { take_fills(now + 1); });
  if (lookup.found) {
    const Target target{request.tag, request.requester};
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
  if (!wait_for_mshr<Plain>(now, horizon)) return false;
  const Cache::Miss begun = cache_.begin_miss<known<Plain>>(address, wavefront, now);
  ++counters_.l2.misses;
  send_miss<Plain>(line, begun, {request.tag, request.requester, true}, now);
  return served(miss, begun.evicted);
}

template <bool Plain>
bool L2Slice::wait_for_mshr(Cycle& now, Cycle horizon) {
  if (!cache_.mshrs().full()) return true;
  const Cycle fill = memory.responses.next();
  if (fill >= horizon) return false;
  const Cycle resumed = later(now, fill);
  counters_.l2.stall_cycles += resumed - std::exchange(now, resumed);
  take_fill(fill);
  if (!Plain) take_fills(now + 1);
  return true;
}

template <bool Plain>
void L2Slice::send_miss(uint32_t line, Cache::Miss miss, FirstTarget first, Cycle now) {
  first_targets_[miss.mshr] = first;
  counters_.l2.evictions += miss.evicted != no_line ? 1 : 0;
  memory.requests.send(now, {line, miss.mshr, DramRequest::Kind::read}, context_.addresses.home<Plain>(line));
}

void L2Slice::take_fills(Cycle before) {
  for (Cycle now = memory.responses.next(); now < before; now = memory.responses.next()) take_fill(now);
}

void L2Slice::take_fill(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  cache_.fill(mshr);
  const FirstTarget first = first_targets_[mshr];
  if (first.exists) reply({first.tag, first.requester}, now);
  while (first.has_later && !later_targets_.empty(mshr)) reply(later_targets_.take(mshr), now);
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
                     stalled_ ? "; stalled at l2.misses" : "");
}

}  // namespace vliw5::timing
