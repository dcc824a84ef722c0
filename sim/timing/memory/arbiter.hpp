#pragma once

#include <cstdint>

#include "sim/timing/fifo.hpp"
#include "sim/timing/memory/queue_pool.hpp"

namespace vliw5::timing {

// A crossbar's output: requests that have to wait do so in a queue for each requester, and the requesters take turns.
template <class Request>
class RoundRobinArbiter {
 public:
  explicit RoundRobinArbiter(size_t requesters) : queues_(requesters) {}

  bool empty() const { return turns_.empty(); }
  size_t size() const { return queues_.size(); }
  const Request& front() const { return queues_.front(turns_.front()); }

  void add(const Request& request) {
    turns_.push_if(queues_.empty(request.requester), request.requester);
    queues_.push(request.requester, request);
  }

  // A requester that has more goes behind the others.
  void pop() {
    const uint16_t requester = turns_.take();
    queues_.take(requester);
    turns_.push_if(!queues_.empty(requester), requester);
  }

 private:
  Fifo<uint16_t> turns_;
  QueuePool<Request> queues_;
};

}  // namespace vliw5::timing
