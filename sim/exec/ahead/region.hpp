#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "sim/exec/ahead/claims.hpp"
#include "sim/exec/bindings.hpp"

namespace vliw5::exec {

// Thrown in place of an access to a region that has been reserved for another use.
struct WrongGuess {};

// A stretch of the host's memory that the launch may write. Any thread may use it.
class Region {
 public:
  // The windows of all regions are numbered through.
  Region(std::span<std::byte> bytes, int64_t first_window);

  bool holds(const std::byte* memory) const;
  int64_t first_dword(const std::byte* memory) const;
  int64_t end_window() const;

  // Call before each access. Says whether it must claim its dwords. Throws WrongGuess.
  bool admit(Use use);
  // If it has only been read, or only added to, it guesses that this will stay so. Such uses cannot race.
  void reserve();

  SharedClaims& claims(int64_t window);
  // Call before a write to these windows, so that restore() can undo it.
  void keep(int64_t first_window, int64_t last_window);
  void restore();
  size_t bytes_kept() const { return pages_kept_ * page_bytes; }

 private:
  static constexpr uint32_t bit_of(Use use) { return 1U << static_cast<int>(use); }
  static constexpr uint32_t reserved = 1U << kinds_of_use;

  static constexpr size_t page_windows = 256, page_bytes = page_windows * Window::bytes;
  struct Page {
    std::once_flag claimed, kept;
    std::unique_ptr<SharedClaims[]> claims;
    std::atomic<bool> written = false;
    std::vector<std::byte> before;  // Empty if it held zeros, as most outputs do.
  };

  size_t page_of(int64_t window) const { return static_cast<size_t>(window - first_window_) / page_windows; }
  std::span<std::byte> bytes_of(size_t page) const;

  const std::span<std::byte> bytes_;
  const int64_t first_window_;
  std::atomic<uint32_t> uses_ = 0;  // A bit for each so far, and `reserved`.
  std::vector<Page> pages_;
  alignas(64) std::atomic<size_t> pages_kept_ = 0;
};

// Arrays that overlap make one region.
std::deque<Region> regions_of(std::vector<Memory> writable);

}  // namespace vliw5::exec
