#include "sim/exec/ahead/footprint.hpp"

#include "support/arithmetic.hpp"

namespace vliw5::exec {

Footprint::Footprint(uint32_t wavefronts, uint32_t lds_bytes)
    : wavefronts_(wavefronts), lds_rows_(divide_up<size_t>(lds_bytes, Window::bytes)) {
  make_rows(lds_rows_);
}

void Footprint::begin_group() {
  pass_barrier();
  if (!windows_.empty()) windows_.clear();
}

void Footprint::make_rows(size_t count) {
  if (wavefronts_ == 1 || count <= among_wavefronts_.size()) return;
  among_wavefronts_.resize(count);
  by_wavefront_.resize(count * wavefronts_);
}

bool Footprint::touch_memory(uint32_t wavefront, Use use, Window window, Region& region) {
  const auto [place, added] = windows_.try_emplace(window.number);
  MemoryWindow& known = place->second;
  if (added) {
    known = {lds_rows_ + windows_.size() - 1, &region.claims(window.number)};
    make_rows(known.row + 1);
  }
  const bool first_write = use != Use::read && known.own[static_cast<size_t>(use)] == 0;
  if (first_write) region.keep(window.number, window.number);
  if (wavefronts_ > 1) claim_in_group(known.row, wavefront, use, window.dwords);
  return known.among_groups->add(known.own, use, window.dwords);
}

}  // namespace vliw5::exec
