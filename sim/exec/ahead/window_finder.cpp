#include "sim/exec/ahead/window_finder.hpp"

#include <algorithm>
#include <utility>

namespace vliw5::exec {

std::span<const Window> WindowFinder::relative_windows(const Lanes& offsets, uint32_t bytes) {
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

void WindowFinder::list_windows(Pattern& pattern) {
  pattern.windows.clear();
  pattern.sorted = false;
  const auto keep = [&](Window window) { pattern.windows.push_back(window); };
  Joiner<decltype(keep)> joiner{keep};
  for (const uint32_t offset : pattern.offsets) {
    const int64_t first_byte = static_cast<int32_t>(offset);
    const int64_t first = first_byte >> 2, last = (first_byte + pattern.bytes - 1) >> 2;
    joiner.add(first, (uint64_t{1} << (last - first + 1)) - 1);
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
