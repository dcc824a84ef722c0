#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace vliw5::timing {

// Many short queues, as linked lists in one array, which takes less of the host's cache than an array for each.
template <class Value>
class QueuePool {
 public:
  explicit QueuePool(size_t queues) : ends_(queues), nodes_(queues) {
    for (Index queue = 0; queue < queues; ++queue) ends_[queue] = {queue, queue};
  }

  bool empty(size_t queue) const { return ends_[queue].first == ends_[queue].spare; }
  const Value& front(size_t queue) const { return nodes_[ends_[queue].first].value; }

  // Of all queues together. It walks the lists.
  size_t size() const {
    size_t count = 0;
    for (const auto [first, spare] : ends_)
      for (Index node = first; node != spare; node = nodes_[node].next) ++count;
    return count;
  }

  void push(size_t queue, const Value& value) {
    if (free_ == none) [[unlikely]]
      add_node();
    const Index spare = std::exchange(free_, nodes_[free_].next);
    nodes_[std::exchange(ends_[queue].spare, spare)] = {value, spare};
  }

  Value take(size_t queue) {
    const Index first = ends_[queue].first;
    Node& node = nodes_[first];
    ends_[queue].first = std::exchange(node.next, std::exchange(free_, first));
    return node.value;
  }

 private:
  using Index = uint32_t;
  static constexpr Index none = ~Index{0};

  // Each list ends in a spare node, so that an empty one is no special case.
  struct Ends {
    Index first, spare;
  };
  struct Node {
    Value value;
    Index next;
  };

  [[gnu::noinline, gnu::cold]] void add_node() {
    free_ = static_cast<Index>(nodes_.size());
    nodes_.push_back({{}, none});
  }

  std::vector<Ends> ends_;
  std::vector<Node> nodes_;
  Index free_ = none;
};

}  // namespace vliw5::timing
