#include "sim/exec/ahead/window_finder.hpp"

#include <algorithm>
#include <utility>

namespace vliw5::exec {

[[gnu::noinline]] std::span<const Window> WindowFinder::relative_windows(const Lanes& offsets, uint32_t bytes) {
  const uint32_t base = offsets[0] & ~3U;
  std::unique_ptr<Pattern>& place = patterns_[place_of_pattern(offsets, base, bytes, patterns_.size())];
  if (!place) place = std::make_unique<Pattern>();
  Pattern& pattern = *place;

  const bool same_offsets = tools_.same_pattern(pattern.offsets, offsets, base);
  const bool same_bytes = std::exchange(pattern.bytes, bytes) == bytes;
  if (!same_offsets || !same_bytes)
    list_windows(pattern);
  else if (!pattern.sorted)
    sort_windows(pattern);  // Only now, since a random pattern never comes again.
  return pattern.windows;
}

[[gnu::flatten]] void WindowFinder::list_windows(Pattern& pattern) {
  int32_t least = 0, most = 0;
  uint32_t low_bits = 0;
  for (const uint32_t offset : pattern.offsets) {
    least = std::min(least, static_cast<int32_t>(offset));
    most = std::max(most, static_cast<int32_t>(offset));
    low_bits |= offset % 4;
  }
  const int64_t first_window = least >> 2 >> Window::shift, last_window = most >> 2 >> Window::shift;
  const bool one_dword_each = low_bits + pattern.bytes <= 4;

  pattern.windows.clear();
  const auto keep = [&](Window window) { pattern.windows.push_back(window); };
  Joiner<decltype(keep)> joiner{keep};
  // Scattered dwords within the reach of an LDS are common, and go through a table of their windows.
  std::array<uint64_t, 128> table;
  pattern.sorted = one_dword_each && last_window - first_window < std::ssize(table);
  if (pattern.sorted) {
    std::fill_n(table.begin(), last_window - first_window + 1, 0);
    for (const uint32_t offset : pattern.offsets) {
      const Window window = Window::split(static_cast<int32_t>(offset) >> 2, 1)[0];
      table[window.number - first_window] |= window.dwords;
    }
    for (int64_t number = first_window; number <= last_window; ++number)
      joiner.join({number, table[number - first_window]});
  } else {
    for (const uint32_t offset : pattern.offsets) {
      const int64_t first_byte = static_cast<int32_t>(offset);
      const int64_t first = first_byte >> 2, last = (first_byte + pattern.bytes - 1) >> 2;
      joiner.add(first, (uint64_t{1} << (last - first + 1)) - 1);
    }
  }
  joiner.flush();
}

void WindowFinder::sort_windows(Pattern& pattern) {
  std::vector<Window>& windows = pattern.windows;
  std::ranges::sort(windows, {}, &Window::number);
  size_t count = 0;
  const auto keep = [&](Window window) { windows[count++] = window; };
  Joiner<decltype(keep)> joiner{keep};
  for (const Window window : windows) joiner.join(window);
  joiner.flush();
  windows.resize(count);
  pattern.sorted = true;
}

}  // namespace vliw5::exec
