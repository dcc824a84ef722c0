#pragma once

#include <vector>

#include "sim/timing/memory/cache.hpp"

namespace vliw5::timing {

// Each L1, and then the vertex cache if there is one.
int l1_count(const config::Config& config);
CacheSpec l1_spec(const config::Config& config, int unit);
CacheSpec l2_spec(const config::Config& config, int slice);

// The part of the memory system that may outlive a launch.
struct CacheContents {
  explicit CacheContents(const config::Config& chip);

  // Takes byte addresses. The lines stay until drop_overwritten(), as the caches are not coherent.
  void mark_overwritten(uint64_t start, uint64_t end);
  // Also drops every line from address `limit` up.
  void drop_overwritten(uint64_t limit = uint64_t{1} << 32);

  config::Config config;
  std::vector<bool> overwritten;  // By line. During a launch, only the write paths touch it.
  std::vector<Cache> l1, l2;
};

}  // namespace vliw5::timing
