#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "sim/exec/ahead/claims.hpp"
#include "sim/exec/bindings.hpp"

namespace vliw5::exec {

// Thrown in place of a write to a region that has been taken for an input.
struct WriteToInput {};

// A stretch of the host's memory that the launch may write. Any thread may use it.
class Region {
 public:
  // The windows of all regions are numbered through.
  Region(std::span<std::byte> bytes, int64_t first_window);

  bool holds(const std::byte* memory) const;
  int64_t first_dword(const std::byte* memory) const;
  int64_t end_window() const;

  // Reads of an input need no claims. Whichever of the next two comes first decides what the region is.
  void take_for_input();
  void begin_writes();  // Throws WriteToInput.
  bool is_input() const { return role_.load(std::memory_order_relaxed) == Role::input; }

  SharedClaims& claims(int64_t window);
  // Call before a write to these windows, so that restore() can undo it.
  void keep(int64_t first_window, int64_t last_window);
  void restore();
  size_t bytes_kept() const { return pages_kept_ * page_bytes; }

 private:
  enum class Role : uint8_t { unknown, input, output };

  static constexpr size_t page_windows = 256, page_bytes = page_windows * Window::bytes;
  struct Page {
    std::once_flag claimed, kept;
    std::unique_ptr<SharedClaims[]> claims;
    bool written = false;
    std::vector<std::byte> before;  // Empty if it held zeros, as most outputs do.
  };

  size_t page_of(int64_t window) const { return static_cast<size_t>(window - first_window_) / page_windows; }
  std::span<std::byte> bytes_of(size_t page) const;

  const std::span<std::byte> bytes_;
  const int64_t first_window_;
  std::atomic<Role> role_ = Role::unknown;
  std::vector<Page> pages_;
  alignas(64) std::atomic<size_t> pages_kept_ = 0;
};

// Arrays that overlap make one region.
std::deque<Region> regions_of(std::vector<Memory> writable);

}  // namespace vliw5::exec
