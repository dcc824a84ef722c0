#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace vliw5::timing {

// A crossbar's output: requests that have to wait do so in a queue for each requester, and the requesters take turns.
//
// The queues are linked lists in one pool, which takes less of the host's cache than an array for each.
template <class Request>
class RoundRobinArbiter {
 public:
  bool empty() const { return waiting_ == 0; }
  size_t size() const { return waiting_; }

  void add(const Request& request) {
    if (free_ == none || request.requester >= requesters_.size()) [[unlikely]]
      make_room(request.requester);
    const Index node = std::exchange(free_, nodes_[free_].next);
    nodes_[node].request = request;
    List& queue = requesters_[request.requester].queue;
    if (queue.first == none) turns_.append(requesters_, request.requester);
    queue.append(nodes_, node);
    ++waiting_;
  }

  const Request& front() const { return nodes_[requesters_[turns_.first].queue.first].request; }

  // A requester that has more goes behind the others.
  void pop() {
    const Index turn = turns_.take_first(requesters_);
    List& queue = requesters_[turn].queue;
    const Index node = queue.take_first(nodes_);
    nodes_[node].next = std::exchange(free_, node);
    --waiting_;
    if (queue.first == none) return;
    turns_.append(requesters_, turn);
    __builtin_prefetch(&nodes_[queue.first].request);
    __builtin_prefetch(&nodes_[queue.first].next);
  }

 private:
  using Index = uint32_t;
  static constexpr Index none = ~Index{0};

  // Of places in an array whose elements have a `next`.
  struct List {
    Index first = none, last = none;

    void append(auto& all, Index added) {
      all[added].next = none;
      (first == none ? first : all[last].next) = added;
      last = added;
    }
    Index take_first(const auto& all) { return std::exchange(first, all[first].next); }
  };
  struct Node {
    Request request;
    Index next;
  };
  struct Requester {
    List queue;
    Index next = none;  // To have a turn.
  };

  [[gnu::noinline]] void make_room(size_t requester) {
    if (requester >= requesters_.size()) requesters_.resize(requester + 1);
    if (free_ != none) return;
    free_ = static_cast<Index>(nodes_.size());
    nodes_.push_back({{}, none});
  }

  std::vector<Node> nodes_;
  std::vector<Requester> requesters_;
  List turns_;
  Index free_ = none;
  size_t waiting_ = 0;
};

}  // namespace vliw5::timing
