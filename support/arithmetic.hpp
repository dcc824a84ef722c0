#pragma once

#include <type_traits>

namespace vliw5 {

// Both give the type of `count`.
template <class Integer>
constexpr Integer divide_up(Integer count, std::type_identity_t<Integer> unit) {
  return (count + unit - 1) / unit;
}

template <class Integer>
constexpr Integer round_up(Integer count, std::type_identity_t<Integer> unit) {
  return divide_up(count, unit) * unit;
}

// A share of nothing is 0.
constexpr double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

}  // namespace vliw5
