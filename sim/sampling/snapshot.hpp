#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/exec/bindings.hpp"

namespace vliw5::sampling {

// Room for copies. A chip keeps it, so that each launch need not touch new pages.
struct Storage {
  std::unique_ptr<std::byte[]> bytes;
  size_t size = 0;
};

// Some memory as it was before a launch. It copies a block only when told that the block may change.
class Snapshot {
 public:
  // It borrows `spare` while it lasts. A callback may launch too, and then finds none.
  Snapshot(const std::vector<exec::Memory>& memory, Storage& spare);
  Snapshot(const Snapshot&) = delete;
  ~Snapshot();

  size_t size() const { return size_; }
  // Other memory than its own is ignored.
  void keep(std::span<const std::byte> bytes);
  void keep_all();
  // It writes only what has changed: a buffer that a kernel might write, and never does, may be a read-only mapping.
  void restore();

 private:
  struct Part {
    std::span<std::byte> bytes;
    size_t first_block = 0;
  };
  enum class State : uint8_t { untouched, copied, zeros };
  struct Kept {
    size_t block;
    std::span<std::byte> bytes;
  };

  void keep_block(const Part& part, size_t place);

  std::vector<Part> parts_;  // By address, without overlap.
  std::vector<State> states_;
  std::vector<Kept> kept_;
  size_t size_ = 0;
  Storage& spare_;
  Storage storage_;
};

}  // namespace vliw5::sampling
