#include "sim/timing/memory/cache_contents.hpp"

#include <algorithm>

namespace vliw5::timing {
namespace {

// Each cache draws its own random numbers, by its `place` among all of them.
template <class Section>
CacheSpec spec_of(const config::Config& config, std::string_view name, const Section& section, int unit, int bytes,
                  int place) {
  return {.section = name,
          .unit = unit,
          .lines = static_cast<uint32_t>(bytes / config.cache.line_bytes),
          .ways = static_cast<uint32_t>(section.ways),
          .mshrs = static_cast<uint32_t>(section.misses),
          .replacement = section.replacement,
          .index = section.index,
          .seed = (static_cast<uint64_t>(config.cache.seed) << 32) + place};
}

}  // namespace

int l1_count(const config::Config& config) { return config.texture_units() + (config.vertex.kib > 0 ? 1 : 0); }

CacheSpec l1_spec(const config::Config& config, int unit) {
  config::Config::L1 l1 = config.l1;
  if (unit == config.texture_units()) {
    // The vertex cache serves the whole chip, so its misses in flight grow with its address rate.
    constexpr int most_misses = 4096;
    l1.kib = config.vertex.kib;
    l1.misses =
        std::clamp(l1.misses * config.vertex.addresses_per_cycle / config.texture.addresses_per_cycle, 1, most_misses);
  }
  return spec_of(config, "l1", l1, unit, l1.kib * 1024, unit);
}

CacheSpec l2_spec(const config::Config& config, int slice) {
  return spec_of(config, "l2", config.l2, slice, config.l2.kib * 1024 / config.l2_slices(), l1_count(config) + slice);
}

CacheContents::CacheContents(const config::Config& chip) : config(chip) {
  l1.reserve(l1_count(config));
  l2.reserve(config.l2_slices());
  for (int unit = 0; unit < l1_count(config); ++unit) l1.emplace_back(config, l1_spec(config, unit));
  for (int slice = 0; slice < config.l2_slices(); ++slice) l2.emplace_back(config, l2_spec(config, slice));
}

void CacheContents::mark_overwritten(uint64_t start, uint64_t end) {
  const auto line_bytes = static_cast<uint64_t>(config.cache.line_bytes);
  const uint64_t end_line = divide_up(end, line_bytes);
  if (overwritten.size() < end_line) overwritten.resize(end_line);
  for (uint64_t line = start / line_bytes; line < end_line; ++line) overwritten[line] = true;
}

void CacheContents::drop_overwritten(uint64_t limit) {
  const auto stale = [&](uint32_t line) {
    return uint64_t{line} * config.cache.line_bytes >= limit || (line < overwritten.size() && overwritten[line]);
  };
  for (Cache& cache : l1) cache.tags().invalidate_if(stale);
  for (Cache& cache : l2) cache.tags().invalidate_if(stale);
  overwritten.clear();
}

}  // namespace vliw5::timing
