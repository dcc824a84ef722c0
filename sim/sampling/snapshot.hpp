#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/exec/bindings.hpp"

namespace vliw5::sampling {

// A copy of some memory as it was before a launch.
class Snapshot {
 public:
  // The copy goes into `storage`, which a caller keeps so that each launch need not touch new pages.
  Snapshot(std::vector<exec::Memory> memory, std::vector<std::byte>& storage);

  // Both write only what has changed: a buffer that a kernel might write, and never does, may be a read-only mapping.
  void restore() const;
  void restore(uint64_t device_address, uint64_t bytes) const;

 private:
  std::vector<exec::Memory> memory_;
  const std::vector<std::byte>& copies_;  // One after another.
};

size_t total_bytes(const std::vector<exec::Memory>& memory);

}  // namespace vliw5::sampling
