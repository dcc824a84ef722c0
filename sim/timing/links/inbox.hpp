#pragma once

#include "sim/timing/block.hpp"
#include "sim/timing/fifo.hpp"

namespace vliw5::timing {

// Values in order of cycle, then of rank, then of insertion. They come nearly sorted.
template <class Value>
class TimedQueue {
 public:
  TimedQueue() { entries_.end()->turn = last_turn; }

  // Returns whether it is due before all the others.
  bool push(Turn turn, const Value& value) {
    Entry* place = entries_.extend();
    place[1].turn = last_turn;
    for (; place[-1].turn > turn; --place) *place = place[-1];
    *place = {turn, value};
    const bool is_first = place == entries_.begin();
    if (is_first) next_ = cycle_of(turn);
    return is_first;
  }
  bool push_at(Cycle cycle, const Value& value) { return push(turn_of(cycle, 0), value); }

  Cycle next() const { return next_; }                                     // The first value's cycle, or never.
  Cycle after_next() const { return cycle_of(entries_.begin()[1].turn); }  // Needs a first value.
  size_t size() const { return entries_.size(); }
  const Value& front() const { return entries_.front().value; }

  void pop() {
    entries_.front().turn = 0;
    entries_.pop();
    next_ = cycle_of(entries_.begin()->turn);
  }

  // What it gives lasts until the next push.
  const Value& take() {
    const Value& value = front();
    pop();
    return value;
  }

 private:
  static constexpr Turn last_turn = turn_of(never, 0);

  struct Entry {
    Turn turn;
    Value value;
  };

  Cycle next_ = never;  // A copy, which spares the host a look at the entries.
  // The place before the first has the earliest turn, and the one after the last the latest.
  Fifo<Entry> entries_;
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

  // Behind a message that the reader has yet to take, none can be too late.
  void deliver(Turn turn, const Message& message) {
    if (!this->push(turn, message)) return;
    const Cycle arrival = cycle_of(turn);
    if (arrival < *reader_time_) [[unlikely]]
      throw_causality_error(*stage_.blocks()[rank_], arrival, *reader_time_);
    stage_.wake(rank_, arrival);
  }

 private:
  Stage& stage_;
  const size_t rank_;
  const Cycle* reader_time_;
};

}  // namespace vliw5::timing
