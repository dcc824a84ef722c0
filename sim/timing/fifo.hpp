#pragma once

#include <algorithm>
#include <memory>
#include <utility>

namespace vliw5::timing {

// A queue whose values lie side by side. It stops allocating once it has been at its longest.
//
// There is always a place before the first value and one after the last, which spares its users some checks.
template <class Value>
class Fifo {
 public:
  Fifo() = default;
  Fifo(const Fifo&) = delete;
  Fifo& operator=(const Fifo&) = delete;

  bool empty() const { return begin_ == end_; }
  size_t size() const { return static_cast<size_t>(end_ - begin_); }
  Value* begin() const { return begin_; }
  Value* end() const { return end_; }
  Value& front() const { return *begin_; }

  // Adds a place, for the caller to fill.
  Value* extend() {
    keep_room();
    return end_++;
  }

  void push(const Value& value) { *extend() = value; }

  // For a condition that the host cannot predict.
  void push_if(bool wanted, const Value& value) {
    keep_room();
    *end_ = value;
    end_ += wanted ? 1 : 0;
  }

  void pop() { ++begin_; }
  Value take() { return *begin_++; }

  // Quickest near the front.
  void erase(size_t place) {
    for (Value* hole = begin_ + place; hole != begin_; --hole) *hole = hole[-1];
    pop();
  }

 private:
  static constexpr size_t least_room = 30;

  void keep_room() {
    if (end_ == last_) [[unlikely]]
      make_room();
  }

  [[gnu::noinline]] void make_room() {
    const size_t count = size();
    std::unique_ptr<Value[]> old;
    if (std::cmp_less(last_ - &places_[1], 2 * count + least_room)) {
      const size_t room = 3 * count + least_room;
      old = std::exchange(places_, std::make_unique<Value[]>(room + 2));
      last_ = &places_[room + 1];
    }
    end_ = std::copy(begin_, end_, &places_[1]);
    begin_ = &places_[1];
  }

  std::unique_ptr<Value[]> places_ = std::make_unique<Value[]>(2);  // The first keeps its initial value.
  Value *begin_ = &places_[1], *end_ = begin_, *last_ = begin_;
};

}  // namespace vliw5::timing
