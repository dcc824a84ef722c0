#include "sim/timing/split/lockstep.hpp"

#include <x86intrin.h>

#include <cstdint>

namespace vliw5::timing {

// False if that takes so long that the other thread must have other work, or have lost its core.
bool Lockstep::spin_while(State state) const {
  const auto changes_soon = [&] {
    for (int spins = 64; spins > 0; --spins) {
      if (state_.load(std::memory_order_acquire) != state) return true;
      _mm_pause();
    }
    return false;
  };
  if (changes_soon()) return true;
  // About 40 us. Under `vliw5 exec`, the library's clocks stand still for this thread.
  constexpr uint64_t most_spin_ticks = 100'000;
  for (const uint64_t start = __rdtsc(); __rdtsc() - start < most_spin_ticks;)
    if (changes_soon()) return true;
  return false;
}

void Lockstep::await_partner() const {
  if (!spin_while(working)) state_.wait(working);
}

void Lockstep::report(State state) {
  state_ = state;
  state_.notify_one();
}

// False if it has left.
bool Lockstep::await_window(State if_none_comes) {
  report(waiting);
  return spin_while(waiting) || !change(waiting, if_none_comes);
}

}  // namespace vliw5::timing
