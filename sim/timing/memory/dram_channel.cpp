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
      index_(index) {}

Cycle DramChannel::advance(Cycle /*now*/, Cycle horizon) {
  const bool plain = usual_scheduler_ != nullptr && context_.addresses.is_usual() && !context_.observed();
  return plain ? run<true>(horizon) : run<false>(horizon);
}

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
    while (clients.requests.next() <= cycle) admit<Plain>(clients.requests.front().write() ? writes_ : reads_);
    const DramChoice choice = choose<Plain>(now);
    serve<Plain>(choice.write ? writes_ : reads_, choice.index, now);
  }
}

template <bool Plain>
void DramChannel::admit(Direction& direction) {
  const Cycle arrival = clients.requests.next();
  const Arrived arrived{clients.requests.take(), arrival};
  if (direction.held++ < queue_size_)
    enqueue<Plain>(direction, arrived, arrival * ticks_per_cycle);
  else
    direction.outside.push(arrived);
}

template <bool Plain>
void DramChannel::enqueue(Direction& direction, Arrived arrived, Ticks now) {
  const DramPlace place = context_.addresses.locate<Plain>(arrived.request.line);
  direction.queue.push({now, place.bank, place.row, arrived.request, arrived.cycle, enqueued_++});
}

template <bool Plain>
DramChoice DramChannel::choose(Ticks now) {
  const auto ask = [&](auto& policy) { return policy.choose(reads_.queue, writes_.queue, banks_, now); };
  if constexpr (Plain) return ask(*usual_scheduler_);
  const DramChoice choice = scheduler_.call(now / ticks_per_cycle, ask);
  if (const size_t size = (choice.write ? writes_ : reads_).queue.size(); choice.index >= size)
    scheduler_.fail(
        fmt::format("chose {} {}, but the queue has {}", choice.write ? "write" : "read", choice.index, size));
  return choice;
}

template <bool Plain>
void DramChannel::serve(Direction& direction, size_t index, Ticks now) {
  const QueuedRequest& queued = direction.queue.begin()[index];
  const bool row_hit = banks_.row_open(queued);
  row_misses_ += row_hit ? 0 : 1;
  counters_.dram.turnarounds += banks_.turns_around(queued) ? 1 : 0;
  ++transfers_[static_cast<size_t>(queued.request.kind)];

  const Ticks started = banks_.serve(queued), ended = banks_.bus_free();
  const Cycle start = started / ticks_per_cycle, end = divide_up(ended, ticks_per_cycle);
  counters_.dram.queue_cycles += start - queued.arrival;
  clients.responses.send(end, {queued.request.tag}, queued.request.requester);
  if (!Plain && context_.observed()) publish(queued, start, end, row_hit);

  direction.queue.erase(index);
  if (direction.held-- > queue_size_) enqueue<Plain>(direction, direction.outside.take(), now);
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
  counters_.dram.row_misses += row_misses_;
  counters_.dram.row_hits += reads + writes + bursts - row_misses_;
  counters_.dram.busiest_cycles = std::max(counters_.dram.busiest_cycles, divide_up(busy_, ticks_per_cycle));
  scheduler_.report(counters_.policy, end);
}

std::string DramChannel::state() const {
  if (idle() && clients.requests.size() == 0) return {};
  return fmt::format("{} requests queued and {} on their way; the bus is free from cycle {}",
                     reads_.held + writes_.held, clients.requests.size(), banks_.bus_free() / ticks_per_cycle);
}

}  // namespace vliw5::timing
