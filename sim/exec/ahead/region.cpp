#include "sim/exec/ahead/region.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "support/arithmetic.hpp"

namespace vliw5::exec {
namespace {

bool all_zero(std::span<const std::byte> bytes) {
  return bytes[0] == std::byte{} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

}  // namespace

Region::Region(std::span<std::byte> bytes, int64_t first_window)
    : bytes_(bytes), first_window_(first_window), pages_(divide_up(bytes.size(), page_bytes)) {}

bool Region::holds(const std::byte* memory) const {
  const std::less before;
  return !before(memory, bytes_.data()) && before(memory, bytes_.data() + bytes_.size());
}

int64_t Region::first_dword(const std::byte* memory) const {
  return (first_window_ << Window::shift) + (memory - bytes_.data()) / 4;
}

int64_t Region::end_window() const { return first_window_ + static_cast<int64_t>(pages_.size() * page_windows); }

bool Region::admit(Use use) {
  uint32_t uses = uses_;
  if ((uses & bit_of(use)) == 0) uses = uses_ |= bit_of(use);
  if ((uses & reserved) == 0) return true;
  if (uses != (reserved | bit_of(use))) throw WrongGuess();
  return false;
}

void Region::reserve() {
  uint32_t uses = uses_;
  if (uses == bit_of(Use::read) || uses == bit_of(Use::add)) uses_.compare_exchange_strong(uses, uses | reserved);
}

SharedClaims& Region::claims(int64_t window) {
  Page& page = pages_[page_of(window)];
  std::call_once(page.claimed, [&] { page.claims = std::make_unique<SharedClaims[]>(page_windows); });
  return page.claims[static_cast<size_t>(window) % page_windows];
}

std::span<std::byte> Region::bytes_of(size_t page) const {
  const std::span rest = bytes_.subspan(page * page_bytes);
  return rest.first(std::min(page_bytes, rest.size()));
}

void Region::keep(int64_t first_window, int64_t last_window) {
  for (size_t number = page_of(first_window); number <= page_of(last_window); ++number) {
    Page& page = pages_[number];
    if (page.written) continue;  // Cheaper than call_once finding that out.
    std::call_once(page.kept, [&] {
      const std::span bytes = bytes_of(number);
      if (!all_zero(bytes)) page.before.assign(bytes.begin(), bytes.end());
      page.written = true;
      ++pages_kept_;
    });
  }
}

void Region::restore() {
  for (size_t number = 0; number < pages_.size(); ++number) {
    Page& page = pages_[number];
    if (!page.written) continue;
    if (page.before.empty())
      std::ranges::fill(bytes_of(number), std::byte{});
    else
      std::ranges::copy(page.before, bytes_of(number).begin());
  }
}

std::deque<Region> regions_of(std::vector<Memory> writable) {
  std::erase_if(writable, [](const Memory& memory) { return memory.bytes.empty(); });
  std::ranges::sort(writable, {}, [](const Memory& memory) { return memory.bytes.data(); });
  const std::less before;
  std::deque<Region> regions;
  for (auto next = writable.begin(); next != writable.end();) {
    std::byte* begin = next->bytes.data();
    std::byte* end = begin;
    do {
      end = std::max(end, next->bytes.data() + next->bytes.size(), before);
    } while (++next != writable.end() && before(next->bytes.data(), end));
    const int64_t first_window = regions.empty() ? 0 : regions.back().end_window();
    regions.emplace_back(std::span(begin, end), first_window);
  }
  return regions;
}

}  // namespace vliw5::exec
