#include "sim/sampling/footprint.hpp"

#include <algorithm>
#include <array>

#include "sim/exec/wavefront.hpp"

namespace vliw5::sampling {
namespace {

// A piece of memory of about so many bytes, as the shifts that find it from an address or from a texel's place.
struct Grain {
  int address_shift, texel_shift;
};
constexpr Grain line{6, 2}, page{11, 4};

double pieces_touched(const exec::Access& access, Grain grain) {
  std::array<uint64_t, isa::wavefront_lanes> pieces{};
  auto* end = pieces.begin();
  for (size_t lane = 0; lane < pieces.size(); ++lane) {
    if (!(access.lanes >> lane & 1)) continue;
    const uint64_t x = access.x[lane], y = access.y[lane];
    *end++ = access.image ? (y >> grain.texel_shift) << 32 | x >> grain.texel_shift : x >> grain.address_shift;
  }
  if (!std::is_sorted(pieces.begin(), end)) std::sort(pieces.begin(), end);
  return static_cast<double>(std::unique(pieces.begin(), end) - pieces.begin());
}

class Tally {
 public:
  void add(const exec::Outcome& outcome) {
    passes_ += outcome.passes;
    for (const exec::LdsUse& use : outcome.lds) bank_cycles_ += use.cycles;
    lds_uses_ += static_cast<double>(outcome.lds.size());
    for (const exec::Access& access : outcome.accesses) {
      if (access.kind >= exec::AccessKind::lds || access.lanes == 0) continue;
      ++accesses_;
      lines_ += pieces_touched(access, line);
      pages_ += pieces_touched(access, page);
    }
  }

  Footprint footprint() const {
    const auto mean = [](double sum, double count) { return sum > 0 ? sum / count : 1; };
    return {mean(lines_, accesses_), mean(pages_, accesses_), mean(bank_cycles_, lds_uses_), passes_};
  }

 private:
  double accesses_ = 0, lines_ = 0, pages_ = 0, lds_uses_ = 0, bank_cycles_ = 0, passes_ = 0;
};

void step_group(exec::Executor& executor, uint64_t index, Tally& tally) {
  constexpr int most_steps = 256;
  const exec::Group& group = executor.start(index, 0);
  for (int steps = 0, before = -1; steps > before && steps < most_steps;) {
    before = steps;
    for (exec::Wavefront* wavefront : exec::Executor::wavefronts(group)) {
      if (wavefront->finished || wavefront->at_barrier) continue;
      tally.add(executor.step(*wavefront, 0));
      ++steps;
    }
  }
}

}  // namespace

bool Footprint::is_like(const Footprint& other) const {
  constexpr double most_ratio = 1.35;  // Alignment alone adds a fifth line to four.
  const auto is_near = [](double a, double b) { return std::max(a, b) <= most_ratio * std::min(a, b); };
  return is_near(lines, other.lines) && is_near(pages, other.pages) && is_near(bank_cycles, other.bank_cycles);
}

Footprint footprint_of(const Subject& subject) {
  exec::Excerpt excerpt = consecutive_groups(0, 1);
  if (subject.groups > 2) excerpt.groups.push_back({.group = subject.groups / 2});
  Trial executor(subject, excerpt);
  Tally tally;
  for (uint64_t index = 0; index < excerpt.groups.size(); ++index) step_group(executor, index, tally);
  return tally.footprint();
}

}  // namespace vliw5::sampling
