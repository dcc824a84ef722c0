#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/exec/executor.hpp"

namespace vliw5::exec {

struct DecodedKernel;

// A read-only look into a launch, for the debugger and the traces.
class Inspection {
 public:
  explicit Inspection(const Executor& executor) : launch_(executor.launch_.get()), context_(executor.context_.get()) {}

  const DecodedKernel& kernel() const;
  const Geometry& geometry() const;
  const Bindings& bindings() const;
  std::vector<Memory> writable_memory() const;
  // In launch order. A wavefront that has ended stays until the rest of its group has.
  std::vector<const Wavefront*> residents() const;
  // As the timing model's events number it.
  uint64_t number(const Wavefront& wavefront) const;
  const Wavefront* find(int simd, uint64_t number) const;
  // "wavefront 3 (pixels 8,0 to 15,7)".
  std::string describe(const Wavefront& wavefront) const;
  int clause_temporaries() const;
  int lanes() const;
  Memory constants(int buffer) const;
  const Image& output(int number) const;  // Without bytes, if it is not bound.
  // Of the step that ran last.
  std::span<const Access> accesses() const;

  // The rest hold only during Options::before_bundle, for its wavefront and bundle.
  uint32_t pass_of(const Wavefront& wavefront, uint32_t bundle) const;  // From the start of the step.
  // PV's channels, and PS as slot t.
  const Lanes& previous(const Wavefront& wavefront, uint32_t bundle, int slot) const;
  // Null unless the register is a clause temporary and the clause has written that channel.
  const Lanes* clause_temporary(const Wavefront& wavefront, uint32_t bundle, int gpr, int chan) const;

 private:
  const LaunchState* launch_;
  const Context* context_;
};

}  // namespace vliw5::exec
