#include "compiler/backend/list_scheduler.hpp"

#include <algorithm>
#include <deque>
#include <random>
#include <set>

#include "compiler/backend/draft.hpp"
#include "compiler/backend/pressure.hpp"
#include "isa/check.hpp"
#include "support/errors.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using Nodes = std::vector<uint32_t>;

// How many ready nodes of each unit one bundle looks at, which keeps the work linear.
constexpr std::array<size_t, alu_units> candidates_by_unit = {32, 4, 8, 4};
constexpr size_t transfer_candidates = 8;
// In nodes of the plan: the next few may always go, and those in the window are always looked at.
constexpr uint32_t always_admitted = isa::max_slots, order_window = 16;
// In bundles. Work that is not due within this time gets registers only while there are plenty.
constexpr int horizon = 24;
constexpr int fullest_bundle_slots = isa::max_slots + 2;
// In live values: how much fuller a channel may be before a value leaves the one that it had in the source.
constexpr int hint_weight = 3;
// In bundles: AMD's compiler leaves the result of an LDS read in its queue this long, if there is other work.
constexpr int amd_pop_delay = 5;
constexpr int pop_bundle_slots = 3;  // Of a clause, at most, for a bundle with nothing but pops.

// Each node's packed path, in quarters of a bundle. A seed adds up to three bundles to those of ALU work.
std::vector<int> shuffled_paths(const std::vector<Node>& nodes, uint32_t seed) {
  constexpr int quarters = 4;
  const uint32_t spread = quarters * (1 + seed % 3);
  std::minstd_rand random(seed * 7919);  // Near seeds would start alike.
  std::vector<int> paths;
  for (const Node& node : nodes)
    paths.push_back(quarters * node.packed_path +
                    (seed != 0 && node.is_alu() ? static_cast<int>(random() % spread) : 0));
  return paths;
}

class ListScheduler {
 public:
  ListScheduler(const Function& function, const Plan& plan, Placement& placement, const isa::Target& target,
                const Strategy& strategy)
      : function_(function),
        nodes_(plan.graph.nodes),
        placement_(placement),
        target_(target),
        strategy_(strategy),
        versions_(plan.graph.versions),
        pressure_(plan, placement),
        shuffled_paths_(shuffled_paths(nodes_, strategy.shuffle)),
        waiting_(nodes_.size()),
        done_(nodes_.size()),
        locks_(target.generation) {
    result_.order.reserve(nodes_.size());
    for (uint32_t n = 0; n < nodes_.size(); ++n)
      if ((waiting_[n] = nodes_[n].predecessors) == 0) make_ready(n);
  }

  BlockSchedule run() {
    while (first_undone_ < nodes_.size()) {
      const Nodes candidates = choose_candidates();
      if (const auto node = choose_transfer(candidates))
        issue_transfer(*node);
      else
        issue_bundle(choose_bundle(candidates));
      result_.registers = std::max(result_.registers, pressure_.in_fullest_channel());
    }
    for (const auto& [id, channels] : unpinned_) placement_.channels[id] = channels;
    return std::move(result_);
  }

 private:
  using Key = std::pair<int64_t, uint32_t>;  // The least comes first.

  const Instruction& instruction(uint32_t node) const { return function_.code[nodes_[node].instructions[0]]; }
  std::set<Key>& ready(Unit unit) { return ready_[static_cast<size_t>(unit)]; }
  bool pushes(uint32_t node) const { return info(instruction(node).op).has(isa::flag::pushes_a); }

  Key key(uint32_t node) const {
    using enum Strategy::Priority;
    if (strategy_.priority == packed_path) return {-shuffled_paths_[node], node};
    const int64_t position = nodes_[node].instructions[0];
    return {strategy_.priority == path ? position - (int64_t{nodes_[node].path} << 32) : position, node};
  }

  void make_ready(uint32_t node) {
    if (!is_pop(instruction(node))) {
      ready(nodes_[node].unit).insert(key(node));
      return;
    }
    const int due = result_.bundles + (function_.amd_shapes ? amd_pop_delay : 1);
    if (queued_.empty() || queued_.back().due != due) queued_.push_back({due});
    queued_.back().pops.push_back(node);
  }

  void take_pops() {
    pops_ = std::move(queued_.front().pops);
    queued_.pop_front();
  }

  // Whether the clause can take this many full bundles, and then empty the queue.
  bool has_room_for(int bundles) const {
    return clause_slots_ + bundles * fullest_bundle_slots + pop_bundle_slots * std::ssize(queued_) <=
           isa::alu_clause_slots;
  }

