#include "compiler/backend/plan.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>
#include <queue>

#include "compiler/backend/bound.hpp"
#include "isa/check.hpp"

namespace vliw5::compiler::backend {
namespace {

using namespace ir;
using Order = std::vector<uint32_t>;  // Nodes, with every edge leading forward.

// In bundles: how far work may sink below the work that follows it in the code. Less needs fewer registers.
constexpr int any_overlap = INT_MAX, overlaps[] = {any_overlap, 64, 16, 4};
// In live values: what a plan leaves to the list scheduler, whose bundles never match the counted ones.
constexpr int register_margin = 6;
constexpr int longest_wait = 5;                 // In bundles, of a clause for one more address.
constexpr size_t farthest_batch_member = 1024;  // Keeps the work linear.

// Bundles that are filled by counting slots alone.
class SlotCounts {
 public:
  SlotCounts(size_t bundles, const isa::Target& target)
      : room_(isa::capacity(target)), used_(bundles + 2), written_(used_.size()) {
    for (std::vector<int>& next : next_with_room_) {
      next.resize(used_.size());
      std::iota(next.begin(), next.end(), 0);
    }
  }

  // The first bundle from `earliest` on that has room.
  int take(const Node& node, int earliest) {
    const size_t kind = node.channel ? alu_units + std::countr_zero(node.channel) : static_cast<size_t>(node.unit);
    std::vector<int>& next = next_with_room_[kind];
    for (int bundle = earliest;; next[bundle] = bundle + 1) {
      while (next[bundle] != bundle) bundle = next[bundle] = next[next[bundle]];
      // Single slots share one list of full bundles, so they count alike. The second write to a channel needs slot t.
      const isa::SlotLoad single{.all = 1, .t = (written_[bundle] & node.channel) != 0};
      const isa::SlotLoad load = node.unit == Unit::any_slot ? single : node.load;
      const isa::SlotLoad after = used_[bundle] + load;
      if (!after.fits(room_)) continue;
      used_[bundle] = after;
      written_[bundle] |= node.channel;
      total_ = total_ + load;
      return bundle;
    }
  }

  // The bundles that the slots taken so far would need, were there no dependences.
  int fewest() const { return std::max({total_.all / room_.all, total_.vector / room_.vector, total_.t}); }

