#pragma once

#include "sim/timing/fabric.hpp"

namespace vliw5::timing {

// Evergreen's global data share: serves all SIMDs' clauses in order of arrival.
class Gds : public Block {
 public:
  explicit Gds(Fabric& fabric) : Block(fabric.stages.gds, "gds"), fabric_(fabric) { fabric.gds.read_by(*this); }
  std::string state() const override;

 private:
  Cycle advance(Cycle now, Cycle horizon) override;

  Fabric& fabric_;
  Cycle free_ = 0;
};

}  // namespace vliw5::timing
