#include "sim/timing/memory/dram_channel.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

DramChannel::DramChannel(Stage& stage, const RunContext& context, int index)
    : Block(stage, "dram", index),
      context_(context),
      queue_size_(static_cast<size_t>(context.config.dram.queue)),
      banks_(context.config),
      scheduler_(context.config.dram.scheduler, Setup(context.config, "dram.scheduler", index)),
      usual_scheduler_(dynamic_cast<FrFcfs*>(scheduler_.operator->())),
      plain_(usual_scheduler_ != nullptr && context.addresses.is_usual() && !context.observed()),
      index_(index) {}

Cycle DramChannel::advance(Cycle /*now*/, Cycle horizon) { return plain_ ? run<true>(horizon) : run<false>(horizon); }

template <bool Plain>
Cycle DramChannel::run(Cycle horizon) {
  for (;;) {
    Ticks now = banks_.bus_free();
    if (idle()) now = later(now, clients.requests.next() * ticks_per_cycle);
    const Cycle cycle = now / ticks_per_cycle;
    if (cycle >= horizon) return cycle;
    if (banks_.refresh(now)) [[unlikely]] {
      busy_ += later(banks_.bus_free(), now) - now;
      continue;
    }
    while (clients.requests.next() <= cycle) admit<Plain>();
    const DramChoice choice = choose<Plain>(now);
    serve<Plain>(directions_[choice.write], choice.index, now);
  }
}

template <bool Plain>
void DramChannel::admit() {
  const Cycle arrival = clients.requests.next();
  const DramRequest& request = clients.requests.take();
  Direction& direction = directions_[request.write()];
  if (direction.queued < queue_size_) {
    ++direction.queued;
    enqueue<Plain>(direction, request, arrival, arrival * ticks_per_cycle);
  } else {
    direction.outside.push({request, arrival});
  }
}

template <bool Plain>
void DramChannel::enqueue(Direction& direction, const DramRequest& request, Cycle arrival, Ticks now) {
  const DramPlace place = context_.addresses.locate<Plain>(request.line);
  direction.queue.push({now, place.bank, place.row, request, arrival, enqueued_++});
}

template <bool Plain>
DramChoice DramChannel::choose(Ticks now) {
  const bool writing = banks_.writing();
  if constexpr (Plain)
    return usual_scheduler_->choose_from(directions_[writing].view(), directions_[!writing].view(), banks_, now);
  const auto ask = [&](auto& policy) { return policy.choose(reads().view(), writes().view(), banks_, now); };
  const DramChoice choice = scheduler_.call(now / ticks_per_cycle, ask);
  if (const size_t size = directions_[choice.write].queued; choice.index >= size)
    scheduler_.fail(
        fmt::format("chose {} {}, but the queue has {}", choice.write ? "write" : "read", choice.index, size));
  return choice;
}

template <bool Plain>
void DramChannel::serve(Direction& direction, size_t index, Ticks now) {
  const QueuedRequest& queued = direction.queue.begin()[index];
  const bool row_hit = banks_.row_open(queued);
  const Ticks started = banks_.serve(queued), ended = banks_.bus_free();
  const Cycle start = started / ticks_per_cycle, end = divide_up(ended, ticks_per_cycle);
  ++transfers_[static_cast<size_t>(queued.request.kind)];
  queue_cycles_ += start - queued.arrival;
  clients.responses.send(end, {queued.request.tag}, queued.request.requester);
  if (!Plain && context_.observed()) publish(queued, start, end, row_hit);

  direction.queue.erase(index);
  if (direction.outside.empty()) {
    --direction.queued;
  } else {
    const Arrived& next = direction.outside.front();
    enqueue<Plain>(direction, next.request, next.cycle, now);
    direction.outside.pop();
  }
  // A lone request's wait for its row is latency: the channel could have served others meanwhile.
  busy_ += ended - (idle() ? started : now);
}

void DramChannel::publish(const QueuedRequest& queued, Cycle start, Cycle end, bool row_hit) const {
  context_.notify(&events::Observer::dram_transfer,
                  events::DramEvent{queued.arrival, start, end, index_, static_cast<int>(queued.bank),
                                    context_.addresses.address(queued.request.line), queued.request.write(), row_hit});
}

void DramChannel::close_counters(Cycle end) {
  const auto [reads, writes, bursts] = transfers_;
  const config::Config& config = context_.config;
  counters_.dram.bytes_read += reads * config.cache.line_bytes;
  counters_.dram.bytes_written += writes * config.cache.line_bytes + bursts * burst_bytes(config);
  counters_.dram.row_misses += banks_.rows_opened();
  counters_.dram.row_hits += reads + writes + bursts - banks_.rows_opened();
  counters_.dram.turnarounds += banks_.turnarounds();
  counters_.dram.queue_cycles += queue_cycles_;
  counters_.dram.busiest_cycles = std::max(counters_.dram.busiest_cycles, divide_up(busy_, ticks_per_cycle));
  scheduler_.report(counters_.policy, end);
}

std::string DramChannel::state() const {
  if (idle() && clients.requests.size() == 0) return {};
  return fmt::format("{} requests queued and {} on their way; the bus is free from cycle {}",
                     reads().held() + writes().held(), clients.requests.size(), banks_.bus_free() / ticks_per_cycle);
}

}  // namespace vliw5::timing
