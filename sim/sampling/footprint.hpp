#pragma once

#include "sim/sampling/subject.hpp"

namespace vliw5::sampling {

// How a launch's addresses are spread. Two launches may run the same instructions, and differ widely in this.
struct Footprint {
  double lines = 1, pages = 1;  // That an access touches, on average.
  double bank_cycles = 1;       // Of a bundle that uses the LDS.
  double passes = 0;            // That it was found from.

  bool is_like(const Footprint& other) const;
};

// From the first steps of two groups, whose writes it undoes. Throws ProgramFault.
Footprint footprint_of(const Subject& subject);

}  // namespace vliw5::sampling