  bool is_admitted(uint32_t node) const {
    if (node < first_undone_ + always_admitted) return true;
    const int queued = pushes(node) + info(instruction(node).op).has(isa::flag::pushes_b);
    return pressure_.admits(node, queued, nodes_[node].packed_path + horizon >= due_);
  }

  // The launch's registers, and a fence that only orders, take no instruction.
  bool is_free(uint32_t node) const {
    return instruction(node).kind == Kind::input ||
           (instruction(node).kind == Kind::fence && !instruction(node).awaits_writes);
  }

  // Whatever leaves an ALU clause waits until it is urgent, or until there is little else to do.
  std::optional<uint32_t> choose_transfer(const Nodes& candidates) {
    const std::set<Key>& transfers = ready(Unit::transfer);
    if (transfers.empty() || !queued_.empty()) return std::nullopt;
    int alu_slots = 0;
    for (const uint32_t node : candidates)
      alu_slots += nodes_[node].unit == Unit::quad ? target_.slots : nodes_[node].load.all;
    const bool is_next = !nodes_[first_undone_].is_alu();
    if (is_next && (pressure_.is_near_budget() || is_free(first_undone_))) return first_undone_;
    const bool clause_ends = clause_slots_ == 0 || clause_slots_ + fullest_bundle_slots > isa::alu_clause_slots;
    size_t seen = 0;
    for (auto next = transfers.begin(); next != transfers.end() && seen++ < transfer_candidates; ++next) {
      const uint32_t node = next->second;
      const bool is_first = candidates.empty() || next->first <= key(candidates[0]).first;
      const bool urgent = is_first && nodes_[node].path > 0;
      const bool fetches = !nodes_[node].writes.empty();
      if (is_free(node)) return node;
      if (fetches ? is_admitted(node) && (urgent || alu_slots < target_.slots)
                  : urgent || clause_ends || pressure_.is_near_budget())
        return node;
    }
    const bool is_starved = candidates.empty() || (is_next && refused_any_ && alu_slots < target_.slots);
    return is_starved ? std::optional(first_undone_) : std::nullopt;
  }

  // The ready ALU work that the registers allow, most urgent first.
  Nodes choose_candidates() {
    std::vector<Key> keys;
    for (const uint32_t node : just_ready_) keys.push_back(key(node));
    for (size_t unit = 0; unit < alu_units; ++unit)
      std::copy_n(ready_[unit].begin(), std::min(ready_[unit].size(), candidates_by_unit[unit]),
                  std::back_inserter(keys));
    for (uint32_t n = first_undone_; n < std::min<size_t>(nodes_.size(), first_undone_ + order_window); ++n)
      if (!done_[n] && waiting_[n] == 0 && nodes_[n].is_alu() && !is_pop(instruction(n))) keys.push_back(key(n));
    std::sort(keys.begin(), keys.end());
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    if (!keys.empty()) due_ = nodes_[std::ranges::min(keys, {}, &Key::second).second].packed_path;
    Nodes candidates;
    for (const auto& [priority, node] : keys)
      if (is_admitted(node)) candidates.push_back(node);
    refused_any_ = candidates.size() < keys.size();
    return candidates;
  }

  // A card's rates for shaders of dot products show no plain arithmetic in slot t beside them (sopt-04, sopt-05).
  bool pairs_a_reduction(const Draft& bundle, uint32_t node) const {
    const auto reduces = [&](uint32_t n) { return info(instruction(n).op).grouping == isa::Grouping::reduction; };
    const auto is_plain = [&](uint32_t n) { return nodes_[n].unit == Unit::any_slot; };
    if (bundle.members().size() != 1) return false;
    const uint32_t first = bundle.members()[0].node;
    return (reduces(first) && is_plain(node)) || (is_plain(first) && reduces(node));
  }

