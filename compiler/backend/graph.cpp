#include "compiler/backend/graph.hpp"

#include <algorithm>
#include <map>

namespace vliw5::compiler::backend {
namespace {

using namespace ir;

constexpr uint32_t none = UINT32_MAX;
constexpr size_t most_compared_accesses = 128;  // Keeps the work linear.

Unit unit_of(const Instruction& instruction, isa::Generation generation) {
  if (!instruction.uses_alu()) return Unit::transfer;
  const int slots = words(instruction.op, generation);
  if (slots > 1) return slots == 2 ? Unit::pair : slots == 3 ? Unit::t_slot : Unit::quad;
  return usable_slots(instruction.op, generation) == isa::t_slot_only ? Unit::t_slot : Unit::any_slot;
}

// Before fetches are merged, `same_bundle` marks every edge that carries no data into a fetch clause or a bundle.
void link(Graph& graph, uint32_t from, uint32_t to, bool same_bundle) {
  if (from == none || from == to) return;
  std::vector<Edge>& edges = graph.nodes[from].successors;
  if (!edges.empty() && edges.back().node == to)
    edges.back().same_bundle &= same_bundle;
  else
    edges.push_back({to, same_bundle});
}

// Keeps the accesses to each space in order, but for reads among themselves and for bytes known to be apart.
class MemoryOrder {
 public:
  MemoryOrder(Graph& graph, const Function& function) : graph_(graph), function_(function) {}

  void add(uint32_t node) {
    const Instruction& instruction = at(node);
    link(graph_, clock_read_, node, false);
    if (instruction.space == space::none) return;
    if (instruction.space == space::all) return add_fence(node, instruction);
    History& history = spaces_.try_emplace(instruction.space, History{fence_}).first->second;
    const Access access{node, extent(instruction)};
    const bool waits_for_all =
        instruction.writes && (access.extent.begin == access.extent.end ||
                               history.reads.size() + history.writes.size() > most_compared_accesses);
    follow(history.last_of_all, node);
    for (const Access& write : history.writes)
      if (waits_for_all || write.extent.may_overlap(access.extent)) follow(write.node, node);
    for (size_t i = 0; i < history.reads.size() && instruction.writes; ++i)
      if (waits_for_all || history.reads[i].extent.may_overlap(access.extent)) follow(history.reads[i].node, node);
    if (waits_for_all)
      history = {node};
    else
      (instruction.writes ? history.writes : history.reads).push_back(access);
  }

 private:
  struct Access {
    uint32_t node;
    Extent extent;
  };
  struct History {
    uint32_t last_of_all = none;
    std::vector<Access> reads, writes;
  };

  const Instruction& at(uint32_t node) const { return function_.code[graph_.nodes[node].instructions[0]]; }

  Extent extent(const Instruction& instruction) const {
    if (instruction.kind != Kind::alu) return function_.transfers[instruction.transfer].extent;
    if (instruction.space != space::shared) return {};
    const uint32_t channel = instruction.writes ? instruction.shared_result : instruction.sources[0].id;
    return {.begin = channel, .end = channel + 1};
  }

  // Of the fetches in a clause, only those of a data share run in order.
  void follow(uint32_t earlier, uint32_t node) {
    if (earlier != none) link(graph_, earlier, node, at(earlier).kind == Kind::fetch && at(node).kind == Kind::fetch);
  }

  // A read of the clock keeps all work on its side, or it would time nothing.
  void add_fence(uint32_t node, const Instruction& instruction) {
    const bool orders_all = !instruction.writes || instruction.is_keep();
    link(graph_, fence_, node, false);
    for (uint32_t earlier = orders_all ? clock_read_ + 1 : fence_ + 1; earlier < node; ++earlier)
      if (orders_all || at(earlier).space != space::none) link(graph_, earlier, node, false);
    spaces_.clear();
    fence_ = node;
    if (orders_all) clock_read_ = node;
  }

  Graph& graph_;
  const Function& function_;
  std::map<uint16_t, History> spaces_;
  uint32_t fence_ = none, clock_read_ = none;
};

}  // namespace

GraphBuilder::GraphBuilder(const Function& function, const Placement& placement, const isa::Target& target,
                           bool notes_channels)
    : function_(function),
      placement_(placement),
      target_(target),
      notes_channels_(notes_channels),
      holders_(function.value_count()) {}

void GraphBuilder::link_values(Graph& graph, std::span<const Value> live_out) {
  const auto new_version = [&](Value id) {
    holders_[id].version = static_cast<uint32_t>(graph.versions.size());
    graph.versions.push_back({id});
  };
  MemoryOrder memory(graph, function_);
  for (uint32_t n = 0; n < graph.nodes.size(); ++n) {
    Node& node = graph.nodes[n];
    const Instruction& instruction = function_.code[node.instructions[0]];
    for (const Operand source : instruction.sources) {
      if (!source.is_value()) continue;
      Holder& holder = holders_[source.id];
      if (!holder.readers.empty() && holder.readers.back() == n) continue;
      if (holder.version == none) {
        new_version(source.id);
        graph.versions.back().is_live_in = true;
        ++graph.live_in[placement_.channel(source.id)];
      }
      link(graph, holder.writer, n, false);
      holder.readers.push_back(n);
      node.reads.push_back(holder.version);
      ++graph.versions[holder.version].readers;
    }
    for (const Value result : instruction.results) {
      if (result == no_value) continue;
      Holder& holder = holders_[result];
      link(graph, holder.writer, n, false);
      for (const uint32_t reader : holder.readers) link(graph, reader, n, true);
      holder.readers.clear();
      holder.writer = n;
      new_version(result);
      node.writes.push_back(holder.version);
    }
    // The pops of an LDS read come straight after it.
    if (is_pop(instruction)) link(graph, n - (instruction.sources[0].id == isa::sel::lds_pop_a ? 1 : 2), n, false);
    memory.add(n);
    // A predicate takes effect when its clause ends, so it goes last. It never shares a barrier's bundle.
    for (uint32_t earlier = 0; earlier < n && instruction.is_control(); ++earlier) {
      if (!graph.nodes[earlier].successors.empty()) continue;
      const bool is_barrier = function_.code[graph.nodes[earlier].instructions[0]].op == isa::AluOp::GROUP_BARRIER;
      link(graph, earlier, n, !node.stands_alone && !is_barrier);
    }
  }
  for (const Value id : live_out) {
    if (holders_[id].version == none)
      ++graph.live_in[placement_.channel(id)];
    else
      ++graph.versions[holders_[id].version].readers;
  }
  for (const Version& version : graph.versions) holders_[version.value] = {};
}

Graph GraphBuilder::build(const Block& block, std::span<const Value> live_out) {
  Graph graph;
  const uint32_t end = block.end - !function_.code[block.end - 1].uses_alu();
  graph.nodes.reserve(end - block.begin);
  for (uint32_t i = block.begin; i < end; ++i) {
    const Instruction& instruction = function_.code[i];
    if (stands_alone(function_, instruction))
      graph.nodes.push_back({{i}, Unit::quad, {.all = isa::capacity(target_).all}, true});
    else
      graph.nodes.push_back({{i}, unit_of(instruction, target_.generation), bundle_load(instruction.op, target_)});
    const Value result = instruction.results.empty() ? no_value : instruction.results[0];
    if (notes_channels_ && graph.nodes.back().unit == Unit::any_slot && result != no_value &&
        placement_.is_pinned(result))
      graph.nodes.back().channel = placement_.channels[result];
  }
  link_values(graph, live_out);
  return graph;
}

}  // namespace vliw5::compiler::backend
