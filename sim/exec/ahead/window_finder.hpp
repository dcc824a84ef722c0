#pragma once

#include <span>
#include <vector>

#include "sim/exec/ahead/claims.hpp"
#include "sim/exec/pattern_memo.hpp"

namespace vliw5::exec {

// Finds the windows that an access touches. A kernel has few patterns of access, so it keeps those.
class WindowFinder {
 public:
  // The byte offsets count from the dword `origin`, and are those of active lanes. It may visit a window twice.
  template <class Visit>
  void for_each(int64_t origin, const Lanes& offsets, uint32_t bytes, Visit visit) {
    const int64_t first = origin + offsets[0] / 4;
    Joiner<Visit> joiner{visit};
    for (const Window& window : relative_windows(offsets, bytes))
      joiner.add(first + (window.number << Window::shift), window.dwords);
    joiner.flush();
  }

 private:
  // Passes on windows, with those that follow each other and have the same number as one.
  template <class Visit>
  struct Joiner {
    Visit& visit;
    Window held;

    void add(int64_t first, uint64_t dwords) {
      const auto [low, high] = Window::split(first, dwords);
      join(low);
      join(high);
    }

    void join(Window window) {
      if (window.dwords == 0) return;
      if (window.number != held.number) flush();
      held = {window.number, held.dwords | window.dwords};
    }

    void flush() {
      if (held.dwords != 0) visit(held);
      held.dwords = 0;
    }
  };

  // They count from the first lane's dword.
  std::span<const Window> relative_windows(const Lanes& offsets, uint32_t bytes);
  static bool list_windows(const Lanes& relative, uint32_t bytes, std::vector<Window>& windows);
  static void sort_windows(std::vector<Window>& windows);

  PatternMemo<std::vector<Window>> memo_{256};
};

}  // namespace vliw5::exec
