#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/config/config.hpp"
#include "sim/exec/excerpt.hpp"
#include "sim/exec/executor.hpp"
#include "sim/sampling/amount.hpp"
#include "sim/sampling/snapshot.hpp"

namespace vliw5::sampling {

// Thrown when a launch turns out not to suit sampling.
struct Unsuitable {
  std::string reason;
};

// The launch that is sampled.
class Subject {
 public:
  // `whole` is an executor of that launch which has not begun. All of them outlast this.
  Subject(const exec::Kernel& kernel, const exec::Executor& whole, const config::Config& config,
          const exec::RunControl& control, Storage& spare_storage);

  exec::Executor executor() const { return {kernel_, bindings_, config}; }
  // For a trial, whose progress says nothing of the launch's.
  exec::RunControl trial_control() const;
  // Of what a trial may change, which includes all that a run both reads and writes.
  Snapshot& memory() const { return *memory_; }
  // Whether what a group does may depend on which others ran before it.
  bool groups_communicate() const;

  const std::vector<Amount>& instructions() const { return instructions_; }  // One execution, by CF address.
  Amount amount(const events::Work& work) const;
  const std::array<uint32_t, 3>& group_shape() const { return bindings_.geometry.group; }
  uint64_t resident_groups() const { return groups_per_simd * config.simd.count; }

  const config::Config& config;
  const exec::RunControl& control;
  const uint64_t groups, wavefronts_per_group, groups_per_simd;

 private:
  friend class Trial;

  const exec::Kernel& kernel_;
  const exec::Bindings& bindings_;
  exec::Bindings trial_bindings_;
  std::unique_ptr<Snapshot> memory_;
  std::vector<Amount> instructions_;
};

// An executor of some of a launch's groups, whose writes are undone when it ends.
class Trial : public exec::Executor {
 public:
  Trial(const Subject& subject, exec::Excerpt& excerpt);
  Trial(const Trial&) = delete;
  ~Trial() { memory_.restore(); }

 private:
  Snapshot& memory_;
};

// `count` groups in launch order.
exec::Excerpt consecutive_groups(uint64_t first, uint64_t count);

}  // namespace vliw5::sampling
