#pragma once

#include <string>

#include "support/errors.hpp"

namespace vliw5::fuzz {

// A refusal is no finding.
bool accepts(const auto& work) {
  try {
    work();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

inline void require(bool holds, const std::string& promise) {
  if (!holds) throw InternalError("broken: " + promise);
}

}  // namespace vliw5::fuzz
