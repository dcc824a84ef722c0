#include "sim/timing/memory/dram_channel.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

DramChannel::DramChannel(Stage& stage, const RunContext& context, int index)
    : Block(stage, "dram", index),
      context_(context),
      index_(index),
      scheduler_(context.config.dram.scheduler, Setup(context.config, "dram.scheduler", index)),
      banks_(context.config) {}

[[gnu::flatten]] Cycle DramChannel::advance(Cycle /*now*/, Cycle horizon) {
  while (!queue_.empty() || clients.requests.next() != never) {
    const Ticks first = queue_.empty() ? clients.requests.next() * ticks_per_cycle : 0;
    const Ticks choice = std::max(first, banks_.bus_free());
    if (choice / ticks_per_cycle >= horizon) return choice / ticks_per_cycle;
    if (banks_.refresh(choice)) {
      busy_ += std::max(banks_.bus_free(), choice) - choice;
      continue;
    }
    admit(choice);
    serve(choice);
  }
  return never;
}

void DramChannel::admit(Ticks now) {
  while (clients.requests.next() <= now / ticks_per_cycle) {
    const Cycle arrival = clients.requests.next();
    const DramRequest request = clients.requests.take();
    Direction& direction = directions_[request.write()];
    if (direction.queued == context_.config.dram.queue) {
      direction.outside.push({request, arrival});
    } else {
      enqueue({request, arrival}, arrival * ticks_per_cycle);
      ++direction.queued;
    }
  }
}

void DramChannel::enqueue(Arrived arrived, Ticks now) {
  const DramPlace place = context_.addresses.locate(arrived.request.line);
  queue_.push_back({now, place.bank, place.row, arrived.request, arrived.cycle});
}

// One request has left the queue.
void DramChannel::refill(Direction& direction, Ticks now) {
  if (direction.outside.empty()) {
    --direction.queued;
    return;
  }
  enqueue(direction.outside.take(), now);
}

size_t DramChannel::pick(Ticks now) {
  const size_t chosen =
      scheduler_.call(now / ticks_per_cycle, [&](DramScheduler& policy) { return policy.pick(queue_, banks_, now); });
  if (chosen >= queue_.size()) [[unlikely]]
    scheduler_.fail(fmt::format("picked request {}, but the queue has {}", chosen, queue_.size()));
  return chosen;
}

void DramChannel::serve(Ticks now) {
  const auto chosen = queue_.begin() + static_cast<std::ptrdiff_t>(pick(now));
  const QueuedRequest queued = *chosen;
  queue_.erase(chosen);
  refill(directions_[queued.request.write()], now);

  events::Counters::Dram& counters = counters_.dram;
  const bool row_hit = banks_.row_open(queued), write = queued.request.write();
  counters.row_hits += row_hit ? 1 : 0;
  counters.row_misses += row_hit ? 0 : 1;
  counters.turnarounds += banks_.turns_around(queued) ? 1 : 0;
  const bool one_burst = queued.request.kind == DramRequest::Kind::write_burst;
  const int bytes = one_burst ? burst_bytes(context_.config) : context_.config.cache.line_bytes;
  (write ? counters.bytes_written : counters.bytes_read) += bytes;

  banks_.serve(queued);
  const Ticks transfer = banks_.transfer_ticks(queued.request);
  // A lone request's wait for its row is latency: the channel could have served others meanwhile.
  busy_ += queue_.empty() ? transfer : banks_.bus_free() - now;
  const Cycle start = (banks_.bus_free() - transfer) / ticks_per_cycle;
  const Cycle end = divide_up(banks_.bus_free(), ticks_per_cycle);
  counters.queue_cycles += start - queued.arrival;
  clients.responses.send(end, {queued.request.tag}, queued.request.requester);
  if (context_.observed()) {
    context_.notify(&events::Observer::dram_transfer,
                    events::DramEvent{queued.arrival, start, end, index_, static_cast<int>(queued.bank),
                                      context_.addresses.address(queued.request.line), write, row_hit});
  }
}

void DramChannel::close_counters(Cycle end) {
  counters_.dram.busiest_cycles = std::max(counters_.dram.busiest_cycles, divide_up(busy_, ticks_per_cycle));
  scheduler_.report(counters_.policy, end);
}

std::string DramChannel::state() const {
  if (queue_.empty() && clients.requests.size() == 0) return {};
  return fmt::format("{} requests queued and {} on their way; the bus is free from cycle {}",
                     queue_.size() + directions_[0].outside.size() + directions_[1].outside.size(),
                     clients.requests.size(), banks_.bus_free() / ticks_per_cycle);
}

}  // namespace vliw5::timing
