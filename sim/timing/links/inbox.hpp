#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/timing/block.hpp"

namespace vliw5::timing {

// Values in order of cycle, then of rank, then of insertion. They come nearly sorted.
template <class Value>
class TimedQueue {
 public:
  TimedQueue() = default;
  TimedQueue(const TimedQueue&) = delete;
  TimedQueue& operator=(const TimedQueue&) = delete;

  // Returns whether it is due before all the others.
  bool push(Cycle cycle, int rank, const Value& value) {
    // A queue that is often empty stays in one line of the host's cache.
    const bool rewinds = head_ == end_;
    head_ = rewinds ? entries_.get() + 1 : head_;
    end_ = rewinds ? head_ : end_;
    if (end_ == last_) [[unlikely]]
      make_room();
    const Turn turn = turn_of(cycle, static_cast<size_t>(rank));
    Entry* place = end_++;
    end_->turn = turn_of(never, 0);
    for (; place[-1].turn > turn; --place) *place = place[-1];
    *place = {turn, value};
    if (cycle >= next_) return false;
    next_ = cycle;
    return true;
  }

  Cycle next() const { return next_; }  // The first value's cycle, or never.
  size_t size() const { return static_cast<size_t>(end_ - head_); }
  const Value& front() const { return head_->value; }

  Value take() {
    Entry& taken = *head_++;
    taken.turn = 0;
    next_ = cycle_of(head_->turn);
    return taken.value;
  }

 private:
  struct Entry {
    Turn turn;
    Value value;
  };

  [[gnu::noinline]] void make_room() {
    const size_t count = size(), wanted = 2 * count + 4;
    std::unique_ptr<Entry[]> old;
    if (std::cmp_less(last_ - entries_.get(), wanted)) {
      old = std::exchange(entries_, std::make_unique<Entry[]>(wanted + count + 1));
      last_ = &entries_[wanted + count];
    }
    end_ = std::copy(head_, end_, &entries_[1]);
    head_ = &entries_[1];
  }

  // The entry before the first has the earliest turn and the one after the last the latest, which spares the checks.
  std::unique_ptr<Entry[]> entries_ = std::make_unique<Entry[]>(2);
  Entry *head_ = &entries_[1], *end_ = head_, *last_ = head_;
  Cycle next_ = never;
};

// A block's input port: the messages on their way to it, by cycle of arrival and then by sender.
template <class Message>
class Inbox : public TimedQueue<Message> {
 public:
  explicit Inbox(Block& reader) : stage_(reader.stage()), rank_(reader.rank()), reader_time_(&stage_.horizon()) {}

  Stage& stage() const { return stage_; }

  void connect(const Stage& sender, Cycle latency) {
    stage_.add_input(sender, latency);
    if (&sender == &stage_) reader_time_ = &stage_.now();
  }

  void deliver(Cycle arrival, int sender, const Message& message) {
    if (arrival < *reader_time_) [[unlikely]]
      throw_causality_error(*stage_.blocks()[rank_], arrival, *reader_time_);
    if (this->push(arrival, sender, message)) stage_.wake(rank_, arrival);
  }

 private:
  Stage& stage_;
  const size_t rank_;
  const Cycle* reader_time_;
};

}  // namespace vliw5::timing
