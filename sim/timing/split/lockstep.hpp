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
  void await_answer() const { state_.wait(invited); }
  bool partner_waits() const { return state_.load(std::memory_order_relaxed) == waiting; }
  bool begin_window() { return change(waiting, working); }  // False if the partner has left.
  void await_partner() const;

  // The partner's answer to an invitation. It calls `work` in each window.
  void serve(auto work, auto is_wanted_elsewhere) {
    while (!is_wanted_elsewhere()) {
      if (!await_window()) return;
      work();
    }
    report(absent);
  }

 private:
  enum State : uint32_t { absent, invited, waiting, working };

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }
  void report(State state);
  bool await_window();
  bool spin_while(State state) const;

  std::atomic<State> state_ = absent;
};

}  // namespace vliw5::timing
