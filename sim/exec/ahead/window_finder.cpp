#include "sim/exec/ahead/window_finder.hpp"

#include <algorithm>

namespace vliw5::exec {

[[gnu::noinline]] std::span<const Window> WindowFinder::relative_windows(const Lanes& offsets, uint32_t bytes) {
  const uint32_t base = offsets[0] & ~3U;
  return memo_.find(std::array{&offsets}, {base}, {.detail = bytes}, [&](std::vector<Window>& windows, bool kept) {
    Lanes relative = offsets;
    for (uint32_t& offset : relative) offset -= base;
    const bool sorted = list_windows(relative, bytes, windows);
    if (kept && !sorted) sort_windows(windows);
  });
}

// Says whether they are in order.
[[gnu::flatten]] bool WindowFinder::list_windows(const Lanes& relative, uint32_t bytes, std::vector<Window>& windows) {
  int32_t least = 0, most = 0;
  uint32_t low_bits = 0;
  for (const uint32_t offset : relative) {
    least = std::min(least, static_cast<int32_t>(offset));
    most = std::max(most, static_cast<int32_t>(offset));
    low_bits |= offset % 4;
  }
  const int64_t first_window = least >> 2 >> Window::shift, last_window = most >> 2 >> Window::shift;
  const bool one_dword_each = low_bits + bytes <= 4;

  windows.clear();
  const auto keep = [&](Window window) { windows.push_back(window); };
  Joiner<decltype(keep)> joiner{keep};
  // Scattered dwords within the reach of an LDS are common, and go through a table of their windows.
  std::array<uint64_t, 128> table;
  const bool sorted = one_dword_each && last_window - first_window < std::ssize(table);
  const int32_t first_dword = least >> 2;
  const bool fits_one_mask = one_dword_each && (most >> 2) - first_dword < 1 << Window::shift;
  if (fits_one_mask) {
    uint64_t dwords = 0;
    for (const uint32_t offset : relative) dwords |= uint64_t{1} << ((static_cast<int32_t>(offset) >> 2) - first_dword);
    joiner.add(first_dword, dwords);
  } else if (sorted) {
    std::fill_n(table.begin(), last_window - first_window + 1, 0);
    for (const uint32_t offset : relative) {
      const Window window = Window::split(static_cast<int32_t>(offset) >> 2, 1)[0];
      table[window.number - first_window] |= window.dwords;
    }
    for (int64_t number = first_window; number <= last_window; ++number)
      joiner.join({number, table[number - first_window]});
  } else {
    for (const uint32_t offset : relative) {
      const int64_t first_byte = static_cast<int32_t>(offset);
      const int64_t first = first_byte >> 2, last = (first_byte + bytes - 1) >> 2;
      joiner.add(first, (uint64_t{1} << (last - first + 1)) - 1);
    }
  }
  joiner.flush();
  return sorted;
}

void WindowFinder::sort_windows(std::vector<Window>& windows) {
  std::ranges::sort(windows, {}, &Window::number);
  size_t count = 0;
  const auto keep = [&](Window window) { windows[count++] = window; };
  Joiner<decltype(keep)> joiner{keep};
  for (const Window window : windows) joiner.join(window);
  joiner.flush();
  windows.resize(count);
}

}  // namespace vliw5::exec
