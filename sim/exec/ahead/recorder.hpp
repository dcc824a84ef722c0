#pragma once

#include "sim/exec/ahead/tape.hpp"
#include "sim/exec/step.hpp"

namespace vliw5::exec {

// Writes down what its owner will want to know of each step. One serves one host thread.
class Recorder {
 public:
  virtual ~Recorder() = default;
  virtual void record(uint32_t cf_address, Unit unit, const Outcome& outcome, Tape& tape) = 0;
};

}  // namespace vliw5::exec
