#include "sim/timing/core/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vliw5::timing {
namespace {

Setup dispatch_setup(const config::Config& config, const GroupSupply& supply) {
  Setup setup(config, "dispatch.order", 0);
  setup.groups = supply.extent;
  return setup;
}

}  // namespace

Dispatcher::Dispatcher(Stage& stage, const RunContext& context, const GroupSupply& supply)
    : Block(stage, "dispatcher"),
      supply_(supply),
      launch_cycles_(static_cast<Cycle>(supply.wavefronts) * context.config.dispatch.wavefront_cycles),
      retire_in_order_(context.config.dispatch.retire_in_order),
      order_(context.config.dispatch.order, dispatch_setup(context.config, supply)),
      engine_free_(context.config.simd.engines) {
  for (int simd = 0; simd < context.config.simd.count; ++simd)
    states_.push_back({.engine = simd % context.config.simd.engines});
}

Cycle Dispatcher::advance(Cycle now, Cycle /*horizon*/) {
  extend_launch_to(now);
  while (simds.responses.next() == now) finish_group(simds.responses.take().tag, now);
  const Cycle next_offer = launched_ < supply_.count ? offer_groups(now) : never;
  return std::min(next_offer, simds.responses.next());
}

// The tag is the low half of its number in launch order.
void Dispatcher::finish_group(uint32_t tag, Cycle now) {
  ++finished_;
  ActiveGroup& group = active_[tag - static_cast<uint32_t>(launched_ - active_.size())];
  group.finished = true;
  if (!retire_in_order_) free_room(group.simd, now);
  for (; !active_.empty() && active_.front().finished; active_.pop_front())
    if (retire_in_order_) free_room(active_.front().simd, now);
}

void Dispatcher::free_room(size_t simd, Cycle now) {
  --states_[simd].resident;
  if (launched_ == supply_.count) announce_end(simd, now);
}

// Returns the cycle in which a SIMD that still has room could next take one.
Cycle Dispatcher::offer_groups(Cycle now) {
  Cycle next = never;
  const size_t count = states_.size(), first = turn_;
  for (size_t i = 0; i < count && launched_ < supply_.count; ++i) {
    const size_t simd = first + i < count ? first + i : first + i - count;
    const SimdState& state = states_[simd];
    if (state.resident == supply_.per_simd) continue;
    const Cycle& port_free = engine_free_[state.engine];
    if (port_free <= now && !launch_group(simd, now)) continue;
    if (state.resident < supply_.per_simd) next = std::min(next, port_free);
  }
  if (launched_ < supply_.count) return next;
  for (size_t simd = 0; simd < count; ++simd) announce_end(simd, now);
  return never;
}

// False if the policy holds.
bool Dispatcher::launch_group(size_t simd, Cycle now) {
  SimdState& state = states_[simd];
  const uint64_t group = order_.call(
      now, [&](DispatchOrder& policy) { return policy.pick(launched_, static_cast<int>(simd), state.resident); });
  if (group == DispatchOrder::hold) return false;
  mark_started(group);
  simds.requests.send(now, {group, launched_, static_cast<uint32_t>(launched_), static_cast<uint16_t>(simd)}, simd);
  active_.push_back({static_cast<uint16_t>(simd)});
  ++launched_;
  ++state.resident;
  engine_free_[state.engine] = now + launch_cycles_;
  turn_ = simd + 1 < states_.size() ? simd + 1 : 0;
  return true;
}

void Dispatcher::mark_started(uint64_t group) {
  if (group >= supply_.count) order_.fail(fmt::format("picked group {}, but the launch has {}", group, supply_.count));
  if (group == first_unstarted_) {
    ++first_unstarted_;
    while (started_out_of_order_.erase(first_unstarted_) > 0) ++first_unstarted_;
  } else if (group < first_unstarted_ || !started_out_of_order_.insert(group).second) {
    order_.fail(fmt::format("picked group {} twice", group));
  }
}

// A full SIMD may be running ahead, so it hears only when one of its groups has finished.
void Dispatcher::announce_end(size_t simd, Cycle now) {
  SimdState& state = states_[simd];
  if (!announces_end || state.resident == supply_.per_simd || std::exchange(state.told_of_end, true)) return;
  simds.requests.send(now, {no_more_groups}, simd);
}

bool Dispatcher::may_start_more(uint64_t running) const {
  const bool message_on_its_way = launched_ - finished_ != running;
  const auto has_room = [&](const SimdState& state) { return state.resident < supply_.per_simd; };
  return message_on_its_way || (launched_ < supply_.count && std::ranges::any_of(states_, has_room));
}

void Dispatcher::check_finished() const {
  if (launched_ == finished_ && !done()) order_.fail("holds groups back for ever, though every SIMD is empty");
}

std::string Dispatcher::state() const {
  return fmt::format("of {} groups, {} have finished and {} wait for room", supply_.count, finished_,
                     supply_.count - launched_);
}

}  // namespace vliw5::timing
