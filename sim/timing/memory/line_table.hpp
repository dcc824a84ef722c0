#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace vliw5::timing {

// A hash table over an array of line numbers, so that the host's search costs the same at any associativity.
class LineTable {
 public:
  static constexpr uint32_t absent = ~uint32_t{0};

  // `lines` has `size` places, and stays where it is.
  LineTable(const uint32_t* lines, uint32_t size)
      : lines_(lines),
        first_bucket_(size + 1),
        bucket_mask_(std::bit_ceil(4 * size) - 1),
        links_(size_t{first_bucket_} + bucket_mask_ + 1),
        back_links_(std::make_unique_for_overwrite<uint32_t[]>(first_bucket_)) {}

  // Of two places with one line, the one that was added later.
  uint32_t find(uint32_t line) const {
    uint32_t node = links_[bucket(line)];
    while (node != end && lines_[node - 1] != line) node = links_[node];
    return node - 1;
  }

  void add(uint32_t place, uint32_t line) {
    const uint32_t head = bucket(line), node = place + 1;
    join(node, links_[head]);
    join(head, node);
  }

  void remove(uint32_t place) { join(back_links_[place + 1], links_[place + 1]); }

 private:
  // The nodes of the chains are `end`, then one for each place, then the buckets.
  static constexpr uint32_t end = 0;

  // Neighbouring lines get neighbouring buckets, which share the host's cache lines and do not collide.
  uint32_t bucket(uint32_t line) const {
    return first_bucket_ + ((line + ((line >> 6) * 0x9E3779B1U >> 16)) & bucket_mask_);
  }

  void join(uint32_t node, uint32_t next) {
    links_[node] = next;
    back_links_[next] = node;
  }

  const uint32_t* lines_;
  uint32_t first_bucket_, bucket_mask_;
  std::vector<uint32_t> links_;
  std::unique_ptr<uint32_t[]> back_links_;
};

}  // namespace vliw5::timing
