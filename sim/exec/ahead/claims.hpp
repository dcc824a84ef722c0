#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

// Who has used which dwords of memory, and whether the order of those uses could matter.
namespace vliw5::exec {

// Thrown in place of an access whose result could depend on the order of the wavefronts.
struct Race {};

// Reads commute with reads, and additions whose result nobody sees with additions.
enum class Use : uint8_t { read, add, write };
constexpr size_t kinds_of_use = 3;

// Some of 64 neighbouring dwords.
struct Window {
  static constexpr int shift = 6;
  static constexpr size_t bytes = size_t{4} << shift;

  int64_t number = 0;
  uint64_t dwords = 0;

  // The two that hold these dwords, where bit 0 stands for the dword `first`.
  static std::array<Window, 2> split(int64_t first, uint64_t dwords) {
    const int64_t number = first >> shift;
    const auto place = static_cast<int>(first - (number << shift));
    return {{{number, dwords << place}, {number + 1, dwords >> 1 >> (63 - place)}}};
  }
};

// The dwords of a window that one party has used, by Use.
using Marks = std::array<uint64_t, kinds_of_use>;

// The dwords of a window that any party has used. With atomic `Bits`, at least one of two rivals sees the other.
template <class Bits>
class Claims {
 public:
  // `own` has the earlier uses of the same party. Says whether another has made this use too. Throws Race.
  bool add(Marks& own, Use use, uint64_t dwords) {
    const auto kind = static_cast<size_t>(use);
    dwords &= ~own[kind];
    if (dwords == 0) return false;
    own[kind] |= dwords;
    const uint64_t again = fetch_or(by_any_[kind], dwords) & dwords;
    if (again != 0) by_several_[kind] |= again;

    uint64_t rivals = 0;
#pragma GCC unroll 3
    for (size_t other = 0; other < kinds_of_use; ++other) {
      const bool commutes = other == kind && use != Use::write;
      if (!commutes) rivals |= by_several_[other] | (by_any_[other] & ~own[other]);
    }
    if ((rivals & dwords) != 0) throw Race();
    return again != 0;
  }

 private:
  static uint64_t fetch_or(uint64_t& bits, uint64_t more) { return std::exchange(bits, bits | more); }
  static uint64_t fetch_or(std::atomic<uint64_t>& bits, uint64_t more) { return bits.fetch_or(more); }

  std::array<Bits, kinds_of_use> by_any_{}, by_several_{};
};

using SharedClaims = Claims<std::atomic<uint64_t>>;

}  // namespace vliw5::exec