 private:
  isa::SlotLoad room_, total_;
  std::vector<isa::SlotLoad> used_;
  std::vector<ChannelMask> written_;
  std::array<std::vector<int>, alu_units + isa::channels> next_with_room_;
};

Order code_order(const Graph& graph) {
  Order order(graph.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

template <class Key>
Order sorted_by(Order order, Key key) {
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
  return order;
}

// Packs from the end, each node as late as it can go, and gives each node's bundle as counted from the end.
std::vector<int> pack_backward(const Graph& graph, int overlap, const isa::Target& target) {
  constexpr int slack = 4;  // In bundles.
  const std::vector<Node>& nodes = graph.nodes;
  SlotCounts counts(nodes.size(), target);
  std::vector<int> bundles(nodes.size());
  int first = 0;
  for (size_t n = nodes.size(); n-- > 0;) {
    const Node& node = nodes[n];
    int bundle = node.is_alu() ? std::max(1, first - overlap) : 0;
    // Nothing waits for a store, but it must not sink to the end and keep its data live.
    if (!node.is_alu() && node.writes.empty()) bundle = std::max({0, first - overlap, counts.fewest() - slack});
    for (const Edge edge : node.successors)
      bundle = std::max(bundle, bundles[edge.node] + (node.is_alu() && !edge.same_bundle));
    bundles[n] = node.is_alu() ? counts.take(node, bundle) : bundle;
    first = std::max(first, bundles[n]);
  }
  return bundles;
}

Order packed_order(const Graph& graph, int overlap, const isa::Target& target) {
  const std::vector<int> bundles = pack_backward(graph, overlap, target);
  return sorted_by(code_order(graph), [&](uint32_t n) { return -bundles[n]; });
}

// How many values are live after each step of the order.
std::vector<int> pressures(const Graph& graph, const Order& order) {
  std::vector<Version> versions = graph.versions;
  std::vector<int> after;
  after.reserve(order.size());
  int live = std::accumulate(graph.live_in.begin(), graph.live_in.end(), 0);
  for (const uint32_t n : order) {
    for (const uint32_t version : graph.nodes[n].reads) live -= --versions[version].readers == 0;
    for (const uint32_t version : graph.nodes[n].writes) live += versions[version].readers > 0;
    after.push_back(live);
  }
  return after;
}

int peak(const Graph& graph, const Order& order) {
  return order.empty() ? 0 : std::ranges::max(pressures(graph, order));
}

// Keeps only the nodes of the order.
void renumber(Graph& graph, const Order& order) {
  std::vector<uint32_t> new_index(graph.nodes.size());
  std::vector<Node> nodes;
  nodes.reserve(order.size());
  for (const uint32_t n : order) {
    new_index[n] = static_cast<uint32_t>(nodes.size());
    nodes.push_back(std::move(graph.nodes[n]));
  }
  for (Node& node : nodes)
    for (Edge& edge : node.successors) edge.node = new_index[edge.node];
  graph.nodes = std::move(nodes);
}

// The bundles that dependences put before each node.
std::vector<int> depths(const Graph& graph) {
  std::vector<int> before(graph.nodes.size());
  for (size_t n = 0; n < graph.nodes.size(); ++n)
    for (const Edge edge : graph.nodes[n].successors)
      before[edge.node] = std::max(before[edge.node], before[n] + (graph.nodes[n].is_alu() && !edge.same_bundle));
  return before;
}

// For each node, the first fetch of its clause. Fetches of the same level have no path between them that leaves a
// clause, so any of them may share one.
std::vector<uint32_t> batch_fetches(Plan& plan, const Function& function, const isa::Target& target) {
  struct Batch {
    uint32_t leader = 0, last = 0;
    int size = 0, peak = 0;
    uint32_t full_levels = 0;  // From its own on, as far as is known.
  };
  const Graph& graph = plan.graph;
  const auto clause_of = [&](uint32_t n) -> std::optional<isa::CfOp> {
    const Instruction& instruction = function.code[graph.nodes[n].instructions[0]];
    if (!instruction.fetches()) return std::nullopt;
    return function.transfers[instruction.transfer].cf;
  };
  std::vector<uint32_t> leaders = code_order(graph), levels(graph.nodes.size());
  const std::vector<int> live = pressures(graph, leaders), depth = depths(graph);
  // A chain of addresses, each from the last, leaves bundles empty that the first fetches' work could fill.
  const auto would_stall = [&](uint32_t leader, uint32_t n) {
    const int covered = std::max(depth[leader], static_cast<int>(leader) / target.slots);
    return depth[n] > covered + longest_wait && static_cast<int>(graph.nodes.size()) > 2 * target.slots * depth[n];
  };
  const auto is_waiting = [&](uint32_t version) {
    return graph.versions[version].is_live_in && graph.versions[version].readers == 1;
  };
  const int clause_fetches = isa::fetch_clause_instructions(target.generation);
  std::map<std::pair<uint32_t, isa::CfOp>, Batch> open;
  // A fetch that finds its level's clause full may as well share the next level's.
  const auto level_with_room = [&](uint32_t level, isa::CfOp clause) {
    uint32_t& full_levels = open[{level, clause}].full_levels;
    while (open[{level + full_levels, clause}].size == clause_fetches) ++full_levels;
    return level + full_levels;
  };
  for (uint32_t n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    const auto clause = clause_of(n);
    const bool is_input = function.code[node.instructions[0]].kind == Kind::input;
    if (clause) levels[n] = level_with_room(levels[n], *clause);
    for (const Edge edge : node.successors) {
      const bool stays = node.is_alu() || is_input || (clause && edge.same_bundle && clause == clause_of(edge.node));
      levels[edge.node] = std::max(levels[edge.node], levels[n] + !stays);
    }
    if (!clause) continue;
    Batch& batch = open[{levels[n], *clause}];
    const bool has_room = batch.size > 0 && n - batch.last <= farthest_batch_member && !would_stall(batch.leader, n);
    // Moving this fetch up makes its results live over everything between, in place of an address that was waiting.
    const auto growth = static_cast<int>(std::ssize(node.writes) - std::ranges::count_if(node.reads, is_waiting));
    const int peak = has_room ? std::max(batch.peak, *std::max_element(&live[batch.last], &live[n])) + growth : 0;
    const bool fits = peak + register_margin <= plan.most_live;
    plan.is_register_bound |= has_room && !fits;
    batch = has_room && fits ? Batch{batch.leader, n, batch.size + 1, peak} : Batch{n, n, 1, live[n]};
    leaders[n] = batch.leader;
  }
  return leaders;
}

// Each clause stays where its leader is, and what it waits for moves up.
Order order_of_leaders(const Graph& graph, const std::vector<uint32_t>& leaders) {
  const std::vector<Node>& nodes = graph.nodes;
  std::vector<uint32_t> waiting(nodes.size());
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> ready;
  for (uint32_t n = 0; n < nodes.size(); ++n)
    if ((waiting[n] = nodes[n].predecessors) == 0 && leaders[n] == n) ready.push(n);
  Order order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const Edge edge : nodes[order.back()].successors)
      if (--waiting[edge.node] == 0) ready.push(edge.node);
  }
  std::vector<uint32_t> needed_by = code_order(graph);
  for (auto n = order.rbegin(); n != order.rend(); ++n)
    for (const Edge edge : nodes[*n].successors) needed_by[*n] = std::min(needed_by[*n], needed_by[edge.node]);
  return sorted_by(std::move(order), [&](uint32_t n) { return needed_by[n]; });
}

void merge(Graph& graph, const std::vector<uint32_t>& leaders) {
  std::vector<Node>& nodes = graph.nodes;
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  for (uint32_t n = 0; n < nodes.size(); ++n) {
    std::erase_if(nodes[n].successors, [&](Edge edge) { return leaders[edge.node] == leaders[n]; });
    for (Edge& edge : nodes[n].successors) {
      edge = {leaders[edge.node], edge.same_bundle && nodes[n].is_alu() && nodes[edge.node].is_alu()};
      ++nodes[edge.node].predecessors;
    }
    if (leaders[n] == n) continue;
    Node& leader = nodes[leaders[n]];
    append(leader.instructions, nodes[n].instructions);
    std::ranges::sort(leader.instructions);  // Neighbours in the code are often neighbours in memory.
    append(leader.successors, nodes[n].successors);
    append(leader.reads, nodes[n].reads);
    append(leader.writes, nodes[n].writes);
  }
  renumber(graph, order_of_leaders(graph, leaders));
}

void measure_paths(Plan& plan, const Function& function, const isa::Target& target) {
  std::vector<Node>& nodes = plan.graph.nodes;
  const std::vector<int> packed = pack_backward(plan.graph, any_overlap, target);
  for (size_t n = nodes.size(); n-- > 0;) {
    Node& node = nodes[n];
    node.packed_path = packed[n];
    node.path = node.is_alu();
    for (const Edge edge : node.successors)
      node.path = std::max(node.path, nodes[edge.node].path + (node.is_alu() && !edge.same_bundle));
  }
  const std::vector<int> before = depths(plan.graph);
  std::vector<Task> tasks;
  for (size_t n = 0; n < nodes.size(); ++n)
    if (nodes[n].is_alu())
      tasks.push_back(
          {function.code[nodes[n].instructions[0]].op, before[n], nodes[n].path - 1, nodes[n].stands_alone});
  plan.fewest_bundles = fewest_bundles(std::move(tasks), target);
}

struct Arrangement {
  Order order;
  int peak = 0;
  std::optional<int> overlap;  // None for the order of the code.
};

// The most parallel order that fits, or else the one that comes nearest.
Arrangement arrange(const Graph& graph, int most_live, const isa::Target& target) {
  Arrangement leanest{code_order(graph)};
  leanest.peak = peak(graph, leanest.order);
  for (const int overlap : overlaps) {
    Arrangement packed{packed_order(graph, overlap, target), 0, overlap};
    packed.peak = peak(graph, packed.order);
    if (packed.peak <= most_live) return packed;
    if (packed.peak < leanest.peak) leanest = std::move(packed);
  }
  return leanest;
}

}  // namespace

Plan make_plan(const Graph& graph, const Function& function, const isa::Target& target, int most_live,
               FetchOrder fetch_order) {
  const Arrangement first = arrange(graph, most_live - register_margin, target);
  Plan plan{.graph = graph,
            .most_live = std::max(most_live, first.peak + register_margin),
            .fewest_live = std::min(first.peak, peak(graph, code_order(graph))),
            .is_register_bound = first.overlap != any_overlap || first.peak + register_margin > most_live};
  if (fetch_order == FetchOrder::by_need) renumber(plan.graph, first.order);
  merge(plan.graph, batch_fetches(plan, function, target));
  // The clauses have pulled their addresses up, and left holes.
  if (plan.graph.nodes.size() < graph.nodes.size())
    renumber(plan.graph, arrange(plan.graph, plan.most_live, target).order);
  plan.pressure = pressures(plan.graph, code_order(plan.graph));
  measure_paths(plan, function, target);
  return plan;
}

}  // namespace vliw5::compiler::backend
