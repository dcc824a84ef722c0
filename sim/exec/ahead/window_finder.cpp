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
  const auto keep = [&](Window window) { pattern.windows.push_back(window); };
  const auto for_each_lane = [&](auto add) {
    for (const uint32_t offset : pattern.offsets) {
      const int64_t first_byte = static_cast<int32_t>(offset);
      const int64_t first = first_byte >> 2, last = (first_byte + pattern.bytes - 1) >> 2;
      add(first, (uint64_t{1} << (last - first + 1)) - 1);
    }
  };

  // Lanes that lie close together, in whatever order, go through a table of their windows.
  constexpr int reach = 16;
  const auto is_far = [](uint32_t offset) { return offset + reach * Window::bytes >= 2 * reach * Window::bytes; };
  pattern.sorted = std::ranges::count_if(pattern.offsets, is_far) == 0;
  if (pattern.sorted) {
    std::array<uint64_t, 2 * reach + 1> table{};
    for_each_lane([&](int64_t first, uint64_t dwords) {
      for (const Window part : Window::split(first, dwords)) table[part.number + reach] |= part.dwords;
    });
    for (int number = -reach; number <= reach; ++number)
      if (table[number + reach] != 0) keep({number, table[number + reach]});
  } else {
    Joiner<decltype(keep)> joiner{keep};
    for_each_lane([&](int64_t first, uint64_t dwords) { joiner.add(first, dwords); });
    joiner.flush();
  }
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
