#include "sim/exec/ahead/race_guard.hpp"

#include <algorithm>

namespace vliw5::exec {

// What counts for a region being an input, if nothing has written it so far. A wrong guess costs a second attempt.
constexpr uint64_t window_read = 1, window_read_by_several_groups = 256, group_ended = 8192, enough_signs = 65536;

RaceGuard::RaceGuard(std::deque<Region>& regions, bool guesses_inputs) : guesses_inputs_(guesses_inputs) {
  for (Region& region : regions) watched_.push_back({&region});
}

void RaceGuard::follow(const Wavefront& wavefront, Footprint& of_its_group) {
  footprint_ = &of_its_group;
  wavefront_ = wavefront.index_in_group;
  alone_ = wavefront.group->members.size() == 1;
}

void RaceGuard::end_group() {
  for (Watched& watched : watched_)
    if (watched.signs_of_input > 0) note_sign_of_input(watched, group_ended);
}

void RaceGuard::note_sign_of_input(Watched& watched, uint64_t weight) const {
  watched.signs_of_input += weight;
  if (guesses_inputs_ && watched.signs_of_input >= enough_signs) watched.region->take_for_input();
}

RaceGuard::Watched* RaceGuard::find(const std::byte* memory) {
  const auto found = std::ranges::find_if(watched_, [&](const Watched& it) { return it.region->holds(memory); });
  return found != watched_.end() ? &*found : nullptr;
}

[[gnu::flatten]] void RaceGuard::touch_memory(Use use, const std::byte* memory, const Lanes& offsets, uint32_t bytes) {
  Watched* watched = find(memory);
  if (watched == nullptr) return;
  Region& region = *watched->region;
  if (use != Use::read)
    region.begin_writes();
  else if (region.is_input())
    return;

  uint64_t signs = 0;
  windows_.for_each(region.first_dword(memory), offsets, bytes, [&](Window window) {
    const bool shared = footprint_->touch_memory(wavefront_, use, window, region);
    signs += shared ? window_read_by_several_groups : window_read;
    ++windows_claimed_;
  });
  if (use == Use::read) note_sign_of_input(*watched, signs);
}

[[gnu::flatten]] void RaceGuard::touch_lds(Use use, const Lanes& offsets, uint32_t bytes) {
  if (alone_) return;
  windows_.for_each(0, offsets, bytes, [&](Window window) { footprint_->touch_lds(wavefront_, use, window); });
}

void RaceGuard::touch_pixels(const std::byte* memory, Range offsets, uint32_t bytes) {
  Region& region = *find(memory)->region;
  const auto window_of = [&](uint32_t offset) { return (region.first_dword(memory) + offset / 4) >> Window::shift; };
  region.keep(window_of(offsets.least), window_of(offsets.most + bytes - 1));
}

}  // namespace vliw5::exec
