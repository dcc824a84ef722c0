#include "sim/timing/policies/policies.hpp"

#include <fmt/core.h>

#include <iterator>
#include <stdexcept>

namespace vliw5::timing {

DramChoice DramScheduler::choose(std::span<const QueuedRequest> reads, std::span<const QueuedRequest> writes,
                                 const DramBanks& banks, Ticks now) {
  queue_.clear();
  std::ranges::merge(reads, writes, std::back_inserter(queue_), {}, &QueuedRequest::order, &QueuedRequest::order);
  const size_t chosen = pick(queue_, banks, now);
  if (chosen >= queue_.size())
    throw std::out_of_range(fmt::format("it picked request {}, but the queue has {}", chosen, queue_.size()));
  const bool write = queue_[chosen].request.write();
  const std::span own = write ? writes : reads;
  const auto place = std::ranges::find(own, queue_[chosen].order, &QueuedRequest::order);
  return {write, static_cast<uint32_t>(place - own.begin())};
}

}  // namespace vliw5::timing
