#pragma once

#include <algorithm>
#include <vector>

#include "sim/timing/block.hpp"

namespace vliw5::timing {

// Messages in order of arrival, then of source, then of posting. They come nearly sorted.
template <class Message>
class Inbox {
 public:
  Inbox() = default;
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;

  void read_by(Block& reader) { reader_ = &reader; }

  void post(Cycle arrival, int source, const Message& message) {
    if (end_ == last_) [[unlikely]]
      make_room();
    const Turn turn = turn_of(arrival, static_cast<size_t>(source));
    Letter* place = end_++;
    end_->turn = turn_of(never, 0);
    for (; place[-1].turn > turn; --place) *place = place[-1];
    *place = {turn, message};
    if (arrival >= next_) return;
    next_ = arrival;
    if (reader_ != nullptr) reader_->wake_at(arrival);
  }

  Cycle next() const { return next_; }  // The first message's arrival, or never.
  size_t size() const { return static_cast<size_t>(end_ - head_); }
  const Message& front() const { return head_->message; }

  Message take() {
    Letter& taken = *head_++;
    taken.turn = 0;
    next_ = cycle_of(head_->turn);
    return taken.message;
  }

 private:
  struct Letter {
    Turn turn;
    Message message;
  };

  [[gnu::noinline]] void make_room() {
    const size_t count = size(), wanted = 2 * count + 16;
    const auto first = count == 0 ? 0 : head_ - letters_.data();
    if (letters_.size() < wanted) letters_.resize(2 * wanted);
    head_ = letters_.data() + 1;
    if (first > 1) std::copy_n(letters_.begin() + first, count, head_);
    end_ = head_ + count;
    last_ = &letters_.back();
    head_[-1].turn = 0;
  }

  // The letter before the first has the earliest turn and the one after the last the latest, which spares the checks.
  Letter *head_ = nullptr, *end_ = nullptr, *last_ = nullptr;
  Cycle next_ = never;
  Block* reader_ = nullptr;
  std::vector<Letter> letters_;
};

}  // namespace vliw5::timing
