#include "sim/exec/ahead/race_guard.hpp"

#include <algorithm>

namespace vliw5::exec {

RaceGuard::RaceGuard(std::deque<Region>& regions, bool guesses_inputs) : guesses_inputs_(guesses_inputs) {
  for (Region& region : regions) watched_.push_back({&region});
}

void RaceGuard::follow(const Wavefront& wavefront, Footprint& of_its_group) {
  footprint_ = &of_its_group;
  wavefront_ = wavefront.index_in_group;
  alone_ = wavefront.group->members.size() == 1;
}

RaceGuard::Watched* RaceGuard::find(const std::byte* memory) {
  const auto found = std::ranges::find_if(watched_, [&](const Watched& it) { return it.region->holds(memory); });
  return found != watched_.end() ? &*found : nullptr;
}

[[gnu::flatten]] void RaceGuard::touch_memory(Use use, const std::byte* memory, const Lanes& offsets, uint32_t bytes) {
  constexpr uint64_t reads_of_an_input = 2048;
  Watched* watched = find(memory);
  if (watched == nullptr) return;
  Region& region = *watched->region;
  if (use == Use::read) {
    if (guesses_inputs_ && ++watched->reads == reads_of_an_input) region.take_for_input();
    if (region.is_input()) return;
  } else {
    region.begin_writes();
  }
  windows_.for_each(region.first_dword(memory), offsets, bytes, [&](Window window) {
    footprint_->touch_memory(wavefront_, use, window, region);
    ++windows_claimed_;
  });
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
