#include "sim/exec/ahead/race_guard.hpp"

#include <algorithm>

#include "sim/exec/lane_tools.hpp"

namespace vliw5::exec {
namespace {

// What counts for a region having only one use, if it has had no other so far. A wrong guess costs a second attempt.
constexpr uint64_t window_used = 1, window_used_by_several_groups = 256, group_ended = 8192, enough_signs = 65536;

constexpr std::chrono::nanoseconds claim_cost{70}, shared_add_cost{10};

int64_t window_of(int64_t origin, uint32_t offset) { return (origin + offset / 4) >> Window::shift; }

}  // namespace

RaceGuard::RaceGuard(std::deque<Region>& regions, bool guesses) : guesses_(guesses) {
  for (Region& region : regions) watched_.push_back({&region});
}

void RaceGuard::follow(const Wavefront& wavefront, Footprint& of_its_group) {
  footprint_ = &of_its_group;
  wavefront_ = wavefront.index_in_group;
  alone_ = wavefront.group->members.size() == 1;
}

void RaceGuard::end_group() {
  for (Watched& watched : watched_)
    if (watched.signs_of_one_use > 0) note_sign_of_one_use(watched, group_ended);
}

void RaceGuard::note_sign_of_one_use(Watched& watched, uint64_t weight) const {
  watched.signs_of_one_use += weight;
  if (guesses_ && watched.signs_of_one_use >= enough_signs) watched.region->reserve();
}

RaceGuard::Watched* RaceGuard::find(const std::byte* memory) {
  const auto found = std::ranges::find_if(watched_, [&](const Watched& it) { return it.region->holds(memory); });
  return found != watched_.end() ? &*found : nullptr;
}

[[gnu::flatten]] void RaceGuard::touch_memory(Use use, const std::byte* memory, const Lanes& offsets, uint32_t bytes) {
  Watched* watched = find(memory);
  if (watched == nullptr) return;
  Region& region = *watched->region;
  if (!region.admit(use)) return;

  uint64_t signs = 0;
  windows_.for_each(region.first_dword(memory), offsets, bytes, [&](Window window) {
    const bool shared = footprint_->touch_memory(wavefront_, use, window, region);
    signs += shared ? window_used_by_several_groups : window_used;
    cost_ += claim_cost;
  });
  if (use != Use::write) note_sign_of_one_use(*watched, signs);
}

void RaceGuard::add(std::byte* memory, const Lanes& offsets, LaneMask lanes, const Lanes& addends) {
  Region& region = *find(memory)->region;
  const int64_t origin = region.first_dword(memory);
  const bool may_be_read = region.admit(Use::add);
  for_each_lane(lanes, [&](int lane) {
    uint32_t& word = *reinterpret_cast<uint32_t*>(memory + offsets[lane]);
    if (may_be_read) return add_among_threads(word, addends[lane]);
    if (!sums_.add(word, addends[lane])) return;
    const int64_t window = window_of(origin, offsets[lane]);
    region.keep(window, window);
    cost_ += shared_add_cost;
  });
}

[[gnu::flatten]] void RaceGuard::touch_lds(Use use, const Lanes& offsets, uint32_t bytes) {
  if (alone_) return;
  windows_.for_each(0, offsets, bytes, [&](Window window) { footprint_->touch_lds(wavefront_, use, window); });
}

void RaceGuard::touch_pixels(const std::byte* memory, Range offsets, uint32_t bytes) {
  Region& region = *find(memory)->region;
  const int64_t origin = region.first_dword(memory);
  region.keep(window_of(origin, offsets.least), window_of(origin, offsets.most + bytes - 1));
}

}  // namespace vliw5::exec
