#pragma once

#include <xmmintrin.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "sim/arithmetic/soft_float.hpp"

// The chip's rounding and denormal rules are those of the host's vector unit, so its control word does the work.
namespace vliw5::exec {

constexpr uint32_t control_word(arithmetic::Mode mode) {
  constexpr uint32_t rounding[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
  constexpr uint32_t denormals_are_zero = 0x40;
  return _MM_MASK_MASK | rounding[static_cast<int>(mode.rounding)] | (mode.denormals_in ? 0 : denormals_are_zero) |
         (mode.denormals_out ? 0 : _MM_FLUSH_ZERO_ON);
}

// A Mode in the four bits of SET_MODE's operands.
constexpr arithmetic::Mode mode_from_bits(uint32_t bits) {
  return {static_cast<isa::Rounding>(bits & 3), (bits & 4) != 0, (bits & 8) != 0};
}
constexpr uint32_t mode_bits(arithmetic::Mode mode) {
  return static_cast<uint32_t>(mode.rounding) | (mode.denormals_in ? 4U : 0) | (mode.denormals_out ? 8U : 0);
}

// The compiler does not know that arithmetic depends on the control word. No load, nor store to `results`, crosses
// this.
inline void switch_mode(arithmetic::Mode mode, const void* results) {
  asm volatile("" : : "r"(results) : "memory");
  _mm_setcsr(control_word(mode));
  asm volatile("" : : "r"(results) : "memory");
}

// Restores the caller's control word on every way out, because NumPy shares the thread.
class FloatScope {
 public:
  explicit FloatScope(uint32_t word) : saved_(_mm_getcsr()), switched_(differ(saved_, word)) {
    if (switched_) _mm_setcsr(word);
  }
  ~FloatScope() {
    if (switched_ || differ(saved_, _mm_getcsr())) _mm_setcsr(saved_);
  }
  FloatScope(const FloatScope&) = delete;
  FloatScope& operator=(const FloatScope&) = delete;

 private:
  static bool differ(uint32_t a, uint32_t b) { return ((a ^ b) & ~uint32_t{_MM_EXCEPT_MASK}) != 0; }

  uint32_t saved_;
  bool switched_;
};

// A FloatScope of the usual mode. Even reading the word is slow, so one around many steps spares those within it that.
// `held` says whether there is one. No user's code may run inside.
class UsualFloatScope {
 public:
  explicit UsualFloatScope(bool& held) : held_(held) {
    if (!std::exchange(held, true)) outermost_.emplace(control_word({}));
  }
  ~UsualFloatScope() { held_ = !outermost_; }

 private:
  bool& held_;
  std::optional<FloatScope> outermost_;
};

}  // namespace vliw5::exec
