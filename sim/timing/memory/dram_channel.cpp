#include "sim/timing/memory/dram_channel.hpp"

#include <fmt/core.h>

namespace vliw5::timing {

DramChannel::DramChannel(Fabric& fabric, int index)
    : Block(fabric.stages.dram, "dram", index),
      fabric_(fabric),
      index_(index),
      arrivals_(fabric.dram[index]),
      scheduler_(make_policy<DramScheduler>(fabric.config.dram.scheduler, fabric.config)),
      banks_(fabric.config) {
  arrivals_.read_by(*this);
}

[[gnu::flatten]] Cycle DramChannel::advance(Cycle /*now*/, Cycle horizon) {
  while (!queue_.empty() || arrivals_.next() != never) {
    const Ticks first = queue_.empty() ? arrivals_.next() * ticks_per_cycle : 0;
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
  const auto depth = static_cast<size_t>(fabric_.config.dram.queue);
  while (queue_.size() < depth && arrivals_.next() <= now / ticks_per_cycle) {
    const Cycle arrival = arrivals_.next();
    const DramRequest request = arrivals_.take();
    queue_.push_back({std::max(arrival * ticks_per_cycle, last_choice_), fabric_.map.bank(request.line),
                      fabric_.map.row(request.line), request, arrival});
  }
  last_choice_ = now;
}

void DramChannel::serve(Ticks now) {
  const auto chosen = queue_.begin() + static_cast<std::ptrdiff_t>(scheduler_->pick(queue_, banks_, now));
  const QueuedRequest queued = *chosen;
  queue_.erase(chosen);

  events::Counters::Dram& counters = fabric_.counters.dram;
  const bool row_hit = banks_.row_open(queued), write = queued.request.write();
  ++(row_hit ? counters.row_hits : counters.row_misses);
  counters.turnarounds += banks_.turns_around(queued) ? 1 : 0;
  (write ? counters.bytes_written : counters.bytes_read) += fabric_.config.cache.line_bytes;

  banks_.serve(queued);
  // A lone request's wait for its row is latency: the channel could have served others meanwhile.
  busy_ += queue_.empty() ? banks_.transfer_ticks() : banks_.bus_free() - now;
  const Cycle start = (banks_.bus_free() - banks_.transfer_ticks()) / ticks_per_cycle;
  const Cycle end = divide_up(banks_.bus_free(), ticks_per_cycle);
  counters.queue_cycles += start - queued.arrival;
  fabric_.answer(queued.request, index_, end);
  if (fabric_.observed()) {
    fabric_.notify(&events::Observer::dram_transfer,
                   events::DramEvent{queued.arrival, start, end, index_, static_cast<int>(queued.bank),
                                     fabric_.map.address(queued.request.line), write, row_hit});
  }
}

std::string DramChannel::state() const {
  if (queue_.empty() && arrivals_.size() == 0) return {};
  return fmt::format("{} requests queued and {} on their way; the bus is free from cycle {}", queue_.size(),
                     arrivals_.size(), banks_.bus_free() / ticks_per_cycle);
}

}  // namespace vliw5::timing
