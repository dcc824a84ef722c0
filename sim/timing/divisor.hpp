#pragma once

#include <cstdint>

namespace vliw5::timing {

// Divides by a count of channels or sets with one multiplication. Exact while both numbers are under 2^31.
class Divisor {
 public:
  explicit Divisor(uint32_t value) : reciprocal_((uint64_t{1} << 63) / value + 1), value_(value) {}

  uint32_t quotient(uint32_t number) const {
    return static_cast<uint32_t>(static_cast<__uint128_t>(reciprocal_) * (uint64_t{number} * 2) >> 64);
  }
  uint32_t remainder(uint32_t number) const { return number - quotient(number) * value_; }

 private:
  uint64_t reciprocal_;
  uint32_t value_;
};

}  // namespace vliw5::timing
