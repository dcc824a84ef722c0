#include "analysis/activity.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/arithmetic.hpp"

namespace vliw5::analysis {

void ActivityView::widen() {
  for (size_t i = 0; i < most_intervals; ++i) {
    const auto old = std::exchange(sums_[i], {});
    for (size_t which = 0; which < series; ++which) sums_[i / 2][which] += old[which];
  }
  ++width_bits_;
}

size_t ActivityView::interval_at(Cycle offset) {
  while (offset >> width_bits_ >= most_intervals) widen();
  return offset >> width_bits_;
}

void ActivityView::add(Series which, Cycle cycle, uint64_t amount) {
  cycle += elapsed();
  if (window().holds(cycle)) sums_[interval_at(cycle - window().from)][which] += amount;
}

void ActivityView::add_span(Series which, Cycle from, Cycle to) {
  const auto offset = [&](Cycle cycle) {
    return std::clamp(cycle + elapsed(), window().from, window().to) - window().from;
  };
  const Cycle begin = offset(from), end = offset(to);
  if (begin >= end) return;
  const size_t last = interval_at(end - 1);
  for (size_t i = begin >> width_bits_; i <= last; ++i)
    sums_[i][which] += std::min(end, (i + 1) << width_bits_) - std::max(begin, i << width_bits_);
}

void ActivityView::launch_ended(Cycle cycles) {
  resident_since_.for_each([&](std::optional<Cycle>& since) {
    if (since) add_span(wavefronts, *since, cycles);
    since.reset();
  });
  add(alu, std::max<Cycle>(cycles, 1) - 1, 0);  // The intervals must reach the end, even if nothing happens there.
  View::launch_ended(cycles);
}

void ActivityView::wavefront_started(const events::WavefrontEvent& event) { resident_since_[event] = event.cycle; }

void ActivityView::wavefront_ended(const events::WavefrontEvent& event) {
  add_span(wavefronts, *std::exchange(resident_since_[event], std::nullopt), event.cycle);
}

// Most clauses lie within one interval.
void ActivityView::step_ended(const events::StepEvent& event) {
  const std::span<const Cycle> passes = event.pass_cycles;
  if (passes.empty()) return;
  const Cycle first = passes.front() + elapsed(), last = passes.back() + elapsed(), from = window().from;
  const auto cycles = static_cast<uint64_t>(chip().pass_cycles());
  for (uint32_t turn = 1; turn <= event.barrier_passes; ++turn) add(alu, event.end - 2 * cycles * turn, cycles);
  if (first >= from && last < window().to && (first - from) >> width_bits_ == (last - from) >> width_bits_)
    return add(alu, passes.front(), passes.size() * cycles);
  for (const Cycle cycle : passes) add(alu, cycle, cycles);
}

void ActivityView::cache_request(const events::CacheEvent& event) {
  const bool goes_on = event.outcome >= events::CacheOutcome::miss;
  if (event.level == events::CacheLevel::l1) {
    add(l1_requests, event.cycle, 1);
    if (goes_on) add(l1_misses, event.cycle, 1);
  } else if (event.level == events::CacheLevel::l2 && goes_on) {
    add(l2_misses, event.cycle, 1);
  }
}

void ActivityView::dram_transfer(const events::DramEvent& event) {
  add(event.write ? dram_write : dram_read, event.start, chip().cache.line_bytes);
}

void ActivityView::lds_access(const events::LdsEvent& event) { add_span(lds, event.start, event.start + event.cycles); }

void ActivityView::write_activity(WireWriter& wire) const {
  wire(elapsed(), width_bits_);
  for (size_t i = 0; i < most_intervals && Cycle{i} << width_bits_ < elapsed(); ++i) wire(sums_[i]);
}

// These intervals are no narrower than the other's, so each of those is shared between at most two.
void ActivityView::read_activity(WireReader& wire) {
  const auto cycles = wire.take<Cycle>();
  const Cycle width = Cycle{1} << wire.take<int>(), end = elapsed() + cycles;
  if (cycles > 0) interval_at(end - 1);
  for (Cycle from = elapsed(); from < end; from += width) {
    const auto amounts = wire.take<std::array<uint64_t, series>>();
    const Cycle to = std::min(from + width, end);
    const size_t first = from >> width_bits_, last = (to - 1) >> width_bits_;
    const Cycle in_last = to - std::max(from, Cycle{last} << width_bits_);
    for (size_t which = 0; which < series; ++which) {
      const auto part =
          static_cast<uint64_t>(std::llround(ratio(in_last, to - from) * static_cast<double>(amounts[which])));
      sums_[last][which] += part;
      sums_[first][which] += amounts[which] - part;
    }
  }
  View::launch_ended(cycles);
}

Table ActivityView::activity() const {
  const double simds = chip().simd.count, gigahertz = chip().clock.engine_mhz / 1e3;
  const std::pair<const char*, double> scales[series] = {
      {"alu", 1 / simds}, {"lds", 1 / simds}, {"wavefronts", 1 / simds}, {"l1_requests", 1},
      {"l1_misses", 1},   {"l2_misses", 1},   {"dram_read", gigahertz},  {"dram_write", gigahertz}};
  const Cycle end = std::min(elapsed(), window().to), width = Cycle{1} << width_bits_;
  Table table;
  for (Cycle start = window().from; start < end && table.size() < most_intervals; start += width) {
    const Cycle cycles = std::min(width, end - start);
    const auto& sums = sums_[table.size()];
    Record& row = table.emplace_back();
    row.add("cycle", static_cast<int64_t>(start));
    row.add("cycles", static_cast<int64_t>(cycles));
    for (size_t which = 0; which < series; ++which)
      row.add(scales[which].first,
              static_cast<double>(sums[which]) * scales[which].second / static_cast<double>(cycles));
  }
  return table;
}

}  // namespace vliw5::analysis
