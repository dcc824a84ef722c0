#include "sim/timing/memory/write_path.hpp"

#include <fmt/core.h>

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
      cache_(context.config, read_write_cache(context.config, index)),
      targets_(context.config.write.queue) {}

// Nothing but a fill happens while the queue to DRAM is full.
[[gnu::flatten]] Cycle WritePath::advance(Cycle /*now*/, Cycle horizon) {
  for (;;) {
    const bool room = in_flight_ < context_.config.write.queue;
    const Cycle next_flush = room && !combiner_.empty() ? std::max(now_, flush_at_) : never;
    const Cycle next_request = room ? std::max(now_, std::max(export_units.requests.next(), data_path_.free())) : never;
    const Cycle next = std::min(memory.responses.next(), std::min(next_flush, next_request));
    if (next >= horizon) return next;
    now_ = next;
    if (next == memory.responses.next()) {
      take_fill(next);
    } else if (next == next_request) {
      serve(next);
    } else {
      flush(combiner_.begin(), next);
    }
  }
}

void WritePath::serve(Cycle now) {
  const LineWrite request = export_units.requests.take();
  if (context_.config.cache.warm && request.kind != AccessKind::uncached_read)
    caches_.mark_overwritten(context_.addresses.address(request.line), context_.addresses.address(request.line + 1));
  const bool fast = request.kind == AccessKind::pixel_write || request.kind == AccessKind::buffer_write;
  ++(fast ? counters_.write.fast_lines : counters_.write.complete_lines);
  const Ticks lane_ticks = request.kind == AccessKind::atomic           ? atomic_ticks_
                           : request.kind == AccessKind::complete_write ? store_ticks_
                                                                        : 0;
  data_path_.take(now, std::max(line_ticks_, request.lanes * lane_ticks + request.conflicts * conflict_ticks_));
  if (fast || request.kind == AccessKind::complete_write) {
    store(request, now);
    acknowledge(request, data_path_.free());
  } else {
    modify(request, now);
  }
}

void WritePath::store(const LineWrite& request, Cycle now) {
  const config::Config& config = context_.config;
  const auto whole = static_cast<uint32_t>(config.cache.line_bytes);
  const PartLine written{request.line, request.bytes, request.lanes == 1};
  flush_at_ = now + config.write.combine_cycles;
  if (request.bytes >= whole || config.write.combiner_lines == 0) {
    write_out(written, now);
    return;
  }
  const auto part =
      std::find_if(combiner_.begin(), combiner_.end(), [&](const PartLine& p) { return p.line == request.line; });
  if (part != combiner_.end()) {
    ++counters_.write.combined;
    part->bytes += request.bytes;
    part->one_lane = false;
    if (part->bytes >= whole) flush(part, now);
    return;
  }
  if (combiner_.size() == static_cast<size_t>(config.write.combiner_lines)) flush(combiner_.begin(), now);
  combiner_.push_back(written);
}

void WritePath::modify(const LineWrite& request, Cycle now) {
  const Cache::Address address = cache_.address(request.line, request.line);
  const Cache::Lookup lookup = cache_.look_up(address, request.wavefront, now);
  const Target target{request, data_path_.free()};
  modified_ |= request.kind == AccessKind::atomic;
  context_.notify_request(now, events::CacheLevel::read_write, index_, request.wavefront, request.line,
                          lookup.outcome());
  if (lookup.found && lookup.pending == no_mshr) {
    acknowledge(request, target.served);
  } else if (lookup.found) {
    targets_[lookup.pending].push_back(target);
  } else {
    const auto [mshr, evicted] = cache_.begin_miss(address, request.wavefront, now);
    targets_[mshr].push_back(target);
    ++counters_.write.cache_misses;
    to_dram({request.line, mshr, DramRequest::Kind::read}, now);
    if (modified_ && evicted != no_line) write_back(evicted, now);
  }
}

void WritePath::take_fill(Cycle now) {
  const auto mshr = static_cast<Mshr>(memory.responses.take().tag);
  --in_flight_;
  extend_launch_to(now);
  if (mshr == no_mshr) return;  // It answers a write.
  cache_.fill(mshr);
  for (const Target& target : targets_[mshr]) acknowledge(target.request, std::max(now, target.served));
  targets_[mshr].clear();
}

void WritePath::flush(std::vector<PartLine>::iterator part, Cycle now) {
  write_out(*part, now);
  combiner_.erase(part);
}

void WritePath::write_out(const PartLine& part, Cycle now) {
  to_dram({part.line, no_mshr, part.one_lane ? DramRequest::Kind::write_burst : DramRequest::Kind::write}, now);
}

void WritePath::to_dram(const DramRequest& request, Cycle now) {
  ++in_flight_;
  memory.requests.send(now, request, context_.addresses.home(request.line));
}

void WritePath::acknowledge(const LineWrite& request, Cycle now) {
  export_units.responses.send(now, {request.tag}, request.requester);
}

void WritePath::close_counters(Cycle /*end*/) {
  counters_.write.busiest_cycles = std::max(counters_.write.busiest_cycles, data_path_.busy_cycles());
}

std::string WritePath::state() const {
  if (export_units.requests.size() == 0 && combiner_.empty() && in_flight_ == 0) return {};
  return fmt::format("{} requests queued and {} lines in the combiner; waits for {} DRAM transfers",
                     export_units.requests.size(), combiner_.size(), in_flight_);
}

}  // namespace vliw5::timing
