#pragma once

#include "sim/config/config.hpp"
#include "sim/exec/wavefront.hpp"

namespace vliw5::exec {

// Which threads make up each group and wavefront, in launch order.
class ThreadLayout {
 public:
  ThreadLayout(isa::Stage stage, const Geometry& geometry, const config::Config& config);

  uint64_t group_count() const { return uint64_t{groups_[0]} * groups_[1] * groups_[2]; }
  int wavefronts_per_group() const { return static_cast<int>(local_.size()); }

  // Sets the group's id, and each wavefront's positions, coverage and first registers.
  void place(Group& group) const;
  // The thread's number in the grid, x fastest.
  size_t row(const Wavefront& wavefront, int lane) const;
  std::string describe(const Wavefront& wavefront) const;

 private:
  struct Threads {
    std::array<Lanes, 3> id{};
    LaneMask present = 0;
  };

  std::array<uint32_t, 3> group_id(uint64_t index) const;
  LaneMask covered(const Threads& local, const std::array<uint32_t, 3>& id) const;
  Positions positions(const Threads& local, const std::array<uint32_t, 3>& id) const;
  void preload(Wavefront& wavefront, const Threads& local) const;

  isa::Stage stage_;
  std::array<uint32_t, 3> grid_, size_, groups_{};
  std::array<uint32_t, 3> origin_;
  uint32_t supertile_ = 0;  // In pixels; 0 walks by rows.
  std::vector<Threads> local_;
};

}  // namespace vliw5::exec
