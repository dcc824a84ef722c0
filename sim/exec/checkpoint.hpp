#pragma once

#include <vector>

#include "sim/exec/launch_state.hpp"

namespace vliw5::exec {

// Puts back, when it ends, what steps have changed since it began. It keeps a group or memory only when told to.
class Checkpoint {
 public:
  // A piece of memory that the launch may write, and what it held.
  struct Copy {
    Memory memory;
    std::vector<std::byte> before;
  };

  explicit Checkpoint(LaunchState& launch);
  Checkpoint(const Checkpoint&) = delete;
  ~Checkpoint();

  void keep(Group& group) { groups_.emplace_back(&group, group); }
  void keep_memory();
  const std::vector<Copy>& copies() const { return copies_; }

 private:
  LaunchState& launch_;
  std::vector<std::vector<Lanes>> shared_gprs_;
  std::vector<uint32_t> gds_;
  std::vector<std::vector<std::byte>> returned_;
  std::unique_ptr<Checker> checker_;
  decltype(Options::before_bundle) before_bundle_;
  std::vector<std::pair<Group*, Group>> groups_;
  std::vector<Copy> copies_;
  bool memory_kept_ = false;
};

// What atomics have left in each RAT's return buffer.
std::vector<std::vector<std::byte>> returned_values(LaunchState& launch);

}  // namespace vliw5::exec