  // A node that only waits for members to read what it overwrites becomes a candidate too.
  Draft draft(Nodes candidates, bool new_clause) {
    Draft bundle(target_, placement_, new_clause ? Locks(target_.generation) : locks_,
                 new_clause ? std::span<const Value>() : forwarded_);
    candidates.insert(candidates.begin(), pops_.begin(), pops_.end());
    const bool room_to_pop = new_clause || has_room_for(2);
    const bool has_room = pops_.empty() || has_room_for(1);  // For more than the pops.
    Nodes released;
    for (size_t i = 0; i < candidates.size() && (i < pops_.size() || !bundle.is_full()); ++i) {
      const uint32_t node = candidates[i];
      if (i >= pops_.size() && bundle.members().size() >= strategy_.most_members) break;
      if (nodes_[node].stands_alone && !(bundle.members().empty() && queued_.empty())) continue;
      if (function_.amd_shapes && i >= pops_.size() && pairs_a_reduction(bundle, node)) continue;
      if ((pushes(node) && !room_to_pop) || !bundle.try_add(node, instruction(node))) continue;
      if (nodes_[node].stands_alone) break;
      for (const Edge edge : nodes_[node].successors) {
        if (!edge.same_bundle || !has_room) continue;
        released.push_back(edge.node);
        if (--waiting_[edge.node] == 0)
          candidates.insert(candidates.begin() + static_cast<ptrdiff_t>(std::max(i + 1, pops_.size())), edge.node);
      }
    }
    for (const uint32_t node : released) ++waiting_[node];
    return bundle;
  }

  // Other drafts start with what is hardest to fit, or with what can read PV and so needs fewer ports.
  Draft best_draft(const Nodes& candidates, bool new_clause) {
    Draft best = draft(candidates, new_clause);
    const auto try_first = [&](auto comes_first) {
      if (!strategy_.fullest || best.is_full() || best.members().size() >= candidates.size()) return;
      Nodes reordered = candidates;
      std::stable_partition(reordered.begin(), reordered.end(), comes_first);
      if (reordered == candidates) return;
      if (const Draft other = draft(std::move(reordered), new_clause); other.filled() > best.filled()) best = other;
    };
    try_first([&](uint32_t n) { return nodes_[n].unit == Unit::quad; });
    try_first([&](uint32_t n) { return nodes_[n].unit == Unit::pair || nodes_[n].unit == Unit::t_slot; });
    try_first([&](uint32_t n) { return std::count(just_ready_.begin(), just_ready_.end(), n) > 0; });
    try_first([&](uint32_t n) { return n != candidates[0]; });
    return best;
  }

  // The clause cannot end yet. Pops go early only for want of other work, or of room.
  Draft choose_bundle_with_queue(const Nodes& candidates) {
    if (queued_.front().due > result_.bundles && has_room_for(1))
      if (const Draft other_work = best_draft(candidates, false); other_work.filled() > 0) return other_work;
    take_pops();
    return has_room_for(1) ? best_draft(candidates, false) : draft({}, false);
  }

  Draft choose_bundle(const Nodes& candidates) {
    if (!queued_.empty()) return choose_bundle_with_queue(candidates);
    const Draft here = best_draft(candidates, false);
    const bool fits = here.filled() > 0 && clause_slots_ + here.clause_slots() <= isa::alu_clause_slots;
    if (fits && (!here.lacked_a_window() || here.filled() >= std::min(isa::channels, target_.slots))) return here;
    const Draft fresh = best_draft(candidates, true);
    if (fits && fresh.filled() < here.filled() + 2) return here;
    if (fresh.filled() == 0)
      throw InternalError("the scheduler found no bundle for line " + std::to_string(instruction(first_undone_).line));
    end_clause();
    return fresh;
  }

  void end_clause() {
    clause_slots_ = 0;
    locks_ = Locks(target_.generation);
    forwarded_.clear();
  }

  Draft::ChannelCosts channel_costs(Value id) const {
    Draft::ChannelCosts costs{};
    for (size_t c = 0; c < costs.size() && id != no_value; ++c)
      costs[c] = pressure_.in_channel(c) + (c == function_.hints[id] || !placement_.follows_hints ? 0 : hint_weight);
    return costs;
  }

  // Gives the value the cheapest of its channels among `wanted`, or among all if it has none there.
  void pin(Value id, ChannelMask wanted) {
    if (placement_.is_pinned(id)) return;
    const ChannelMask open = placement_.open_channels(id), usable = open & wanted ? open & wanted : open;
    const Draft::ChannelCosts costs = channel_costs(id);
    auto best = static_cast<uint8_t>(std::countr_zero(usable));
    for (uint8_t c = best; c < isa::channels; ++c)
      if (usable >> c & 1 && costs[c] < costs[best]) best = c;
    unpinned_.emplace_back(id, std::exchange(placement_.channels[id], channel_bit(best)));
    result_.channels.emplace_back(id, best);
  }

  void finish_reads(uint32_t node) {
    pressure_.note_reads(node);
    done_[node] = true;
    ready(nodes_[node].unit).erase(key(node));
    for (; first_undone_ < nodes_.size() && done_[first_undone_]; ++first_undone_) pressure_.advance();
  }

