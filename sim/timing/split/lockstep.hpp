#pragma once

#include <atomic>
#include <cstdint>

namespace vliw5::timing {

// Keeps two host threads in step through windows of a few microseconds, which is too short to sleep in between. The
// leader begins each window. The partner may leave between any two, and does so if it has to wait for long.
class Lockstep {
 public:
  // The leader's side.
  bool invite() { return change(absent, invited); }  // False if the last invitation still holds.
  bool missed_partner() { return state_.load(std::memory_order_relaxed) == missed && change(missed, absent); }
  void await_answer() const { state_.wait(invited); }
  bool partner_waits() const { return state_.load(std::memory_order_relaxed) == waiting; }
  bool begin_window() { return change(waiting, working); }  // False if the partner has left.
  void await_partner() const;

  // The partner's answer to an invitation. It calls `work` in each window.
  void serve(auto work, auto is_wanted_elsewhere) {
    for (State if_none_comes = missed; !is_wanted_elsewhere(); if_none_comes = absent) {
      if (!await_window(if_none_comes)) return;
      work();
    }
    report(absent);
  }

 private:
  // A partner is `missed` if it leaves for want of a first window.
  enum State : uint32_t { absent, invited, waiting, working, missed };

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }
  void report(State state);
  bool await_window(State if_none_comes);
  bool spin_while(State state) const;

  std::atomic<State> state_ = absent;
};

}  // namespace vliw5::timing
