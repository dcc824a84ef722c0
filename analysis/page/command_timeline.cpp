#include "analysis/page/command_timeline.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace vliw5::analysis {

void CommandTimeline::add(size_t lane, const CommandSpan& span) {
  entries_.push_back({lane, span, 1, span.end - span.start});
  if (entries_.size() >= room_) thin_out();
}

// With very many lanes, even one entry for each does not fit.
void CommandTimeline::thin_out() {
  std::ranges::sort(entries_, {},
                    [](const Entry& entry) { return std::tuple(entry.lane, entry.span.card, entry.span.start); });
  const int64_t end = std::ranges::max(entries_, {}, [](const Entry& entry) { return entry.span.end; }).span.end;
  merge_neighbours();
  while (entries_.size() > usual_room / 2 && resolution_ <= end) {
    resolution_ *= 2;
    merge_neighbours();
  }
  room_ = std::max(usual_room, 2 * entries_.size());
}

void CommandTimeline::merge_neighbours() {
  for (const Entry& entry : std::exchange(entries_, {})) {
    Entry* const last = entries_.empty() ? nullptr : &entries_.back();
    const bool same_lane = last && last->lane == entry.lane && last->span.card == entry.span.card;
    if (!same_lane || entry.span.end - last->span.start > resolution_) {
      entries_.push_back(entry);
      continue;
    }
    last->span.end = std::max(last->span.end, entry.span.end);
    last->commands += entry.commands;
    last->busy += entry.busy;
  }
}

Table CommandTimeline::table() const {
  Table rows;
  for (const auto& [lane, span, commands, busy] : entries_)
    rows.push_back({{"lane", static_cast<int64_t>(lane)},
                    {"card", int64_t{span.card}},
                    {"start", span.start},
                    {"end", span.end},
                    {"commands", commands},
                    {"busy", busy}});
  return rows;
}

}  // namespace vliw5::analysis
