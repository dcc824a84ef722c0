#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tests/oracle/trial/rig.hpp"

namespace vliw5::oracle {

struct Outcome {
  std::optional<Variant> failed;  // The first that differs from the oracle.
  Verdict verdict;                // Of that one, or else of the packed code.
};

// Runs a program on random_setup(seed), timed or not by turns. It is packed; one seed in five first runs it unpacked,
// and another unoptimised. Throws Undefined.
Outcome try_program(Rig& rig, const std::string& text, uint64_t seed);

// Deletes lines while the program still fails in the same way. Returns it, with the difference in a comment.
std::string shrink(Rig& rig, const std::string& text, uint64_t seed, const Outcome& failure);

}  // namespace vliw5::oracle
