#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace vliw5::exec {

inline void add_among_threads(uint32_t& word, uint32_t addend) {
  std::atomic_ref(word).fetch_add(addend, std::memory_order_relaxed);
}

// What one host thread has yet to add to words that nothing reads. If each add went to memory at once, threads that
// count in the same bins would spend their time taking cache lines from each other.
class PendingSums {
 public:
  // Says whether the word had no sum yet. It then takes the place of another, whose sum goes to memory.
  bool add(uint32_t& word, uint32_t addend) {
    if (sums_.empty()) [[unlikely]]
      sums_.resize(size_t{1} << place_bits);
    Sum& sum = sums_[reinterpret_cast<uintptr_t>(&word) / 4 * 0x9E3779B97F4A7C15 >> (64 - place_bits)];
    if (sum.word == &word) {
      sum.value += addend;
      return false;
    }
    settle(sum);
    sum = {&word, addend};
    return true;
  }

  void flush() {
    for (const Sum& sum : sums_) settle(sum);
    sums_.clear();
  }

 private:
  static constexpr int place_bits = 12;
  struct Sum {
    uint32_t* word = nullptr;
    uint32_t value = 0;
  };

  static void settle(const Sum& sum) {
    if (sum.word != nullptr) add_among_threads(*sum.word, sum.value);
  }

  std::vector<Sum> sums_;
};

}  // namespace vliw5::exec
