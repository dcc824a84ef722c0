#include "compiler/backend/pressure.hpp"

#include <algorithm>
#include <numeric>

namespace vliw5::compiler::backend {

Pressure::Pressure(const Plan& plan, const Placement& placement)
    : nodes_(plan.graph.nodes),
      placement_(placement),
      most_live_(plan.most_live),
      forecast_(plan.pressure),
      versions_(plan.graph.versions),
      last_readers_(versions_.size()),
      live_(plan.graph.live_in) {
  for (uint32_t n = 0; n < nodes_.size(); ++n)
    for (const uint32_t version : nodes_[n].reads) last_readers_[version] = n;
}

int Pressure::live() const { return std::accumulate(live_.begin(), live_.end(), 0); }

bool Pressure::is_near_budget() const {
  return live() + isa::max_slots >= most_live_ || in_fullest_channel() * isa::channels >= most_live_;
}

// The data and the index of every scalar store must go in x.
bool Pressure::crowds_its_channel(ir::Value id, int registers) const {
  if (placement_.pack_of[id] == Placement::no_pack || !placement_.is_pinned(id)) return false;
  const int beside = live_[placement_.channel(id)];
  return beside + 2 >= registers && beside > live() / isa::channels + 2;
}

bool Pressure::admits(uint32_t node, int queued, bool due) const {
  const Node& work = nodes_[node];
  const int room = due ? most_live_ : most_live_ * 3 / 4;
  const auto crowds = [&](uint32_t version) {
    return crowds_its_channel(versions_[version].value, room / isa::channels);
  };
  if (work.is_alu() && std::ranges::any_of(work.writes, crowds)) return false;
  const auto is_last_read = [&](uint32_t version) { return versions_[version].readers == 1; };
  const auto growth =
      static_cast<int>(queued + std::ssize(work.writes) - std::ranges::count_if(work.reads, is_last_read));
  return growth <= 0 || forecast_.most_before(node) + growth <= room;
}

void Pressure::note_reads(uint32_t node) {
  for (const uint32_t version : nodes_[node].reads) {
    if (--versions_[version].readers > 0) continue;
    --live_[placement_.channel(versions_[version].value)];
    if (last_readers_[version] > first_undone_) forecast_.add_before(last_readers_[version], -1);
  }
}

void Pressure::note_write(uint32_t node, uint32_t version) {
  if (versions_[version].readers == 0) return;
  ++live_[placement_.channel(versions_[version].value)];
  if (node > first_undone_) forecast_.add_before(node, 1);
}

}  // namespace vliw5::compiler::backend
