#include "sim/timing/memory/write_path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vliw5::timing {

using exec::AccessKind;

namespace {

CacheSpec read_write_cache(const config::Config& config, int channel) {
  return {.section = "write",
          .unit = channel,
          .lines = static_cast<uint32_t>(config.write.cache_kib * 1024 / config.cache.line_bytes),
          .mshrs = static_cast<uint32_t>(config.write.queue)};
}

}  // namespace

WritePath::WritePath(Stage& stage, const RunContext& context, int index, CacheContents& caches)
    : Block(stage, "write_path", index),
      context_(context),
      caches_(caches),
      index_(index),
      line_ticks_(to_ticks(1.0 * context.config.cache.line_bytes / context.config.l2.bytes_per_cycle)),
      store_ticks_(to_ticks(context.config.write.store_cycles)),
      atomic_ticks_(to_ticks(context.config.write.atomic_cycles)),
      conflict_ticks_(to_ticks(context.config.write.conflict_cycles)),
      combine_cycles_(static_cast<Cycle>(context.config.write.combine_cycles)),
      least_direct_bytes_(context.config.write.combiner_lines > 0 ? context.config.cache.line_bytes : 0),
      warm_(context.config.cache.warm),
      room_(context.config.write.queue),
      cache_(context.config, read_write_cache(context.config, index)),
      targets_(context.config.write.queue) {}

// It only takes answers while the queue to DRAM is full.
[[gnu::flatten]] Cycle WritePath::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    while (room_ <= 0) {
      const Cycle next_answer = memory.responses.next();
      if (next_answer >= horizon) return next_answer;
      now_ = later(now_, next_answer);
      take_answer(next_answer);
    }
    const Cycle next_request = later(export_units.requests.next(), data_path_.free());
    const Cycle now = later(now_, combiner_.empty() ? next_request : sooner(next_request, flush_at_));
    if (now >= horizon) {
      take_answers(horizon);
      return sooner(now, memory.responses.next());
    }
    now_ = now;
    if (next_request <= now)
      serve(export_units.requests.take(), now);
    else
      flush(0, now);
  }
}

void WritePath::serve(const LineWrite& request, Cycle now) {
  if (has_read_) take_answers(now + 1);  // Those to writes only make room, so they can wait until that is short.
  if (warm_ && request.kind != AccessKind::uncached_read)
    caches_.mark_overwritten(context_.addresses.address(request.line), context_.addresses.address(request.line + 1));
  if (request.kind == AccessKind::pixel_write || request.kind == AccessKind::buffer_write) {
    ++counters_.write.fast_lines;
    data_path_.take(now, line_ticks_);
  } else {
    ++counters_.write.complete_lines;
    const Ticks lane_ticks = request.kind == AccessKind::atomic           ? atomic_ticks_
                             : request.kind == AccessKind::complete_write ? store_ticks_
                                                                          : 0;
    data_path_.take(now, later(line_ticks_, request.lanes * lane_ticks + request.conflicts * conflict_ticks_));
    if (request.kind != AccessKind::complete_write) return modify(request, now);
  }
  store(request, now);
  acknowledge({request.tag, request.requester, data_path_.free()}, now);
}

void WritePath::store(const LineWrite& request, Cycle now) {
  flush_at_ = now + combine_cycles_;
  const PartLine written{request.line, request.bytes, request.lanes == 1};
  if (request.bytes >= least_direct_bytes_)
    write_out(written, now);
  else
    combine(written, now);
}

[[gnu::noinline, gnu::flatten]] void WritePath::combine(PartLine written, Cycle now) {
  const config::Config& config = context_.config;
  PartLine* part =
      held_like(written.line) > 0 ? std::ranges::find(combiner_, written.line, &PartLine::line) : combiner_.end();
  if (part != combiner_.end()) {
    ++counters_.write.combined;
    part->bytes += written.bytes;
    part->one_lane = false;
    if (std::cmp_greater_equal(part->bytes, config.cache.line_bytes)) flush(part - combiner_.begin(), now);
    return;
  }
  if (std::cmp_equal(combiner_.size(), config.write.combiner_lines)) flush(0, now);
  combiner_.push(written);
  ++held_like(written.line);
}

[[gnu::noinline, gnu::flatten]] void WritePath::modify(const LineWrite& request, Cycle now) {
  const Cache::Address address = cache_.address(request.line, request.line);
  const Cache::Lookup lookup = cache_.look_up(address, request.wavefront, now);
  const Target target{request.tag, request.requester, data_path_.free()};
  has_read_ = true;
  modified_ |= request.kind == AccessKind::atomic;
  context_.notify_request(now, events::CacheLevel::read_write, index_, request.wavefront, request.line,
                          lookup.outcome());
  if (lookup.found && lookup.pending == no_mshr) {
    acknowledge(target, now);
  } else if (lookup.found) {
    targets_.push(lookup.pending, target);
  } else {
    const auto [mshr, evicted] = cache_.begin_miss(address, request.wavefront, now);
    targets_.push(mshr, target);
    ++counters_.write.cache_misses;
    to_dram({request.line, mshr, DramRequest::Kind::read}, now);
    if (modified_ && evicted != no_line) write_back(evicted, now);
  }
}

void WritePath::take_answers(Cycle before) {
  for (Cycle now = memory.responses.next(); now < before; now = memory.responses.next()) take_answer(now);
}

void WritePath::take_answer(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  ++room_;
  extend_launch_to(now);
  if (mshr != no_mshr) take_fill(mshr, now);  // Else it answers a write.
}

[[gnu::noinline, gnu::flatten]] void WritePath::take_fill(Mshr mshr, Cycle now) {
  cache_.fill(mshr);
  while (!targets_.empty(mshr)) acknowledge(targets_.take(mshr), now);
}

void WritePath::flush(size_t place, Cycle now) {
  const PartLine& part = combiner_.begin()[place];
  write_out(part, now);
  --held_like(part.line);
  combiner_.erase(place);
}

void WritePath::write_out(const PartLine& part, Cycle now) {
  to_dram({part.line, no_mshr, part.one_lane ? DramRequest::Kind::write_burst : DramRequest::Kind::write}, now);
}

void WritePath::to_dram(const DramRequest& request, Cycle now) {
  --room_;
  memory.requests.send(now, request, context_.addresses.home(request.line));
}

void WritePath::acknowledge(const Target& target, Cycle now) {
  export_units.responses.send(later(now, target.served), {target.tag}, target.requester);
}

void WritePath::close_counters(Cycle /*end*/) {
  counters_.write.busiest_cycles = std::max(counters_.write.busiest_cycles, data_path_.busy_cycles());
}

std::string WritePath::state() const {
  const int in_flight = context_.config.write.queue - room_;
  if (export_units.requests.size() == 0 && combiner_.empty() && in_flight == 0) return {};
  return fmt::format("{} requests queued and {} lines in the combiner; waits for {} DRAM transfers",
                     export_units.requests.size(), combiner_.size(), in_flight);
}

}  // namespace vliw5::timing
