#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace vliw5::timing {

// A crossbar's output: requests that have to wait do so in a queue for each requester, and the requesters take turns.
//
// Each queue is a ring of nodes that is known by its last one, and so is the queue of turns. All requests share one
// pool, whose few busy nodes stay in the host's cache.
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
    Index& last = requesters_[request.requester].last;
    if (last == none) append(requesters_, last_turn_, request.requester);
    append(nodes_, last, node);
    ++waiting_;
  }

  const Request& front() const {
    const Requester& first = requesters_[requesters_[last_turn_].next];
    return nodes_[nodes_[first.last].next].request;
  }

  // A requester that has more goes behind the others.
  void pop() {
    const Index turn = requesters_[last_turn_].next;
    Index& last = requesters_[turn].last;
    const Index node = take_first(nodes_, last);
    nodes_[node].next = std::exchange(free_, node);
    if (last == none)
      take_first(requesters_, last_turn_);
    else
      last_turn_ = turn;
    --waiting_;
  }

 private:
  using Index = uint32_t;
  static constexpr Index none = ~Index{0};

  struct Node {
    Request request;
    Index next;
  };
  struct Requester {
    Index last = none;  // Of its nodes.
    Index next = none;  // To have a turn.
  };

  static void append(auto& all, Index& last, Index added) {
    all[added].next = added;
    if (last != none) std::swap(all[added].next, all[last].next);
    last = added;
  }

  static Index take_first(auto& all, Index& last) {
    const Index first = all[last].next;
    all[last].next = all[first].next;
    if (first == last) last = none;
    return first;
  }

  [[gnu::noinline]] void make_room(size_t requester) {
    if (requester >= requesters_.size()) requesters_.resize(requester + 1);
    if (free_ != none) return;
    free_ = static_cast<Index>(nodes_.size());
    nodes_.push_back({{}, none});
  }

  std::vector<Node> nodes_;
  std::vector<Requester> requesters_;
  Index free_ = none, last_turn_ = none;
  size_t waiting_ = 0;
};

}  // namespace vliw5::timing