  void finish_writes(uint32_t node, ChannelMask wanted) {
    for (const uint32_t version : nodes_[node].writes) {
      pin(versions_[version].value, wanted);
      pressure_.note_write(node, version);
    }
    for (const Edge edge : nodes_[node].successors) {
      if (--waiting_[edge.node] != 0 || done_[edge.node]) continue;
      make_ready(edge.node);
      const bool is_candidate = nodes_[edge.node].is_alu() && !is_pop(instruction(edge.node));
      if (is_candidate && just_ready_.size() < candidates_by_unit[0]) just_ready_.push_back(edge.node);
    }
  }

  void issue_transfer(uint32_t node) {
    if (!is_free(node)) {
      end_clause();
      just_ready_.clear();
      ++result_.clauses;
    }
    finish_reads(node);
    finish_writes(node, any_channel);
    if (instruction(node).kind == Kind::fence && is_free(node)) return;
    for (const uint32_t position : nodes_[node].instructions)
      result_.order.push_back({.position = position, .joins_clause = position != nodes_[node].instructions[0]});
  }

  void issue_bundle(Draft bundle) {
    std::array<Draft::ChannelCosts, isa::max_slots> costs;
    for (size_t m = 0; m < bundle.members().size(); ++m) {
      const Draft::Member& member = bundle.members()[m];
      finish_reads(member.node);
      const std::vector<Value>& results = member.instruction->results;
      costs[m] = channel_costs(results.empty() ? no_value : results[0]);
    }
    bundle.settle(costs);
    pops_.clear();
    just_ready_.clear();
    forwarded_.clear();
    // Slot t comes last, as it can write any channel that the rest of a pack has left.
    unsigned vector_slots = 0;
    for (const bool in_t : {false, true})
      for (const Draft::Member& member : bundle.members()) {
        if ((member.slot == isa::t_slot) != in_t) continue;
        const auto channels = static_cast<ChannelMask>(in_t ? any_channel : slots_from(member.slot, member.width));
        if (!in_t) vector_slots |= channels;
        finish_writes(member.node, channels);
      }
    record(bundle, vector_slots);
  }

  void record(const Draft& bundle, unsigned vector_slots) {
    bool first = true, ends_clause = false;
    for (const Draft::Member& member : bundle.members()) {
      const Instruction& issued = *member.instruction;
      // With nothing to write, slot t names a channel whose own slot is taken, and so needs no filler.
      auto channel =
          static_cast<uint8_t>(issued.shared_result >= 0 ? issued.shared_result : std::countr_zero(vector_slots)) %
          isa::channels;
      for (const Value result : issued.results) {
        if (result == no_value) continue;
        channel = placement_.channel(result);
        forwarded_.push_back(result);
      }
      result_.order.push_back({nodes_[member.node].instructions[0], member.slot, static_cast<uint8_t>(channel), !first,
                               !first || clause_slots_ > 0});
      first = false;
      ends_clause |= info(issued.op).has(isa::flag::kills);
      ends_clause |= nodes_[member.node].stands_alone;
    }
    ++result_.bundles;
    result_.is_register_bound |= refused_any_ && !bundle.is_full();
    result_.clauses += clause_slots_ == 0;
    clause_slots_ += bundle.clause_slots();
    locks_ = bundle.locks();
    if (ends_clause) end_clause();
  }

  const Function& function_;
  const std::vector<Node>& nodes_;
  Placement& placement_;
  const isa::Target& target_;
  const Strategy strategy_;

  const std::vector<Version>& versions_;
  Pressure pressure_;
  const std::vector<int> shuffled_paths_;
  std::vector<uint32_t> waiting_;
  std::vector<bool> done_;
  uint32_t first_undone_ = 0;
  std::array<std::set<Key>, alu_units + 1> ready_;
  int due_ = 0;  // The packed path of the work at hand.
  bool refused_any_ = false;
  Nodes just_ready_;
  struct Queued {
    int due = 0;  // The bundle for the pops.
    Nodes pops;
  };
  std::deque<Queued> queued_;  // The results of LDS reads, oldest first.
  Nodes pops_;                 // Those of the bundle at hand.

  int clause_slots_ = 0;
  Locks locks_;
  std::vector<Value> forwarded_;
  std::vector<std::pair<Value, ChannelMask>> unpinned_;
  BlockSchedule result_;
};

}  // namespace

BlockSchedule schedule_block(const Function& function, const Plan& plan, Placement& placement,
                             const isa::Target& target, const Strategy& strategy) {
  return ListScheduler(function, plan, placement, target, strategy).run();
}

}  // namespace vliw5::compiler::backend
